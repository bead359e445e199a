package trust

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/repo/git"
)

// Commit is a working folder under the policy of a commit. It remembers nothing of the branch,
// so each check sees what is checked out at that moment.
type Commit struct {
	Folder
	// Ref is what the user calls the commit.
	Ref, ID string
}

// BranchError refuses a file of the branch in place of the policy's.
type BranchError struct {
	Ref, Path string
	// Added says that the policy's commit has nothing there, and Behind that it is the one that changed.
	Added, Behind bool
	verb          string
	isSubmodule   bool
}

func (e *BranchError) Error() string {
	start := fmt.Sprintf("the policy of %s %s %s", e.Ref, e.verb, e.Path)
	switch {
	case e.Behind:
		return fmt.Sprintf("%s, and %s has changed it since this branch began. Update the branch: merge %[2]s into it, or rebase it", start, e.Ref)
	case e.Added:
		return start + ", which only this branch has. Have a person review it, and merge it first"
	}
	word := plaintext.ShellWord(e.Path)
	restore := fmt.Sprintf("`git checkout %s -- %s`", e.Ref, word)
	if e.isSubmodule {
		restore += fmt.Sprintf(", then `git submodule update --init --recursive -- %s`,", word)
	}
	return fmt.Sprintf("%s, and this branch has changed it. Have a person review that change; %s in the job reviews the rest", start, restore)
}

// CheckCommands returns a *BranchError if the commands could run something that the branch supplied.
// What no commit and no index holds was made by the job, and may run.
func (c Commit) CheckCommands(ctx context.Context, commands []Command) error {
	if len(commands) == 0 {
		return nil
	}
	for _, command := range commands {
		if !command.Step && !command.Own && c.runsTop(command.Argv) {
			return fmt.Errorf("the provider's command %q names the whole repository, so it could run the branch's code. "+
				"It starts there anyway: leave that argument out, or put the command in a script in %s/", command.Argv, policy.Dir)
		}
	}
	b, err := c.branch(ctx)
	if err != nil {
		return fmt.Errorf("compare the branch with %s: %w", c.Ref, err)
	}
	places, err := finder{Folder: c.Folder, policy: b.policy}.programs(commands)
	if err != nil {
		return err
	}
	// Installed packages look for others from where they really are, so no copy keeps the branch's away from them.
	if slices.ContainsFunc(commands, c.mayRunCodeHere) {
		places = append(places, b.changedPackages()...)
	}
	return b.check(ctx, places, "runs")
}

// mayRunCodeHere is true of a provider unless all of its command is known to be outside the repository.
func (f Folder) mayRunCodeHere(command Command) bool {
	return !command.Step && len(command.Argv) > 0 && f.doubt(command, func(int) bool { return false }) != ""
}

// changedPackages returns what the branch brought to or removed from any node_modules.
func (b *branch) changedPackages() []place {
	w, names := b.walker(), slices.Clone(b.removed)
	for _, p := range b.brought {
		names = append(names, p.path)
	}
	for _, name := range names {
		if slices.Contains(strings.Split(folded(name), "/"), nodeModules) {
			w.resolve(b.absolute(name), false)
		}
	}
	return w.list()
}

// CheckFiles does the same for files that prr reads from the disk, and for the links on the way to them.
func (c Commit) CheckFiles(ctx context.Context, files ...string) error {
	places, err := c.routes(files)
	if err != nil || len(places) == 0 {
		return err
	}
	b, err := c.branch(ctx)
	if err != nil {
		return fmt.Errorf("compare the branch with %s: %w", c.Ref, err)
	}
	return b.check(ctx, places, "would read")
}

func (b *branch) check(ctx context.Context, places []place, verb string) error {
	// What a command names comes first, as the likeliest to mean something to the user.
	for _, named := range []bool{true, false} {
		for _, p := range places {
			if p.named != named {
				continue
			}
			if name := b.difference(ctx, p); name != "" {
				_, known := b.policy[name]
				return &BranchError{Ref: b.Ref, Path: name, Added: !known, Behind: b.isBehind(ctx, name), verb: verb, isSubmodule: b.policy[name].IsSubmodule()}
			}
		}
	}
	return nil
}

// branch is what is checked out, beside the policy's commit.
type branch struct {
	Commit
	headID              string
	policy, head, index map[string]git.TreeEntry
	// brought lists what HEAD or the index has, and the policy has not or has otherwise.
	// removed lists what the policy has and the index has not.
	brought []place
	removed []string
	pinned  map[string]bool
	// attributes lists the .gitattributes that are not the policy's, and converted the files that the policy's would then convert.
	attributes, converted []string
}

func (c Commit) branch(ctx context.Context) (b *branch, err error) {
	b = &branch{Commit: c, pinned: map[string]bool{}}
	if b.policy, err = c.Repo.CommitEntries(ctx, c.ID); err != nil {
		return nil, err
	}
	if b.index, err = c.Repo.IndexEntries(ctx); err != nil {
		return nil, err
	}
	if b.headID, err = c.Repo.HeadCommit(ctx); err == nil && b.headID != "" {
		b.head, err = c.Repo.CommitEntries(ctx, b.headID)
	}
	for _, entries := range []map[string]git.TreeEntry{b.index, b.head} {
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if entries[name] != b.policy[name] {
				b.brought = append(b.brought, place{path: name, info: c.stat(name)})
			}
		}
	}
	for name := range b.policy {
		if _, kept := b.index[name]; !kept {
			b.removed = append(b.removed, name)
		}
	}
	slices.Sort(b.removed)
	for _, entries := range []map[string]git.TreeEntry{b.policy, b.index, b.head} {
		for name := range entries {
			if folded(path.Base(name)) == ".gitattributes" && b.differs(name) {
				b.attributes = append(b.attributes, name)
			}
		}
	}
	if len(b.attributes) > 0 && err == nil {
		b.converted, err = c.Repo.Converted(ctx, c.ID, slices.Collect(maps.Keys(b.policy)))
	}
	return b, err
}

// differs asks HEAD as well as the index, since restoring a file does not undo what it did to the checkout.
func (b *branch) differs(name string) bool {
	return b.index[name] != b.policy[name] || b.head[name] != b.policy[name]
}

// stat returns nil if nothing is there.
func (f Folder) stat(name string) fs.FileInfo {
	info, _ := os.Lstat(filepath.Join(f.Root, name))
	return info
}

// difference returns the path by which the branch has a say in a place, or "".
func (b *branch) difference(ctx context.Context, p place) string {
	for _, name := range withParents(p.path) {
		if b.policy[name].IsSubmodule() || b.index[name].IsSubmodule() {
			if _, asked := b.pinned[name]; !asked {
				b.pinned[name] = b.isPinned(ctx, name)
			}
			if b.pinned[name] {
				return ""
			}
			if !b.differs(name) && b.stat(name+"/.git") == nil && b.isBehind(ctx, ".gitmodules") {
				return ".gitmodules"
			}
			return name
		}
	}
	if _, known := b.policy[p.path]; known && p.info != nil && !p.info.IsDir() {
		return b.change(ctx, p)
	}
	for _, name := range b.removed {
		isNeeded := strings.HasPrefix(p.path+"/", name+"/") || strings.HasPrefix(name, p.path+"/") && (p.needsData() || !policy.IsData(name))
		if !isNeeded {
			continue
		}
		if now := b.stat(name); now == nil || now.IsDir() {
			return name
		}
	}
	if p.info == nil {
		return ""
	}
	// A file system may take several spellings for one name.
	for _, name := range withParents(p.path) {
		info := b.stat(name)
		for _, other := range b.brought {
			if other.info != nil && os.SameFile(info, other.info) {
				return other.path
			}
		}
	}
	return ""
}

// isPinned reports whether a submodule is at the policy's commit for it, or is not checked out and the branch had no say in that.
func (b *branch) isPinned(ctx context.Context, name string) bool {
	if b.index[name] != b.policy[name] || slices.ContainsFunc(b.brought, func(p place) bool { return p.path != name && b.isAtOrUnder(p.path, name) }) {
		return false
	}
	if b.stat(name+"/.git") == nil {
		entries, err := os.ReadDir(filepath.Join(b.Root, name))
		return len(entries) == 0 && (err == nil || os.IsNotExist(err)) && !b.differs(".gitmodules")
	}
	return b.isAt(ctx, name, b.policy[name].ID)
}

// isAt reports whether a submodule is at a commit, and those checked out within it are where that commit pins them.
func (f Folder) isAt(ctx context.Context, name, id string) bool {
	repo, err := git.Open(ctx, filepath.Join(f.Root, name))
	if err != nil {
		return false
	}
	if head, err := repo.HeadCommit(ctx); err != nil || head != id {
		return false
	}
	entries, err := repo.CommitEntries(ctx, id)
	for inner, entry := range entries {
		if inner = path.Join(name, inner); entry.IsSubmodule() && f.stat(inner+"/.git") != nil && !f.isAt(ctx, inner, entry.ID) {
			return false
		}
	}
	return err == nil
}

// change compares a file or a link with the policy's, and returns the path to blame or "".
func (b *branch) change(ctx context.Context, p place) string {
	want := b.policy[p.path]
	if staged, tracked := b.index[p.path]; tracked && staged.Mode != want.Mode {
		return p.path
	}
	if !p.info.Mode().IsRegular() {
		if want.IsLink() && want.Holds(strings.NewReader(filepath.ToSlash(p.target)), int64(len(p.target))) {
			return ""
		}
		return p.path
	}
	file, err := os.Open(filepath.Join(b.Root, p.path))
	if err != nil {
		return p.path
	}
	defer file.Close()
	if want.Holds(file, p.info.Size()) {
		if !slices.Contains(b.converted, p.path) {
			return ""
		}
	} else if id, err := b.Repo.WorkingID(ctx, p.path); err != nil || id != want.ID || b.index[p.path] != want {
		return p.path
	}
	// The checkout converted it or should have, which is harmless only if the branch did not say how.
	blame := ""
	for _, name := range b.attributes {
		if b.isAtOrUnder(p.path, path.Dir(name)) {
			if b.index[name] != b.policy[name] {
				return name
			}
			blame = p.path
		}
	}
	return blame
}

// isBehind reports whether the policy's commit changed a path, and the branch did not. It only chooses the advice.
func (b *branch) isBehind(ctx context.Context, name string) bool {
	if b.head[name] == b.policy[name] || b.head[name] != b.index[name] {
		return false
	}
	id, err := b.Repo.MergeBase(ctx, b.ID, b.headID)
	if err != nil {
		return false
	}
	start, err := b.Repo.CommitEntries(ctx, id)
	return err == nil && start[name] == b.head[name]
}

// FromBranch returns the first place on the way to some files that is in the policy's folder or
// among tracked, which may be nil. It is for when there is no commit to compare with.
func (f Folder) FromBranch(tracked map[string]git.TreeEntry, files ...string) (string, error) {
	places, err := f.routes(files)
	for _, p := range places {
		if f.isSuspect(tracked, p) {
			return p.path, nil
		}
	}
	return "", err
}

// TrackedIn returns a path that git tracks in a folder, or a tracked link or submodule on the way to it, or "".
func (f Folder) TrackedIn(ctx context.Context, dir string) (string, error) {
	places, err := f.routes([]string{dir})
	inside, _ := disk.Within(f.Root, disk.Real(dir))
	if err != nil || len(places) == 0 && inside != "." {
		return "", err
	}
	tracked, err := f.Repo.IndexEntries(ctx)
	for _, name := range slices.Sorted(maps.Keys(tracked)) {
		if f.isAtOrUnder(name, filepath.ToSlash(inside)) || slices.ContainsFunc(places, func(p place) bool { return f.isAtOrUnder(p.path, name) }) {
			return name, nil
		}
	}
	return "", err
}

// folded is the same for all the spellings that a disk may take for one name.
func folded(name string) string { return norm.NFKD.String(cases.Fold().String(norm.NFKD.String(name))) }

// isSame ignores spelling where the disk does.
func (f Folder) isSame(a, b string) bool {
	return a == b || folded(a) == folded(b) && os.SameFile(f.stat(a), f.stat(b))
}

func (f Folder) isAtOrUnder(name, dir string) bool {
	return dir == "." || slices.ContainsFunc(withParents(name), func(above string) bool { return f.isSame(above, dir) })
}

func (f Folder) isSuspect(tracked map[string]git.TreeEntry, p place) bool {
	return p.info != nil && slices.ContainsFunc(withParents(p.path), func(name string) bool {
		for other := range tracked {
			if f.isSame(name, other) {
				return true
			}
		}
		return f.isSame(name, policy.Dir)
	})
}

// HasBranchLink reports whether a link on the way to a file may be a branch's, as FromBranch judges it.
func (f Folder) HasBranchLink(tracked map[string]git.TreeEntry, file string) bool {
	places, err := f.routes([]string{file})
	return err != nil || slices.ContainsFunc(places, func(p place) bool {
		return p.target != "" && f.isSuspect(tracked, p)
	})
}
