package runner

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// noteLimitsOf tells the user, and memory, what a linter's findings do not cover.
func (f *Frame) noteLimitsOf(result linted, exit Exit, s schema.Subject) {
	f.run.stoppedLinters[f.Step()] = result.Stopped
	if result.Stopped != "" && !f.run.gated() {
		f.Warn("%s", result.Stopped)
	}
	if result.OddName != "" {
		f.Warn("step %s leaves nothing out, since the name %q can be read as another file's", f.Step(), result.OddName)
	}
	for _, name := range append(presentFiles(s), skippedFiles(s)...) {
		if warning := result.warningOf(name); warning != "" {
			f.Warn("step %s may not have checked all of a changed file: %s", f.Step(), plaintext.Line(warning, maxShownCommand))
		}
	}
	if len(result.Unread) > 0 {
		f.Warn("%s, so that went unchecked", unreadBy(f.Step(), result.Unread))
	} else if result.Doubt != "" && f.run.recalled != nil {
		f.Warn("step %s closes no earlier finding, since the working folder %s", f.Step(), result.Doubt)
	}
	if len(result.Unread) > 0 || result.Doubt != "" || result.Stopped != "" {
		f.run.lintedOther.Store(true)
	}
	leftOut := fmt.Sprintf("left out %s that the change does not touch", plaintext.Count(result.Outside, "finding"))
	if result.Outside > 0 && exit.ExitCode != 0 {
		f.Warn("step %s exited with %d, and `within` %s but may have caused, the first at %s", f.Step(), exit.ExitCode, leftOut, result.Example)
	} else if result.Outside > 0 {
		f.Say(leftOut)
	}
}

func unreadBy(step string, paths []string) string {
	return fmt.Sprintf("step %s reads the working folder, which may not have the reviewed version of %s", step, plaintext.Line(list(paths), maxShownCommand))
}

// warningOf returns the first of the linter's warnings that names a file, in whatever folder, or "".
func (result linted) warningOf(file string) string {
	if len(result.Warnings) == 0 || file == "" {
		return ""
	}
	const start, end = `(^|[^\w.-]|(^|\W)[.-])`, `($|[^\w.-]|[.-]($|\W))` // a dot or a hyphen between words is part of a name
	name := regexp.MustCompile(start + regexp.QuoteMeta(strings.ToValidUTF8(path.Base(file), "\ufffd")) + end)
	if i := slices.IndexFunc(result.Warnings, name.MatchString); i >= 0 {
		return result.Warnings[i]
	}
	return ""
}

func isSerious(f schema.Finding) bool { return f.Severity.Rank() >= schema.High.Rank() }

// checkStoppedLinters names a linter that stopped early, unless an error of its own stands to say so.
func (r *run) checkStoppedLinters() error {
	for _, s := range r.steps {
		stands := func(f schema.Finding) bool {
			return !f.Status.Dropped() && isSerious(f) && slices.Contains(r.toolsOf(f), s.ID.Value)
		}
		if why := r.stoppedLinters[s.ID.Value]; why != "" && !slices.ContainsFunc(r.findings, stands) {
			return errors.New(why)
		}
	}
	return nil
}
