package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/linter"
	"example.com/prr/internal/review/locate"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

// Linter is a command whose output is findings. The step must have declared it with Checker.Declare.
type Linter struct {
	Command
	// Format is "sarif", "rdjson" or "lines", and Within is "lines", "files" or "repository".
	Format, Within string
	// Severity, if set, replaces the linter's own.
	Severity schema.Severity
	// Files holds the paths that it was told to check, or is nil if it chooses them itself. With an empty list it is not run.
	Files []string
}

// linted is what a linter's output came to. It is journalled, since the working folder may have changed by the time of a resume.
type linted struct {
	Findings []schema.Finding `json:"findings"`
	Outside  int              `json:"outside"`
	// Still holds those of the findings outside the change that repeat a carried finding's words in its file.
	Still []schema.Finding `json:"still,omitempty"`
	// Unseen and Shifted are as linter.Change.Differences gives them.
	Unseen  []string `json:"unseen"`
	Shifted []string `json:"shifted"`
}

const maxLinterFindings = 500

// Lint runs a linter and raises its findings. It also returns how many it left out as not of the change.
func (f *Frame) Lint(ctx context.Context, l Linter) (exit Exit, outside int, err error) {
	r := f.run
	s, err := f.subjectOfCommands(ctx)
	if err != nil {
		return exit, 0, err
	}
	change := f.changeBesideFolder(ctx, s)
	var result linted
	if l.Files == nil || len(l.Files) > 0 {
		// A run that cannot be used is not journalled, so that resuming runs the linter again.
		l.blank = linter.Format(l.Format).Blank()
		read := false
		l.accept = func(exit Exit) (err error) {
			result, err = f.readLinter(ctx, l, exit, change)
			read = true
			return err
		}
		if exit, err = f.Exec(ctx, l.Command); err != nil {
			return exit, 0, err
		}
		if key := f.nextKey("lint", exit.Stdout+exit.Stderr); read || !r.recall(key, &result) {
			if !read {
				err = l.accept(exit)
			}
			if err = cmp.Or(err, ctx.Err()); err == nil {
				err = r.remember(key, result)
			}
		}
		if err != nil {
			return exit, 0, err
		}
	}
	f.noteLimitsOf(result)
	fresh, repeats := f.settleCarried(result, l.covers)
	for i := range fresh {
		fresh[i].ID = r.ledger.NextID()
		r.noteLinted(fresh[i].ID, fresh[i])
	}
	raised, err := f.logRaised(ctx, s, fresh)
	for i, earlier := range repeats {
		f.state.view.Recognize(raised[i], earlier)
	}
	return exit, result.Outside, err
}

// changeBesideFolder says what a linter's findings are kept to, and what to compare the working folder with.
func (f *Frame) changeBesideFolder(ctx context.Context, s schema.Subject) *linter.Change {
	r := f.run
	change := &linter.Change{Subject: s, Hide: r.screen.Text}
	// The folder may have changed before a resume, and a model's worktree has no uncommitted work.
	isWorkingFolder := s.Head == git.Working && (s.Kind != schema.SubjectDiff || s.Base != "") && r.Earlier == nil && r.result.Workspace == nil
	if !r.Sandbox && s.Kind != schema.SubjectText {
		change.Disk, change.Untouched = os.DirFS(r.Dir), isWorkingFolder && r.folderAtStart != "" && r.folderAtStart == r.folderForLinters(ctx)
		change.Reviewed, change.Working = snapshot.Open(ctx, f.run.Dir, s), snapshot.At(ctx, f.run.Dir, git.Working)
	}
	return change
}

// folderForLinters identifies the files of the working folder. It gives "" if it cannot, or if no linter will ask.
func (r *run) folderForLinters(ctx context.Context) string {
	if r.Sandbox || r.Subject.Head != git.Working || !slices.ContainsFunc(r.effects, func(e Effect) bool { return e.Findings != "" }) {
		return ""
	}
	hashes, err := snapshot.TakeLook(ctx, r.Dir, r.session.Unread).Hashes()
	if err != nil {
		return ""
	}
	return hashes.Working
}

func (f *Frame) readLinter(ctx context.Context, l Linter, exit Exit, change *linter.Change) (result linted, err error) {
	r, s := f.run, change.Subject
	files := f.files(context.WithoutCancel(ctx), s)
	folder := &linter.Folder{Root: r.Dir, Dir: l.Dir, Changed: presentFiles(s)}
	if r.Sandbox {
		listed, _ := files.List() // the subject's own files are enough
		folder.Known = append(append([]string{}, listed...), presentFiles(s)...)
	} else {
		folder.Ignored = r.unlisted(ctx, folder.Changed)
	}
	checked, deleted := l.reach(s)
	result.Unseen, result.Shifted = change.Differences(checked)
	if result.Unseen = append(result.Unseen, change.Remaining(deleted)...); len(result.Unseen) > 0 && r.gated() {
		return result, fmt.Errorf("the gate cannot pass: %s; check out what is reviewed, or set other edits aside with `git stash --keep-index`", unseenBy(f.Step(), result.Unseen))
	}
	all, err := linter.Read(linter.Format(l.Format), linter.Output(exit), folder)
	if err != nil {
		if strings.HasPrefix(exit.Stdout, "{") {
			exit.Stdout = "" // the end of a JSON document explains nothing
		}
		output, _ := prompt.Cut(strings.TrimSpace(cmp.Or(exit.Stderr, exit.Stdout)), maxShownOutput, prompt.Tail)
		return result, errors.New(prompt.Join(fmt.Sprintf("%s exited with %d, and gave no usable %s: %v", l.line(), exit.ExitCode, l.Format, err), output))
	}
	kept, outside := change.Keep(all, linter.Extent(l.Within))
	if len(kept) == 0 && len(outside) > 0 && linter.GaveUpOnSettings(exit.ExitCode, outside) {
		return result, fmt.Errorf("%s exited with %d, and may have checked nothing, since it reported only on settings: %s: %s",
			l.line(), exit.ExitCode, plaintext.Line(outside[0].File, maxShownCommand), outside[0].Title)
	}
	if len(kept) > maxLinterFindings {
		return result, fmt.Errorf("%s reported %d findings, and one step can raise %d; fix some, or turn off its noisiest rules", l.line(), len(kept), maxLinterFindings)
	}
	for i := range kept {
		kept[i].Tool, kept[i].Severity = f.Step(), cmp.Or(l.Severity, kept[i].Severity)
	}
	// Linters that work in parallel report in any order, and ids must not depend on that.
	slices.SortStableFunc(kept, func(a, b schema.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Title, b.Title))
	})
	result.Findings, result.Outside = locate.Exact(kept, s, files), len(outside)
	result.Still = slices.DeleteFunc(outside, func(finding schema.Finding) bool { return !r.repeatsCarried(finding) })
	r.screen.Value(&result.Still)
	r.screen.Value(&result.Findings)
	return result, nil
}

// reach returns the files of a change that the linter must find in the folder, and those that it must not.
func (l Linter) reach(s schema.Subject) (present, deleted []string) {
	elsewhere := func(path string) bool { _, below := relativeTo(l.Dir, path); return !below }
	deleted = slices.DeleteFunc(deletedFiles(s), elsewhere)
	if l.Files != nil {
		// In a series from its newest patch, a file that was added again looks deleted, and was not given.
		return l.Files, slices.DeleteFunc(deleted, func(path string) bool {
			return !slices.ContainsFunc(s.Files, func(file schema.File) bool {
				return file.Path == path && strings.HasPrefix(file.Change, string(patch.Created))
			})
		})
	}
	present = presentFiles(s)
	for _, skip := range s.Skipped {
		if !subject.ByRule(skip) {
			present = append(present, skip.Path)
		}
	}
	return slices.DeleteFunc(present, elsewhere), deleted
}

// covers reports whether the linter's silence about a finding says that it is fixed. Nothing shows that it reached
// a file that it was not pointed at, as a compiler reaches a header, so there the finding's code must have been edited too.
func (l Linter) covers(c memory.Carried) bool {
	if l.Files != nil && len(l.Files) == 0 {
		return false
	}
	_, below := relativeTo(l.Dir, c.File)
	return c.Edited || c.File == "" || c.File == "." || c.File == path.Clean(l.Dir) || slices.Contains(l.Files, c.File) || l.Files == nil && below
}

// unlisted returns a test of whether git ignores a file of the working folder.
func (r *run) unlisted(ctx context.Context, changed []string) func(string) bool {
	listed := sync.OnceValues(func() ([]string, error) { return snapshot.At(ctx, r.Dir, git.Working).List() })
	return func(file string) bool {
		if slices.Contains(changed, file) {
			return false
		}
		names, err := listed()
		return err == nil && !slices.Contains(names, file)
	}
}

func unseenBy(step string, paths []string) string {
	return fmt.Sprintf("step %s reads the working folder, which lacks some of the change to %s", step, plaintext.Line(list(paths), maxShownCommand))
}

// noteLimitsOf tells the user what a linter's findings do not cover.
func (f *Frame) noteLimitsOf(result linted) {
	if len(result.Unseen) > 0 {
		f.Warn("%s, so those lines went unchecked", unseenBy(f.Step(), result.Unseen))
	}
	if len(result.Shifted) > 0 {
		f.Warn("step %s read the working folder, where %s has other edits too; its findings were moved to the reviewed lines",
			f.Step(), plaintext.Line(list(result.Shifted), maxShownCommand))
	}
	if result.Outside > 0 {
		f.Say(fmt.Sprintf("left out %s that the change does not touch", plaintext.Count(result.Outside, "finding")))
	}
}

// KnowLinters adds the findings of the linters that have run to the step's own. Unlike with Know,
// a linter that runs again does not outdate the step's review.
func (f *Frame) KnowLinters() {
	for _, s := range f.run.steps {
		if e := f.run.latest[s.ID.Value]; e != nil && f.run.isLinter(e.step) {
			f.state.view.Join(e.view)
		}
	}
}

func (p *Plan) isLinter(step string) bool {
	return slices.ContainsFunc(p.effects, func(e Effect) bool { return e.Step == step && e.Findings != "" })
}
