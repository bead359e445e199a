// Package trust decides whether the programs that a policy starts are the ones that were agreed to.
//
// Each config or recipe that does more than ask models is a Need. With the policy in the working
// folder, the user agrees to a Need, and a record remembers the content of all that it depends on.
// With the policy in a commit, nobody is asked, but all that it runs must be as that commit has it.
package trust

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"example.com/prr/internal/repo/git"
)

// Need is what one file of a policy does that must be trusted. To put a new setting under trust,
// add a line to Does, the files that it is read from to Texts, and what it starts to Commands.
type Need struct {
	// Source names the file. Agreeing to one source never covers another.
	Source string `json:"source"`
	// Does has a line for each thing that the user is asked to allow.
	Does []string `json:"does"`
	// Texts holds what prr loaded for it, by name. A stored run keeps their Hashes instead.
	Texts    map[string]string `json:"-"`
	Hashes   map[string]string `json:"hashes"`
	Commands []Command         `json:"-"`
	// Unlisted says that Source need not be among the policy's own, so trust in the whole policy counts for it.
	Unlisted bool `json:"unlisted"`
	// Shared, if set, reports whether another recipe loads Source without doing what it does.
	// The first records listed files and not sources, so they cannot say which of the two was agreed to.
	Shared func() bool `json:"-"`
}

// Hash returns the digest of each text.
func Hash(texts map[string]string) map[string]string {
	hashes := map[string]string{}
	for name, text := range texts {
		hashes[name] = digest(text)
	}
	return hashes
}

// Command is a program that a policy starts.
type Command struct {
	Argv []string
	// Dir is the folder, from the top, in which a step starts.
	Dir string
	// Step marks a recipe's step, whose arguments may be the files under review. A provider's may not.
	Step bool
	// Own marks a command that the user wrote outside the repository.
	Own bool
	// Copied marks a provider's command that RunFromCopy moves, and Confined a step that runs away from the working folder.
	Copied, Confined bool
	// NamedOnly leaves out those of the policy's scripts that it does not name.
	NamedOnly bool
}

// Digests holds, for each source, the SHA-256 of each file that it depends on.
type Digests map[string]map[string]string

// Folder is the working folder.
type Folder struct {
	// Root is its top, with no symbolic link in it, and Dir where prr was started.
	Root, Dir string
	// Repo is nil outside git.
	Repo *git.Repo
}

// Digests identifies all that the needs depend on, as it is now.
func (f Folder) Digests(ctx context.Context, needs []Need) (Digests, error) {
	all := Digests{}
	for _, need := range needs {
		if all[need.Source] == nil {
			all[need.Source] = map[string]string{}
		}
		maps.Copy(all[need.Source], need.Hashes)
		maps.Copy(all[need.Source], Hash(need.Texts))
		places, err := finder{Folder: f}.programs(need.Commands)
		if err == nil {
			places, err = f.withoutIgnored(ctx, places)
		}
		if err != nil {
			return nil, err
		}
		for _, place := range places {
			if place.info == nil || place.info.IsDir() {
				continue
			}
			sum, err := f.digest(place)
			if err != nil {
				return nil, fmt.Errorf("check what %s runs: %w", need.Source, err)
			}
			// A stored run may hold another version than the disk does, and both must be agreed to.
			if loaded := all[need.Source][place.path]; loaded != "" && loaded != sum {
				all[need.Source][place.path+" (as loaded)"] = loaded
			}
			all[need.Source][place.path] = sum
		}
	}
	return all, nil
}

// Ignores reports whether git ignores a place in every spelling. A link is not followed.
func (f Folder) Ignores(ctx context.Context, name string) (bool, error) {
	kept, err := f.withoutIgnored(ctx, []place{{path: name}})
	return len(kept) == 0 && err == nil, err
}

// withoutIgnored drops what git ignores, unless a command names that very file. No branch brought
// it, and a script that leaves a cache beside itself would otherwise undo its own trust.
func (f Folder) withoutIgnored(ctx context.Context, places []place) ([]place, error) {
	if f.Repo == nil || len(places) == 0 {
		return places, nil
	}
	var failure error
	listings := map[string]map[string]bool{}
	isListed := func(repo, name string) bool { // in any spelling, as a file system may take it
		if listings[repo] == nil {
			dir := filepath.Join(f.Root, repo)
			names, err := git.Unignored(ctx, dir, dir)
			listings[repo], failure = map[string]bool{}, cmp.Or(failure, err)
			for _, name := range names {
				listings[repo][folded(path.Join(repo, name))] = true
			}
		}
		return listings[repo][folded(name)]
	}
	places = slices.DeleteFunc(places, func(p place) bool {
		if p.named && p.info != nil && p.info.Mode().IsRegular() {
			return false
		}
		// A repository within this one is listed as a whole, and has the say on its own files.
		repo := "."
		for _, name := range slices.Backward(withParents(p.path)) {
			if isListed(repo, name) {
				if name == p.path || f.stat(name+"/.git") == nil {
					return false
				}
				repo = name
			}
		}
		return true
	})
	return places, failure
}

func (f Folder) digest(p place) (string, error) {
	if !p.info.Mode().IsRegular() {
		return p.info.Mode().Type().String() + digest(p.target), nil
	}
	file, err := os.Open(filepath.Join(f.Root, p.path))
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
