package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/app/trust"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

// A sentFile is a file of the working folder that goes into prompts, whatever the subject.
type sentFile struct {
	// by is the file of the repository that chose it, and texts all that trust in that choice covers.
	by    string
	texts map[string]string
	// name is what it was called, and target where it really is, from the top of the repository.
	name, target string
	// own says that the user's own recipe chose the name, so that only a link can be a branch's doing.
	own bool
}

// ignoredFileNeeds lists where the repository's files would send a file that git does not hold.
// A stranger's branch cannot have brought that, so it is the user's own: .env, say.
func (p *Project) ignoredFileNeeds(ctx context.Context, recipes []*Recipe) ([]trust.Need, error) {
	if p.policy.Ref != "" {
		return nil, nil
	}
	sent, err := p.sentFiles(recipes)
	if err != nil || len(sent) == 0 {
		return nil, err
	}
	targets := make([]string, len(sent))
	for i, s := range sent {
		targets[i] = s.target
	}
	if p.Repo == nil {
		ignored, err := p.ignored(ctx, targets...)
		return needsOutsideGit(sent, ignored, err)
	}
	unignored, unignoredErr := git.Unignored(ctx, p.Root, p.Root, targets...)
	filtered, filteredErr := p.Repo.Filtered(ctx, unignored)
	tracked, err := p.Repo.IndexEntries(ctx)
	edited, editedErr := p.overlooked(ctx, targets...)
	if err := cmp.Or(unignoredErr, filteredErr, editedErr, err); err != nil {
		return nil, fmt.Errorf("check the files that the policy sends: %w", err)
	}
	policyIsTracked := slices.ContainsFunc(slices.Collect(maps.Keys(tracked)), func(name string) bool {
		top, _, _ := strings.Cut(name, "/")
		return strings.EqualFold(top, PolicyDir)
	})
	pages := append(policy.Pages(p.Files), policy.ArchitectureFile)
	var needs []trust.Need
	for _, s := range sent {
		linked, inPolicy := s.target != s.name, strings.HasPrefix(s.target, PolicyDir+"/")
		_, isUnignored := slices.BinarySearch(unignored, s.target)
		_, isRecipeText := s.texts[s.name]
		// A branch can edit .gitignore, so that counts only where no branch can have chosen the file.
		byUser := !linked && !policyIsTracked && strings.HasPrefix(s.by, PolicyDir+"/") && !p.anyFromBranch(tracked, s.texts)
		why := "leaves out of the repository"
		switch {
		case isRecipeText && slices.Contains(filtered, s.target): // context is read through its filter
			why = "filters before it commits it"
		case slices.Contains(edited, s.target) && !inPolicy && !byUser && !s.own:
			why = "is told to overlook your edits of"
		case tracked[s.target].ID != "", slices.Contains(pages, s.target), byUser && (isUnignored || inPolicy),
			!policyIsTracked && policy.IsData(s.target) && !p.folder().HasBranchLink(tracked, filepath.Join(p.Root, s.name)),
			!linked && strings.HasPrefix(s.target, PolicyDir+"/recipes/"),
			!linked && isUnignored && s.name == s.by, // the recipe that was asked for by its path
			s.own && !p.folder().HasBranchLink(tracked, filepath.Join(p.Root, s.name)):
			continue
		case isUnignored:
			why = "does not track"
		}
		needs = append(needs, s.need("git "+why))
	}
	return needs, nil
}

// anyFromBranch reports whether git tracks one of a recipe's files, or what that leads to.
func (p *Project) anyFromBranch(tracked map[string]git.TreeEntry, texts map[string]string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(texts)), func(name string) bool {
		return tracked[name].ID != "" || tracked[p.realPath(name)].ID != ""
	})
}

// needsOutsideGit goes by names, as nothing is tracked: a hidden or ignored file is the user's own.
// listErr is the failure to list ignored. With no git on PATH, only hidden files are known.
func needsOutsideGit(sent []sentFile, ignored []string, listErr error) ([]trust.Need, error) {
	if listErr != nil && !errors.Is(listErr, exec.ErrNotFound) {
		return nil, fmt.Errorf("check the files that the policy sends: %w", listErr)
	}
	var needs []trust.Need
	for _, s := range sent {
		below, inPolicy := strings.CutPrefix(s.target, PolicyDir+"/")
		switch {
		case s.target == s.by: // the recipe that was asked for
		case strings.Contains("/"+below, "/."):
			needs = append(needs, s.need("is hidden"))
		case !inPolicy && slices.Contains(ignored, s.target):
			needs = append(needs, s.need("git would ignore"))
		}
	}
	return needs, nil
}

// need asks for the route, so an edit of the user's own file does not ask again.
func (s sentFile) need(why string) trust.Need {
	texts := map[string]string{s.by + " -> " + s.target: ""}
	maps.Copy(texts, s.texts)
	does := fmt.Sprintf("%s sends %s, which %s", s.by, s.target, why)
	return trust.Need{Source: s.by, Does: []string{does}, Texts: texts, Unlisted: true}
}

// sentFiles lists what the repository's files choose to send.
func (p *Project) sentFiles(recipes []*Recipe) ([]sentFile, error) {
	var sent []sentFile
	var lost error
	follow := func(file string) string {
		// A file can be read through links that are too long to be followed by name.
		if _, err := filepath.EvalSymlinks(filepath.Join(p.Root, file)); err != nil && exists(p.Files, file) {
			lost = fmt.Errorf("cannot tell which file %s leads to, so it is not sent; replace the link with the file", file)
		}
		return p.realPath(file)
	}
	for _, page := range policy.Pages(p.Files) {
		if target := follow(page); target != page {
			sent = append(sent, sentFile{by: page, name: page, target: target})
		}
	}
	for _, recipe := range recipes {
		found := recipe.found()
		files := policy.ContextFiles(p.Files, recipe.contextsFrom(library.OriginProject)...)
		files = slices.AppendSeq(files, maps.Keys(found))
		slices.Sort(files)
		files = slices.Compact(files)
		for _, file := range files {
			sent = append(sent, sentFile{by: recipe.File, texts: found, name: file, target: follow(file)})
		}
		for _, file := range policy.ContextFiles(p.Files, policy.Contexts(recipe.Recipe)...) {
			if target := follow(file); target != file && !slices.Contains(files, file) {
				sent = append(sent, sentFile{by: file, name: file, target: target, own: true})
			}
		}
		for _, name := range slices.Sorted(maps.Keys(recipe.Origins)) {
			file, inside := p.inside(fileOf(name, library.OriginPath))
			if recipe.Origins[name] != library.OriginPath || !inside {
				continue
			}
			if target := follow(file); target != file && filepath.IsLocal(target) {
				sent = append(sent, sentFile{by: file, texts: map[string]string{file: recipe.Files[name]}, name: file, target: target, own: true})
			}
		}
	}
	return sent, lost
}

// contextsFrom returns a recipe's lists of context, with only the entries that its files of one origin chose.
func (r *Recipe) contextsFrom(origin string) []schema.Names {
	lists := policy.Contexts(r.Recipe)
	for i, entries := range lists {
		lists[i] = slices.DeleteFunc(entries, func(entry schema.Name) bool { return r.Origins[entry.Pos.File] != origin })
	}
	return lists
}

// realPath returns where a file really is, from the top of the repository.
func (p *Project) realPath(file string) string {
	target, _ := disk.Within(disk.Real(p.Root), disk.Real(filepath.Join(p.Root, file)))
	return filepath.ToSlash(target)
}
