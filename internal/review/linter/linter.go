// Package linter reads what a linter printed as findings, and sets them against the change under review.
package linter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/schema"
)

// Format is a way in which linters print their findings.
type Format string

// The formats.
const (
	SARIF  Format = "sarif"
	RDJSON Format = "rdjson"
	Lines  Format = "lines"
)

// Blank returns the output of a linter that found nothing.
func (f Format) Blank() string {
	return map[Format]string{SARIF: `{"runs": [{"results": []}]}`, RDJSON: `{"diagnostics": []}`}[f]
}

// Output is what a linter printed, and how it ended.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
}

const (
	maxTitle, maxRule, maxDetail = 200, 100, 4000
	// signalled is what a shell adds to the number of the signal that ended a program.
	signalled = 128
)

// Read returns the findings in a linter's output, with paths from the top of the folder and the lines
// that the linter saw. Those about files outside the folder are left out.
func Read(format Format, out Output, folder *Folder) (findings []schema.Finding, err error) {
	r := reader{folder: folder}
	switch {
	case out.ExitCode > signalled:
		err = errors.New("it was ended by a signal or crashed, so its findings may not be whole")
	case format == SARIF:
		err = eachDocument(out.Stdout, r.sarif)
	case format == RDJSON:
		err = eachDocument(out.Stdout, r.rdjson)
	default:
		err = r.lines(out)
	}
	if err == nil && out.ExitCode != 0 && len(r.findings) == 0 {
		err = errors.New("it failed, and reported no finding in the repository that would explain that")
	}
	return r.findings, err
}

type reader struct {
	folder   *Folder
	findings []schema.Finding
}

// diagnostic is one report, in any format.
type diagnostic struct {
	// names holds what its file may be called, the likeliest first. It is empty if it is about no file.
	names         []string
	line, endLine int
	message       string
	rule, link    string
	severity      schema.Severity
}

func (r *reader) add(d diagnostic) error {
	message := strings.TrimSpace(plaintext.Printable(cmp.Or(d.message, d.rule)))
	if message == "" {
		return errors.New("one of its findings has no message")
	}
	f := schema.Finding{Severity: cmp.Or(d.severity, schema.Medium), Category: plaintext.Line(d.rule, maxRule)}
	if len(d.names) > 0 {
		path, found := r.folder.find(d.names...)
		if !found {
			// Leaving it out as not in the change would let a wrong dir pass every review.
			return fmt.Errorf("it names the file %q, which is not there; paths must be absolute, or start at the step's dir", plaintext.Line(d.names[0], maxTitle))
		}
		if path == "" {
			return nil
		}
		f.File, f.Line, f.EndLine = path, max(d.line, 0), max(d.line, d.endLine, 0)
	}
	if f.Title = plaintext.Line(message, maxTitle); f.Title == message {
		message = ""
	}
	f.Detail, _ = prompt.Cut(prompt.Join(message, plaintext.Printable(d.link)), maxDetail, prompt.Head)
	r.findings = append(r.findings, f)
	return nil
}

// severityOf reads a linter's word for how bad a finding is. It gives "" for any other word.
func severityOf(level string) schema.Severity {
	switch strings.ToLower(level) {
	case "error", "fatal", "fatal error":
		return schema.High
	case "warning", "warn":
		return schema.Medium
	case "note", "info", "hint", "style", "none":
		return schema.Low
	}
	return ""
}

// lastLine returns the last line of a range whose end is not part of it.
func lastLine(endLine, endColumn int) int {
	if endColumn == 1 {
		return endLine - 1
	}
	return endLine
}

// eachDocument reads each JSON object that starts a line. Linters and the scripts that start them
// print banners and counts around it.
func eachDocument[T any](text string, read func(T) error) error {
	found := false
	for text = strings.TrimSpace(text); text != ""; {
		if text[0] != '{' {
			_, text, _ = strings.Cut(text, "\n")
			continue
		}
		var document T
		decoder := json.NewDecoder(strings.NewReader(text))
		if err := decoder.Decode(&document); err != nil {
			if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
				return fmt.Errorf("its JSON has a %s at %s, which the format does not allow", mismatch.Value, mismatch.Field)
			}
			return fmt.Errorf("its JSON is broken: %w", err)
		}
		if err := read(document); err != nil {
			return err
		}
		found, text = true, strings.TrimSpace(text[decoder.InputOffset():])
	}
	if !found {
		return errors.New("it printed no JSON object on stdout")
	}
	return nil
}
