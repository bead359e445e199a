// Package linter reads what a linter printed as findings, and sets them against the change under review.
package linter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"example.com/prr/internal/base/lazy"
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
// that the linter saw. Those about files outside the folder are left out, unless they did not compile or a changed file has an odd name.
func Read(format Format, out Output, folder *Folder) (findings []schema.Finding, err error) {
	r := reader{folder: folder}
	switch {
	case crashed(out.ExitCode):
		err = errors.New("it was ended by a signal or crashed, so its findings may not be whole")
	case format == SARIF:
		err = eachDocument(out.Stdout, r.sarif, "runs")
	case format == RDJSON:
		err = eachDocument(out.Stdout, r.rdjson, "diagnostics", "source", "location")
	default:
		err = r.lines(out)
	}
	if err == nil && out.ExitCode != 0 && !slices.ContainsFunc(r.inside, folder.Owns) {
		err = errors.New("it failed, and reported no finding in the repository that would explain that")
	}
	return r.findings, err
}

// StoppedEarly reports whether a linter seems to have stopped at its own settings, its build's, or a file that it cannot parse.
// Those that do so exit with more than 1, and name a place there that looks like any old fault.
func StoppedEarly(exitCode int, findings []schema.Finding, folder *Folder) bool {
	return exitCode > 1 && !slices.ContainsFunc(findings, func(f schema.Finding) bool {
		name := path.Base(f.File)
		return !GaveUp(f) && !strings.HasPrefix(name, ".") && !strings.Contains(name, ".config.") &&
			!slices.Contains([]string{"", ".toml", ".ini", ".cfg", ".conf", ".json", ".yaml", ".yml", ".xml", ".mk", ".mod"}, path.Ext(name)) && folder.Owns(f)
	})
}

// crashed is true of the codes of signals that end a program, and of Windows's exceptions. Others may count errors.
func crashed(code int) bool {
	const terminate, cpuLimit, fileLimit, badCall, largest = 15, 24, 25, 31, 255
	signal := code - signalled
	return signal > 0 && signal <= terminate || signal == cpuLimit || signal == fileLimit || signal == badCall || code > largest
}

type reader struct {
	folder   *Folder
	findings []schema.Finding
	// inside holds the findings less those about files outside the folder.
	inside []schema.Finding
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
	isOutside := false
	if len(d.names) > 0 {
		at := r.folder.locate(d.names)
		if !at.exists {
			// Leaving it out as not in the change would let a wrong dir pass every review.
			return fmt.Errorf("it names the file %q, which is not there; paths must be absolute, or start at the step's dir", plaintext.Line(d.names[0], maxTitle))
		}
		if at.rival != "" {
			return fmt.Errorf("it names the file %q, which may be %q or %q; have it print paths from the step's dir", plaintext.Line(d.names[0], maxTitle), cmp.Or(at.path, "a file outside the repository"), at.rival)
		}
		switch isOutside = at.path == ""; {
		case !isOutside:
			f.File, f.Line, f.EndLine = at.path, max(d.line, 0), max(d.line, d.endLine, 0)
		case d.rule == compileError: // nothing that imports it was checked
			message = plaintext.Printable(d.names[len(d.names)-1]) + ": " + message
		case r.folder.OddName() == "":
			return nil
		}
	}
	if f.Title = plaintext.Line(message, maxTitle); f.Title == message {
		message = ""
	}
	f.Detail, _ = prompt.Cut(prompt.Join(message, plaintext.Printable(d.link)), maxDetail, prompt.Head)
	if r.findings = append(r.findings, f); !isOutside {
		r.inside = append(r.inside, f)
	}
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

// reportList matches the start of the list that holds a report's findings.
var reportList = lazy.Regexp(`"(runs|diagnostics)"\s*:\s*\[`)

// hidesReport reports whether a report with one of the keys, whole or cut short, starts within a text's first line.
func hidesReport(text string, keys []string) bool {
	line, _, _ := strings.Cut(text, "\n")
	if !reportList().MatchString(line) {
		return false
	}
	for i := range len(line) {
		if line[i] != '{' {
			continue
		}
		var members map[string]json.RawMessage
		err := json.NewDecoder(strings.NewReader(text[i:])).Decode(&members)
		if errors.Is(err, io.ErrUnexpectedEOF) || slices.ContainsFunc(keys, func(key string) bool { return members[key] != nil }) {
			return true
		}
	}
	return false
}

// eachDocument reads each JSON object that starts a line and has one of a format's keys. Linters and
// the scripts that start them print banners, logs and counts around it.
func eachDocument[T any](text string, read func(T) error, keys ...string) error {
	missing := errors.New("it printed no JSON object on stdout")
	// A progress bar ends its line with a carriage return, and each of several files may start with a byte order mark.
	text = strings.NewReplacer("\r", "\n", "\ufeff{", "{").Replace(text)
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		rest, opens := strings.CutPrefix(text, "{")
		if rest = strings.TrimSpace(rest); !opens || rest != "" && rest[0] != '"' {
			if hidesReport(text, keys) {
				return errors.New("its JSON does not start a line; print a line break before it")
			}
			_, text, _ = strings.Cut(text, "\n")
			continue
		}
		var members map[string]json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(text))
		if err := decoder.Decode(&members); err != nil {
			return fmt.Errorf("its JSON is broken: %w", err)
		}
		object := text[:decoder.InputOffset()]
		if text = text[len(object):]; !slices.ContainsFunc(keys, func(key string) bool { return members[key] != nil }) {
			if missing != nil {
				missing = fmt.Errorf("its JSON has no %q", keys[0])
			}
			continue
		}
		var document T
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal([]byte(object), &document)); ok {
			return fmt.Errorf("its JSON has a %s at %s, which the format does not allow", mismatch.Value, mismatch.Field)
		}
		if missing = read(document); missing != nil {
			return missing
		}
	}
	return missing
}
