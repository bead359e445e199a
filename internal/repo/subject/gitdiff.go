package subject

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// comparison names two sides to compare. The zero value is one that does not apply.
type comparison struct{ title, base, head string }

const giveSubject = "give a path, a text, piped input or a git flag such as --base REF"

// flagged returns the change that the git flag chooses.
func (r *resolver) flagged(ctx context.Context) (c comparison, err error) {
	switch {
	case r.Staged:
		c = comparison{title: "staged changes", head: git.Index}
		c.base, err = r.Repo.HeadCommit(ctx)
	case r.Commit != "":
		if c.head, err = r.Repo.Resolve(ctx, r.Commit); err == nil {
			c, err = r.commit(ctx, "commit", c.head)
		}
	case r.Branch != nil:
		c, err = r.since(ctx, *r.Branch)
	default:
		c, err = r.since(ctx, r.Base)
	}
	return c, err
}

func (r *resolver) fromFlag(ctx context.Context, c comparison, args arguments) (schema.Subject, error) {
	var only scope
	scopes := map[string]scope{}
	for _, arg := range args.paths {
		names, err := r.scopeOf(ctx, arg)
		if err != nil {
			return schema.Subject{}, err
		}
		if len(names) == 0 {
			return schema.Subject{}, fmt.Errorf("%s is outside the repository, so it cannot narrow a git diff", shown(arg))
		}
		only, scopes[arg] = append(only, names...), names
	}
	if len(only) > 0 {
		c.title += " in " + plaintext.Line(strings.Join(only, ", "), maxTitle)
	}
	s, _, err := r.compare(ctx, c, only)
	if err != nil {
		return s, err
	}
	s.Text = args.words
	if !r.Staged && r.Commit == "" && r.Head == "" {
		r.warnOfUncommitted(ctx, only)
	}
	changed := Paths(s)
	for _, arg := range args.paths {
		if slices.ContainsFunc(changed, scopes[arg].holds) {
			continue
		}
		// Nothing of it is reviewed, which is right only if git has it and it did not change.
		switch tracked, err := hasEntry(scopes[arg].isTrackedBy, r.after, r.index); {
		case err != nil:
			return s, err
		case tracked:
		case r.exists(arg):
			r.guess(arg, "a path that narrows the diff to nothing, since git does not track it (add it, or leave out "+r.gitFlags()[0]+")")
		case r.Branch != nil && *r.Branch == "":
			return s, fmt.Errorf("%s: no such commit, and no such file or folder, here or in the change", shown(arg))
		default:
			return s, fmt.Errorf("%s: no such file or folder, here or in the change", shown(arg))
		}
	}
	return s, r.checkBranchRef(s)
}

// checkBranchRef doubts the word after --branch, which can be a REF, a path or a focus.
func (r *resolver) checkBranchRef(s schema.Subject) error {
	switch {
	case r.Branch == nil || r.Given != nil:
	case *r.Branch != "":
		a, err := r.lookUp(*r.Branch, &comparison{})
		if a.known {
			r.guess(a.text, "the REF of --branch, though it is a path too")
		}
		return err
	case len(strings.Fields(s.Text)) == 1 && !isPhrase(s.Text):
		r.guess(s.Text, "the focus on the "+s.Title+", since it names no commit here")
	}
	return nil
}

// warnOfUncommitted names the work that a review of HEAD leaves out.
func (r *resolver) warnOfUncommitted(ctx context.Context, only scope) {
	changes, _ := r.Repo.Uncommitted(ctx) // the review does not depend on it
	var names []string
	for _, change := range changes {
		if only.holds(change.Path) && !Excluded(r.Rules, change.Path) {
			names = append(names, shown(change.Path))
		}
	}
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > 0 {
		r.notes = append(r.notes, fmt.Sprintf("uncommitted work in %s is not reviewed (%s); commit it to include it",
			plaintext.Count(len(names), "file"), plaintext.Line(strings.Join(names, ", "), maxTitle)))
	}
}

func (r *resolver) commit(ctx context.Context, label, id string) (comparison, error) {
	parent, summary, err := r.Repo.Parent(ctx, id)
	return comparison{title: fmt.Sprintf("%s %.7s: %s", label, id, plaintext.Title(summary, maxTitle)), base: parent, head: id}, err
}

// since compares HEAD with the commit where it left ref, or the default branch.
func (r *resolver) since(ctx context.Context, ref string) (c comparison, err error) {
	if ref == "" {
		if ref, err = r.Repo.DefaultBranch(ctx); err != nil {
			return c, err
		}
	}
	var other string
	var group errgroup.Group
	group.Go(func() (err error) {
		if c.head = r.Head; c.head == "" {
			c.head, err = r.Repo.HeadCommit(ctx)
		}
		return err
	})
	other, err = r.Repo.Resolve(ctx, ref)
	if err = errors.Join(err, group.Wait()); err != nil {
		return c, err
	}
	if c.head == "" {
		return c, errors.New("this branch has no commit yet; use --staged")
	}
	switch c.base, err = r.Repo.MergeBase(ctx, other, c.head); {
	case errors.Is(err, git.ErrBaseInDoubt):
		r.notes = append(r.notes, fmt.Sprintf("HEAD is compared with %.12s, though %v", c.base, err))
	case err != nil:
		return c, fmt.Errorf("compare HEAD with %s: %w", shown(ref), err)
	}
	c.title = "changes since " + ref
	return c, nil
}

// fromDefaults takes the first of the recipe's default changes that is not empty. Untracked files
// that need no review, such as a screenshot or the empty file that a shell made for prr's output,
// count only if there is nothing else.
func (r *resolver) fromDefaults(ctx context.Context) (schema.Subject, error) {
	switch {
	case len(r.Rules.Default) == 0:
		return schema.Subject{}, errors.New("this recipe needs a subject: " + giveSubject)
	case r.Repo == nil:
		return schema.Subject{}, errors.New("there is no subject, and no git repository to take one from: give a path, a text or piped input")
	}
	head, err := r.Repo.HeadCommit(ctx)
	if err != nil {
		return schema.Subject{}, err
	}
	var strays schema.Subject
	for _, name := range r.Rules.Default {
		c, err := r.byDefault(ctx, name, head)
		if err != nil {
			return schema.Subject{}, err
		}
		if c.title == "" {
			continue
		}
		s, tracked, err := r.compare(ctx, c, nil)
		if err != nil || tracked > 0 || slices.ContainsFunc(s.Files, func(f schema.File) bool { return f.Text != "" }) ||
			slices.ContainsFunc(s.Skipped, func(skip schema.Skip) bool { return skip.Gap }) {
			return s, err
		}
		if len(Paths(strays)) == 0 {
			strays = s
		}
	}
	if len(Paths(strays)) > 0 {
		return strays, nil
	}
	r.notes = append(r.notes, "to review other changes, pass --branch, --base REF or --commit REV; or name files")
	title := "no changes (looked at: " + strings.Join(r.Rules.Default, ", ") + ")"
	return schema.Subject{Kind: schema.SubjectDiff, Title: title, Base: head}, nil
}

func (r *resolver) byDefault(ctx context.Context, name, head string) (comparison, error) {
	switch {
	case name == "staged":
		return comparison{title: "staged changes", base: head, head: git.Index}, nil
	case name == "working":
		return comparison{title: "uncommitted changes in the working folder", base: head, head: git.Working}, nil
	case name != "branch" && name != "commit":
		return comparison{}, fmt.Errorf("subject.default has %q; the choices are staged, working, branch and commit", name)
	case head == "":
		return comparison{}, nil
	case name == "commit":
		return r.commit(ctx, "last commit", head)
	}
	return r.branchWork(ctx)
}

// branchWork is all work, committed or not, since the default branch. There is none on that branch itself.
func (r *resolver) branchWork(ctx context.Context) (comparison, error) {
	var current string
	var group errgroup.Group
	group.Go(func() (err error) {
		current, err = r.Repo.CurrentBranch(ctx)
		return err
	})
	ref, err := r.Repo.DefaultBranch(ctx)
	if err := group.Wait(); err != nil {
		return comparison{}, err
	}
	_, local, _ := strings.Cut(ref, "/")
	if errors.Is(err, git.ErrNoDefaultBranch) || current != "" && (current == ref || current == local) {
		return comparison{}, nil
	}
	if err != nil {
		return comparison{}, err
	}
	c, err := r.since(ctx, ref)
	if errors.Is(err, git.ErrUnrelated) {
		return comparison{}, nil
	}
	return comparison{title: "this branch's changes since " + ref, base: c.base, head: git.Working}, err
}

// compare makes a subject of a git diff, narrowed to the paths in only if there are any. Narrowing
// happens here and not in git, which would show a file renamed into those paths as new. It also
// returns how many tracked files differ.
func (r *resolver) compare(ctx context.Context, c comparison, only scope) (s schema.Subject, tracked int, err error) {
	inScope := func(f patch.File) bool { return only.holds(f.Path) || f.OldPath != "" && only.holds(f.OldPath) }
	var untracked []string
	var group errgroup.Group
	if c.head == git.Working {
		group.Go(func() (err error) {
			untracked, err = r.Repo.Untracked(ctx)
			return err
		})
	}
	changes, err := r.Repo.Diff(ctx, c.base, c.head, git.Scope{
		Wanted:     func(f patch.File) bool { return inScope(f) && changeExclusion(r.Rules, f) == "" },
		Unreviewed: func(name string) bool { return Excluded(r.Rules, name) },
	})
	if errors.Is(err, git.ErrDiffTooLarge) {
		err = ErrTooLarge
	}
	if err = errors.Join(err, group.Wait()); err != nil {
		return s, 0, err
	}
	changes = slices.DeleteFunc(changes, func(f git.FileDiff) bool { return !inScope(f.File) })
	lines, withHunks := 0, 0
	for _, f := range changes {
		if f.Hunks != "" {
			withHunks++
		}
	}
	for i, f := range changes {
		if lines += strings.Count(f.Hunks, "\n+") + strings.Count(f.Hunks, "\n-"); lines > maxLines {
			return s, 0, errTooManyLines
		}
		changes[i].Hunks = patch.Proportion(f.Hunks, withHunks)
		r.warn(f.Path, f.Warning)
	}
	s = schema.Subject{Kind: schema.SubjectDiff, Title: c.title, Base: c.base, Head: c.head}
	addChanges(&s, changes, r.Rules)
	err = r.addUntracked(ctx, &s, untracked)
	return s, len(changes), err
}
