package linter

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"example.com/prr/internal/base/plaintext"
)

var (
	// position matches what comes between a file and a message: a line, and perhaps a column or a range of them.
	position = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`:(\d{1,9})(?::\d+(?:-\d+)?[: ]|:| )\s*`) })
	// fileName matches what can hardly be anything but a path, unlike the hour of a time or a line of quoted code.
	fileName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:\pL:)?[^\s"'():=]+\.\pL\w*$`) })
	// otherFormat matches signs of findings that are written in some other way.
	otherFormat = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(?:\d+:\d+\s|\{\s*(?:"|$)|\[\s*(?:\{|$)|<\?xml)|\.\pL\w*(?:[:(]\d+|\W+line \d+)`)
	})
	levelPrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[?([A-Za-z ]+)(?::|\]:?)\s+(\S.*)`) })
	// ruleSuffix matches "(errcheck)", "[SC2086]" and ESLint's "[Error/no-undef]".
	ruleSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s[(\[](?:(Error|Warning)/?)?([\w@/.-]*)[)\]]$`) })
)

// lines reads both streams, since compilers and go vet report on stderr. Lines that name no file are
// quoted code, headings and counts. A progress bar ends its line with a carriage return.
func (r *reader) lines(out Output) error {
	for line := range strings.Lines(plaintext.Printable(strings.ReplaceAll(out.Stdout+"\n"+out.Stderr, "\r", "\n"))) {
		if d, ok := r.line(strings.TrimRight(line, " \t\n")); ok {
			if err := r.add(d); err != nil {
				return err
			}
		}
	}
	if len(r.findings) > 0 {
		return nil
	}
	for line := range strings.Lines(plaintext.Printable(out.Stdout)) {
		if _, read := r.line(line); !read && otherFormat().MatchString(line) {
			return fmt.Errorf("it printed %q, which is not FILE:LINE:COLUMN: MESSAGE", plaintext.Line(line, maxTitle))
		}
	}
	return nil
}

// maxColons bounds the ways to split a line. Only a name with a colon in it needs more than one.
const maxColons = 3

func (r *reader) line(text string) (d diagnostic, ok bool) {
	for _, at := range position().FindAllStringSubmatchIndex(text, maxColons) {
		name, message := text[:at[0]], strings.Join(strings.Fields(text[at[1]:]), " ")
		_, unlabelled, _ := strings.Cut(name, ": ") // as in "vet: a.go"
		d.names = []string{name, strings.TrimSpace(cmp.Or(unlabelled, name))}
		// The frames of a stack trace are indented, and have no colon after the line.
		isFrame := name != strings.TrimSpace(name) && text[at[3]] != ':'
		if _, found := r.folder.find(d.names...); message == "" || isFrame || !found && !fileName().MatchString(name) {
			continue
		}
		d.line, _ = strconv.Atoi(text[at[2]:at[3]]) // the pattern admits only short runs of digits
		if m := levelPrefix().FindStringSubmatch(message); m != nil && severityOf(m[1]) != "" {
			d.severity, message = severityOf(m[1]), m[2]
		}
		if m := ruleSuffix().FindStringSubmatch(message); m != nil && m[1]+m[2] != "" {
			d.severity, d.rule, message = cmp.Or(d.severity, severityOf(m[1])), m[2], strings.TrimSuffix(message, m[0])
		}
		d.message = message
		return d, true
	}
	return d, false
}
