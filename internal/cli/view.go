package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/pflag"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/output/display"
	"example.com/prr/internal/output/report"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/schema"
)

// view is how the user wants to see a run and its result.
type view struct {
	format               string
	outputs              []string
	quiet, verbose, live bool
}

// output is a report for a file.
type output struct{ format, file string }

func (v *view) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&v.format, "format", "", "the `FORMAT` of the report: "+strings.Join(formatNames, ", "))
	flags.StringArrayVarP(&v.outputs, "output", "o", nil, "write a report to `FILE`, in the format of its ending, or to FORMAT=FILE; can be repeated")
	flags.BoolVarP(&v.quiet, "quiet", "q", false, "print only the findings, the recommendation and what went unread, and no progress")
	flags.BoolVarP(&v.verbose, "verbose", "v", false, "add every remark, prompt and reply")
}

func (v *view) addLiveFlag(flags *pflag.FlagSet) {
	flags.BoolVar(&v.live, "live", false, "show what providers print as they work")
}

// check refuses, before anything is spent, a report that could not be written. It returns the files.
func (v *view) check() (files []string, err error) {
	v.format = fullFormat(v.format)
	if v.format != "" && !slices.Contains(formatNames, v.format) {
		return nil, errors.New(plaintext.Unknown("format", v.format, formatNames))
	}
	for _, o := range v.files() {
		if err := checkWritable(o.file); err != nil {
			return nil, err
		}
		files = append(files, o.file)
	}
	return files, nil
}

// checkFor is check, for the report of a stored run.
func (v *view) checkFor(project *app.Project, ref string) error {
	written, err := v.check()
	if err != nil || len(written) == 0 {
		return err
	}
	warnings, err := app.CheckOverwrites(written, project.SourcesOf(ref).Files)
	for _, warning := range warnings {
		note("warning: %s", warning)
	}
	return err
}

func (v *view) files() []output {
	outputs := make([]output, len(v.outputs))
	for i, given := range v.outputs {
		if format, file, named := strings.Cut(given, "="); named && slices.Contains(formatNames, fullFormat(format)) {
			outputs[i] = output{fullFormat(format), file}
			continue
		}
		format := formatOfEnding[strings.ToLower(filepath.Ext(given))]
		if format == formatJSON && slices.Contains([]string{formatSARIF, formatRDJSON, formatCodeQuality}, v.format) && len(v.outputs) == 1 {
			format = v.format // which are JSON too
		}
		outputs[i] = output{cmp.Or(format, v.format, formatMarkdown), given}
	}
	return outputs
}

// write leaves the file as it was if the report cannot be made.
func (o output) write(result *schema.Result, options report.Options) error {
	var rendered bytes.Buffer
	if err := render(&rendered, o.format, result, options); err != nil {
		return err
	}
	return os.WriteFile(o.file, rendered.Bytes(), reportMode)
}

// watch shows the progress of a run, and lets it ask the user if one is there.
func (v *view) watch(ctx context.Context, run func(app.UI) (*app.Review, error)) (*app.Review, error) {
	level := hclog.LevelFromString(cmp.Or(os.Getenv("PRR_LOG"), "warn"))
	if v.verbose {
		level = hclog.Debug
	}
	progress := display.New(os.Stderr, display.Options{
		Terminal: isTerminal(os.Stderr) && level > hclog.Debug, Color: wantsColor(os.Stderr), Quiet: v.quiet, Live: v.live,
	})
	defer progress.Close()
	ui := app.UI{
		Observe: progress.Observe, Live: v.live,
		Log: hclog.New(&hclog.LoggerOptions{Name: "prr", Level: level, Output: os.Stderr}),
	}
	connectTerminal(ctx, &ui, progress)
	return run(ui)
}

// present writes the reports: files first, since whoever reads standard output may have gone.
func (v *view) present(review *app.Review) (err error) {
	options := report.Options{Quiet: v.quiet, Verbose: v.verbose, Width: stdoutWidth()}
	if v.verbose {
		options.Exchanges, err = review.Exchanges() // the result is whole even if the journal is not
	}
	toStdout := true
	for _, o := range v.files() {
		toStdout = toStdout && o.format != v.format
		if failed := o.write(review.Result, options); failed != nil {
			err = errors.Join(err, fmt.Errorf("write the report: %w", failed))
		}
	}
	if v.format == formatGitHub {
		err = errors.Join(err, appendJobSummary(review.Result))
	}
	if !toStdout && err == nil {
		return nil
	}
	format := v.format
	if format == "" && isTerminal(os.Stdout) {
		format = formatText
	}
	options.Color = wantsColor(os.Stdout)
	var rendered bytes.Buffer
	return errors.Join(err, render(&rendered, cmp.Or(format, formatMarkdown), review.Result, options), printBytes(rendered.Bytes()))
}

// presentUnstarted writes the reports that were asked for by format or file, for a run that could
// not start. A script then reads "incomplete", and not an empty stream or an earlier run's file.
// They hand on the previous memory, since they may replace its only copy. A usage error gets no report.
func (v *view) presentUnstarted(recipe string, previous *schema.Memory, cause error) error {
	if exit, ok := errors.AsType[*exitError](cause); ok {
		cause = exit.cause
	} else if !errors.Is(cause, app.ErrNotSaved) {
		return cause
	}
	if v.format == "" && len(v.outputs) == 0 {
		return &exitError{exitIncomplete, cause}
	}
	brief := *v
	brief.verbose = false // there are no calls to add
	err := brief.present(&app.Review{Result: &schema.Result{
		Version: schema.ResultVersion, Recipe: recipe, Outcome: schema.Incomplete, Reason: secret.New(nil).Text(cause.Error()), Unsaved: true,
		Started: time.Now().Format(time.RFC3339), Memory: previous,
	}})
	return &exitError{exitIncomplete, errors.Join(cause, err)}
}

// conclude presents a run that has just ended, and returns its exit code.
func (v *view) conclude(review *app.Review) error {
	if err := v.present(review); err != nil {
		return &exitError{exitIncomplete, err}
	}
	return exitFor(review.Result.Outcome)
}
