package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/repo/git"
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
	// Globs holds what chose the Files.
	Globs []string
}

// linted is what a linter's output came to. It is journalled, since the working folder may have changed by the time of a resume.
type linted struct {
	Findings []schema.Finding `json:"findings"`
	Outside  int              `json:"outside"`
	// Still holds those of the findings outside the change that are at a carried finding's place, and LeftOut counts the rest by file.
	Still   []schema.Finding `json:"still,omitempty"`
	LeftOut map[string]int   `json:"left_out,omitempty"`
	// Example is the place of one of the findings outside the change.
	Example string `json:"example,omitempty"`
	// Unread lists the changed files that it was to check, and may have read in another version.
	Unread []string `json:"unseen"`
	// Doubt says why the folder may not have been what is reviewed. It is "" if it was.
	Doubt string `json:"doubt,omitempty"`
	// Thorough says that it ran on what is reviewed, and gave up on no file. Only then does its silence mean anything.
	Thorough bool `json:"thorough,omitempty"`
	// Stopped says why it may have checked nothing, if it seems to have stopped early.
	Stopped string `json:"stopped,omitempty"`
	// Warnings holds its own. It may not have checked a file that one of them names.
	Warnings []string `json:"warnings,omitempty"`
	// OddName is the changed file because of which nothing was left out, if any.
	OddName string `json:"odd_name,omitempty"`
	// LostLines holds, by a finding's index, the line that the linter named and prr could not read.
	LostLines map[int]int `json:"lost_lines,omitempty"`
}

const maxLinterFindings = 500

// Lint runs a linter and raises its findings. It also returns how many it left out as not of the change.
func (f *Frame) Lint(ctx context.Context, l Linter) (exit Exit, outside int, err error) {
	r := f.run
	s, err := f.subjectOfCommands(ctx)
	if err != nil {
		return exit, 0, err
	}
	result, exit, err := f.runLinter(ctx, l, s)
	if err != nil {
		return exit, 0, err
	}
	f.noteLimitsOf(result, exit, s)
	l.Dir = r.realDir(l.Dir)
	fresh, repeats := f.settleCarried(ctx, l, result)
	raised, err := f.logRaised(ctx, s, fresh)
	for i, earlier := range repeats {
		f.state.view.Recognize(raised[i], earlier)
	}
	return exit, result.Outside, err
}

// runLinter journals only a run that can be used, so that resuming runs the linter again.
func (f *Frame) runLinter(ctx context.Context, l Linter, s schema.Subject) (result linted, exit Exit, err error) {
	r, read := f.run, false
	before, err := r.lookForLinter(ctx, s)
	if err != nil {
		return result, exit, err
	}
	l.blank = linter.Format(l.Format).Blank()
	l.accept = func(exit Exit) (err error) {
		result, err = f.readLinter(ctx, l, exit, s, before)
		read = true
		return err
	}
	if l.runs() {
		if exit, err = f.Exec(ctx, l.Command); err != nil {
			return result, exit, err
		}
	}
	if key := f.nextKey("lint", exit.Stdout+exit.Stderr); read || !r.recall(key, &result) {
		if !read {
			if err = l.accept(exit); r.Earlier != nil && !r.Sandbox && l.runs() { // only its output was journalled
				result.Thorough, result.Doubt = false, "may have changed since the linter ran"
			}
		}
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = r.remember(key, result)
		}
	}
	return result, exit, err
}

func (l Linter) runs() bool { return l.Files == nil || len(l.Files) > 0 }

func (f *Frame) readLinter(ctx context.Context, l Linter, exit Exit, s schema.Subject, before folderState) (result linted, err error) {
	r := f.run
	change, exact, err := r.compareFolder(ctx, s, before)
	if err != nil {
		return result, err
	}
	files := f.files(context.WithoutCancel(ctx), s)
	folder := &linter.Folder{Root: r.Dir, Dir: r.realDir(l.Dir), Changed: append(presentFiles(s), skippedFiles(s)...)}
	if r.Sandbox {
		listed, _ := files.List() // the subject's own files are enough
		folder.Known = append(append([]string{}, listed...), presentFiles(s)...)
	} else {
		folder.Ignored = r.ignoredByGit(ctx, folder.Changed)
	}
	changed := presentFiles(s)
	if l.Files == nil {
		changed = append(changed, skippedFiles(s)...)
	}
	if l.Files == nil || s.Base == "" { // a series of patches may only seem to delete a file
		changed = append(changed, deletedFiles(s)...)
	}
	reaches := func(name string) bool {
		if l.Files != nil {
			return matchesBelow(l.Dir, folder.Dir, l.Globs, name)
		}
		_, below := relativeTo(folder.Dir, name)
		return below || strings.HasPrefix(folder.Dir+"/", name+"/") // a submodule may hold the linter's folder
	}
	for _, file := range s.Files {
		if file.OldPath != "" && !reaches(file.OldPath) && reaches(file.Path) {
			change.Whole = append(change.Whole, file.Path)
		}
	}
	result.Unread = slices.DeleteFunc(slices.Clone(change.Differing), func(name string) bool { return !reaches(name) || !slices.Contains(changed, name) })
	switch {
	case len(result.Unread) > 0 && r.gated():
		return result, fmt.Errorf("the gate cannot pass: %s; check out what is reviewed, or set other edits aside with `git stash --keep-index`", unreadBy(f.Step(), result.Unread))
	case !l.runs():
		return result, nil
	case len(change.Differing) > 0:
		result.Doubt = "differs from what is reviewed in " + plaintext.Line(list(change.Differing), maxShownCommand)
	case !exact:
		result.Doubt = "may have changed since the review began"
	}
	all, err := linter.Read(linter.Format(l.Format), linter.Output(exit), folder)
	if err != nil {
		if strings.HasPrefix(exit.Stdout, "{") {
			exit.Stdout = "" // the end of a JSON document explains nothing
		}
		output, _ := prompt.Cut(strings.TrimSpace(cmp.Or(exit.Stderr, exit.Stdout)), maxShownOutput, prompt.Tail)
		return result, errors.New(prompt.Join(fmt.Sprintf("%s exited with %d, and gave no usable %s: %v", l.line(), exit.ExitCode, l.Format, err), output))
	}
	if result.OddName = r.screen.Text(folder.OddName()); result.OddName != "" {
		l.Within = string(linter.Everywhere)
	}
	kept, outside := change.Keep(all, linter.Extent(l.Within))
	if len(all) > 0 && linter.StoppedEarly(exit.ExitCode, all, folder) {
		first := all[max(slices.IndexFunc(all, folder.Owns), 0)]
		result.Stopped = r.screen.Text(fmt.Sprintf("%s exited with %d, and may have checked nothing, since it reported only on settings or syntax: %s: %s",
			l.line(), exit.ExitCode, plaintext.Line(first.File, maxShownCommand), first.Title))
		if !slices.ContainsFunc(kept, isSerious) {
			return result, errors.New(result.Stopped)
		}
	}
	if len(kept) > maxLinterFindings {
		return result, fmt.Errorf("%s reported %d findings, and one step can raise %d; fix some, or turn off its noisiest rules", l.line(), len(kept), maxLinterFindings)
	}
	for i := range kept {
		kept[i].Tool, kept[i].Severity = f.Step(), cmp.Or(l.Severity, kept[i].Severity)
	}
	// Linters that work in parallel report in any order, and ids must not depend on that.
	slices.SortStableFunc(kept, func(a, b schema.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Title, b.Title), cmp.Compare(a.Category, b.Category), cmp.Compare(a.Detail, b.Detail))
	})
	result.Thorough = exact && result.Stopped == "" && !slices.ContainsFunc(all, linter.GaveUp)
	result.Findings, result.LostLines = locate.Exact(kept, s, files), map[int]int{}
	for i, located := range result.Findings {
		if located.Line == 0 {
			result.LostLines[i] = kept[i].Line
		}
	}
	result.Warnings = linter.Format(l.Format).Warnings(exit.Stdout)
	r.screen.Value(&result.Warnings)
	r.noteOutside(&result, outside)
	r.screen.Value(&result.Findings)
	return result, nil
}

// noteOutside keeps what the user and memory need to know of the findings that are not of the change.
func (r *run) noteOutside(result *linted, outside []schema.Finding) {
	result.Outside, result.LeftOut = len(outside), map[string]int{}
	for _, finding := range outside {
		isCarried := func(c memory.Carried) bool {
			return isAtPlaceOf(c, finding) || slices.ContainsFunc(c.Duplicates, func(w schema.Wording) bool { return isAtMember(c, w, finding) })
		}
		if r.recalled != nil && slices.ContainsFunc(r.recalled.Findings, isCarried) {
			result.Still = append(result.Still, finding)
		} else {
			result.LeftOut[finding.File]++
		}
	}
	r.screen.Value(&result.Still)
	if len(outside) > 0 {
		result.Example = r.screen.Text(fmt.Sprintf("%s:%d", plaintext.Line(outside[0].File, maxShownCommand), outside[0].Line))
	}
}

// covers reports whether the linter was pointed at a file or a folder. Nothing shows that it reached another, as a compiler reaches a header.
func (l Linter) covers(name string) bool {
	_, below := relativeTo(l.Dir, name)
	return name == "" || name == "." || name == path.Clean(l.Dir) || slices.Contains(l.Files, name) || len(l.filesIn(name)) > 0 || l.Files == nil && below
}

// filesIn returns the files that it was given in a folder. No file, and its own folder, stand for all.
func (l Linter) filesIn(folder string) []string {
	return slices.DeleteFunc(slices.Clone(l.Files), func(name string) bool { return folder != "" && folder != "." && !strings.HasPrefix(name, folder+"/") })
}

// ignoredByGit returns a test of whether git ignores a file or a folder of the working folder. A submodule's files count as the project's.
func (r *run) ignoredByGit(ctx context.Context, changed []string) func(string) bool {
	listed := sync.OnceValues(func() ([]string, error) { return git.Unignored(ctx, r.Dir, r.Dir) })
	return func(file string) bool {
		names, err := listed()
		return err == nil && !slices.Contains(changed, file) && !slices.ContainsFunc(names, func(name string) bool {
			rest, found := strings.CutPrefix(file, strings.TrimSuffix(name, "/"))
			return found && (rest == "" || rest[0] == '/') || file == "." || strings.HasPrefix(name, file+"/")
		})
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
