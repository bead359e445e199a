package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"strings"
	"time"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

const (
	ignoresKey = "ignores"
	maxTitle   = 200
	// maxReason and maxDecidedBytes bound what every reviewer is told of the ignores.
	maxReason, maxDecidedBytes = 500, 16 << 10
)

// Ignore is a team's decision that a finding does not count.
type Ignore struct {
	Fingerprint string `json:"fingerprint" yaml:"fingerprint"`
	Title       string `json:"title" yaml:"title,omitempty"`
	File        string `json:"file" yaml:"file,omitempty"`
	// Severity is the highest at which the decision holds.
	Severity schema.Severity `json:"severity" yaml:"severity"`
	Reason   string          `json:"reason" yaml:"reason"`
	// Until is the last day on which it holds, as YYYY-MM-DD, or empty.
	Until string `json:"until" yaml:"until,omitempty"`
	// Detail and the place tell the finding from others. The place is empty if it had none, or in an entry of the first release.
	Detail string `json:"detail,omitempty" yaml:"detail,omitempty"`
	Line   int    `json:"line,omitempty" yaml:"line,omitempty"`
	Side   string `json:"side,omitempty" yaml:"side,omitempty"`
	Commit string `json:"commit,omitempty" yaml:"commit,omitempty" screen:"alone"`
	Code   string `json:"code,omitempty" yaml:"code,omitempty"`
}

type ignoreFile struct {
	Version int           `yaml:"version" default:"1" min:"1" max:"1" doc:"The version of this file's format."`
	Ignores []ignoreEntry `yaml:"ignores" doc:"The findings that do not count."`
}

// IgnoreFormat returns the type that the ignore file is read into.
func IgnoreFormat() reflect.Type { return reflect.TypeFor[ignoreFile]() }

type ignoreEntry struct {
	Fingerprint schema.Name     `yaml:"fingerprint,required" doc:"The finding's fingerprint."`
	Title       string          `yaml:"title" doc:"The finding's title."`
	File        string          `yaml:"file" doc:"The finding's file."`
	Severity    schema.Severity `yaml:"severity,required" enum:"critical,high,medium,low" doc:"The highest severity at which the finding is ignored."`
	Reason      string          `yaml:"reason,required" doc:"Why it does not count."`
	Until       schema.Name     `yaml:"until" doc:"The last day on which it is ignored, as YYYY-MM-DD."`
	Detail      string          `yaml:"detail" doc:"The failure that the finding describes."`
	Line        int             `yaml:"line" min:"0" doc:"The finding's first line, when it was ignored."`
	Side        string          `yaml:"side" enum:"new,old" doc:"The side of the diff that the line is on."`
	Commit      schema.Name     `yaml:"commit" doc:"The commit in which it had that line."`
	Code        string          `yaml:"code" doc:"The lines that it cites, each after >, and their neighbours, each after |. With these, the entry covers that one occurrence."`
}

func (i Ignore) expired(today time.Time) bool {
	return i.Until != "" && today.Format(time.DateOnly) > i.Until
}

func (i Ignore) label() string {
	if i.Title == "" {
		return plaintext.Line(i.Fingerprint, maxTitle)
	}
	return `"` + plaintext.Line(i.Title, maxTitle) + `"`
}

// Decided lists the ignores for reviewers, one a line, or is empty if there are none. It is the
// repository's text, to be fenced as data. It shortens long texts, so screen the ignores first.
func (b Brief) Decided() string {
	var lines []string
	size := 0
	for n, i := range b.Ignores {
		place := ""
		if i.File != "" {
			place = " in " + plaintext.Line(i.File, maxTitle)
		}
		if i.Line > 0 && i.Side == "old" {
			place += fmt.Sprintf(", then at removed line %d", i.Line)
		} else if i.Line > 0 {
			place += fmt.Sprintf(", then at line %d", i.Line)
		}
		if code := i.firstCited(); code != "" {
			place += " (`" + plaintext.Line(code, maxTitle) + "`)"
		}
		line := fmt.Sprintf("- %s%s, accepted up to %s severity: %s", i.label(), place, i.Severity, plaintext.Line(i.Reason, maxReason))
		size += len(line)
		if size > maxDecidedBytes {
			lines = append(lines, fmt.Sprintf("- and %d more", len(b.Ignores)-n))
			break
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func (l *loader) ignores() []Ignore {
	text, err := readYAML(l.root, IgnoreFile)
	if err != nil {
		l.fail(schema.Pos{File: IgnoreFile}, "%v", err)
		return nil
	}
	ignores, problems := parseIgnores(text)
	l.problems = append(l.problems, problems...)
	return ignores
}

// readYAML returns a file's text, which is empty if there is no such file.
func readYAML(root fs.FS, file string) (string, error) {
	content, err := filetext.Read(root, file, yamlfile.MaxBytes)
	switch {
	case absent(root, file, err):
		return "", nil
	case err != nil:
		return "", errors.New(unreadable(root, file, err))
	case !content.Whole():
		return "", yamlfile.ErrTooLarge
	}
	return yamlfile.Text(content.Data)
}

func parseIgnores(text string) ([]Ignore, schema.Problems) {
	if text == "" {
		return nil, nil
	}
	var file ignoreFile
	problems := yamlfile.Decode(IgnoreFile, []byte(text), &file)
	var ignores []Ignore
	for _, e := range file.Ignores {
		if err := checkUntil(e.Until.Value); err != nil {
			problems = append(problems, schema.Problem{Pos: e.Until.Pos, Message: err.Error()})
		}
		// An empty one would match every finding that has none.
		if e.Fingerprint.Value == "" && e.Fingerprint.Pos.Line > 0 {
			problems = append(problems, schema.Problem{Pos: e.Fingerprint.Pos, Message: "the fingerprint is empty; `prr ignore RUN N` writes an entry"})
		}
		ignores = append(ignores, Ignore{
			Fingerprint: e.Fingerprint.Value, Title: e.Title, File: e.File, Severity: e.Severity, Reason: e.Reason, Until: e.Until.Value,
			Detail: e.Detail, Line: e.Line, Side: e.Side, Commit: e.Commit.Value, Code: e.Code,
		})
	}
	return ignores, yamlfile.Annotate(problems, map[string]string{IgnoreFile: text})
}

func checkUntil(day string) error {
	if _, err := time.Parse(time.DateOnly, day); err != nil && day != "" {
		return fmt.Errorf("%q is not a date; write the last day as YYYY-MM-DD", plaintext.Line(day, maxTitle))
	}
	return nil
}
