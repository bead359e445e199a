package linter

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

var (
	// position matches what comes between a file and a message: a line, and perhaps a column or a range of them.
	position = lazy.Regexp(`:(\d{1,9})(:\d+(?:-\d+|:\d+:\d+)?[: ]|:| )\s*`)
	// fileName matches what can hardly be anything but a path, unlike the hour of a time or a line of quoted code.
	fileName = lazy.Regexp(`^(?:\pL:)?[^\s"'():=]+\.\pL\w*$`)
	// spacedName also matches a path with spaces or parentheses.
	spacedName = lazy.Regexp(`^(?:\pL:)?[^"':=]+\.\pL\w*$`)
	// bareName also matches a name with no extension, but not the start of a time.
	bareName = lazy.Regexp(`^[\pL\w./\\-]*\pL$`)
	// otherFinding matches what is surely a crash or a finding in another format, if the name that it captures is a file's.
	otherFinding = lazy.Regexp(`^\s+\d+:\d+\s+(?:error|warning)\s|^Traceback \(most recent|^panic: |^\s*(?:--> |File ")(.+?)(?::|", line )\d|^(\S.*?)(?::\(?\d|\(\d+(?:,\d+)*\) ?:|[:,] line \d|: (?i:(?:fatal )?error)\b)`)
	// otherFormat matches signs of findings that are written in some other way.
	otherFormat = lazy.Regexp(`^\s+\d+:\d+\s|^\s*(?:\{\s*(?:"|$)|\[\s*(?:\{|$)|<\?xml)|\.\pL\w*(?:\(\d+|:\d+[:,]|\W+line \d+)`)
	// nameAndNumber matches a file with its line, but also a host with its port.
	nameAndNumber = lazy.Regexp(`([^\s"'(=\[]+\.\pL\w*):\d`)
	// goHeading matches what the go command puts above the errors of a package that does not compile.
	goHeading = lazy.Regexp(`^# [^\s\[]+( \[\S+\])?$`)
	// levelPrefix matches "error: ", "[ERROR] ", "- error: ", "error - ", "error[E0308]: ", "error TS2322: " and "DL3020 error: ".
	levelPrefix = lazy.Regexp(`^(?:- )?(?:([A-Z]+\d+) )?\[?([A-Za-z ]+?)(?:\[([\w:-]+)\]| ([A-Z]+\d+))?(?::|\]:?| -)(?:\s+(\S.*)|$)`)
	// errorStart matches an error's level where nothing parts it from the message: "error[rule] ", "error MD041" and "E: ".
	errorStart = lazy.Regexp(`^(?:(?i:error)(?:\[| [A-Z]+\d)|[EF]: )`)
	// levelSuffix matches what stylelint puts after the rule.
	levelSuffix = lazy.Regexp(`\s\[(error|warning)\]$`)
	// ruleSuffix matches "(errcheck)", "[SC2086]", "[-Werror=format]" and ESLint's "[Error/no-undef]".
	ruleSuffix = lazy.Regexp(`\s(?:\(([\w@/.-]+)\)|\[(?:(Error|Warning)\b/?)?([\w@/.=,+-]*(?:\([\w/-]+\))?)\])$`)
)

// lines reads both streams, since compilers and go vet report on stderr. Lines that name no file are
// quoted code, headings and counts. A progress bar ends its line with a carriage return.
func (r *reader) lines(out Output) error {
	text := out.Stdout + "\n" + out.Stderr
	for _, name := range r.folder.Changed {
		misleads := position().MatchString(name+":") || strings.Contains(name, "\n") || plaintext.Printable(name) != name
		if misleads && strings.Contains(text, path.Base(name)) {
			return fmt.Errorf("the name %q can be read as another file's; rename it, or use sarif", name)
		}
	}
	text = plaintext.Printable(strings.ReplaceAll(text, "\r", "\n"))
	var found []diagnostic
	var above string
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \t\n")
		if d, ok := r.line(line); ok {
			if goHeading().MatchString(above) && path.Ext(d.names[0]) == ".go" {
				d.rule = compileError
			}
			found = append(found, d)
		} else if m := otherFinding().FindStringSubmatch(line); m != nil && (m[1]+m[2] == "" || r.folder.find(m[1]+m[2]).path != "") {
			return unreadable(line)
		} else if end := (diagnostic{message: line}).withSuffixes(); end.severity != "" { // the end of a message of several lines
			if len(found) == 0 {
				return unreadable(line)
			}
			last := &found[len(found)-1]
			last.severity, last.rule = worst(last.severity, end.severity), cmp.Or(end.rule, last.rule)
		}
		above = line
	}
	for _, d := range found {
		if err := r.add(d); err != nil {
			return err
		}
	}
	if len(r.findings) > 0 {
		return nil
	}
	for line := range strings.Lines(text) {
		m := nameAndNumber().FindStringSubmatch(line)
		if _, read := r.line(line); !read && (otherFormat().MatchString(line) || m != nil && r.folder.find(m[1]).path != "") {
			return unreadable(line)
		}
	}
	return nil
}

func unreadable(line string) error {
	return fmt.Errorf("it printed %q, which is not FILE:LINE:COLUMN: MESSAGE", plaintext.Line(line, maxTitle))
}

// maxColons bounds the ways to split a line. Only a name or a label with a colon in it needs more than one.
const maxColons = 3

func (r *reader) line(text string) (d diagnostic, ok bool) {
	for _, at := range position().FindAllStringSubmatchIndex(text, maxColons) {
		name, message := text[:at[0]], strings.Join(strings.Fields(text[at[1]:]), " ")
		label, unlabelled, labelled := strings.Cut(name, ": ") // as in "vet: a.go" or "error: a.go"
		if !labelled {
			label = ""
		}
		d = diagnostic{names: []string{name, strings.TrimSpace(cmp.Or(unlabelled, name))}, severity: severityOf(label)}
		if strings.HasPrefix(d.names[1], "file:") {
			d.names = namesOfURI(d.names[1])
		}
		// The frames of a stack trace are indented and have no colon after the line, or say which function they are in.
		after := text[at[4]:at[5]]
		isFrame := name != strings.TrimSpace(name) && after == " " || after == ":" && strings.HasPrefix(text[at[5]:], "in ")
		if m := levelPrefix().FindStringSubmatch(message); m != nil && severityOf(m[2]) != "" {
			d.severity, d.rule, message = worst(d.severity, severityOf(m[2])), cmp.Or(m[3], m[4], m[1]), cmp.Or(m[5], message)
		}
		// A name that is not found must look like a finding's, and not like a host with its port.
		firm := len(after) > 1 || d.severity != ""
		isFile := slices.ContainsFunc(d.names, func(name string) bool {
			return fileName().MatchString(name) && (firm || after == ":") || bareName().MatchString(name) && firm ||
				spacedName().MatchString(name) && (d.severity != "" || len(after) > 1 && strings.HasSuffix(after, ":"))
		})
		if strings.Trim(message, "0123456789") == "" || isFrame || !isFile && !r.folder.find(d.names...).exists {
			continue
		}
		d.line, _ = strconv.Atoi(text[at[2]:at[3]]) // the pattern admits only short runs of digits
		if ends := strings.Split(strings.Trim(after, ": "), ":"); len(ends) > 1 {
			d.endLine, _ = strconv.Atoi(ends[1]) // one that is too large is as good as the end of the file
		}
		if d.message = message; errorStart().MatchString(message) {
			d.severity = schema.High
		}
		if strings.TrimSuffix(label, ".exe") == "vet" { // go vet so labels what it could not compile
			d.rule = compileError
			return d, true
		}
		return d.withSuffixes(), true
	}
	return d, false
}

// withSuffixes takes the level and the rule off the end of the message.
func (d diagnostic) withSuffixes() diagnostic {
	if m := levelSuffix().FindStringSubmatch(d.message); m != nil {
		d.severity, d.message = worst(d.severity, severityOf(m[1])), strings.TrimSuffix(d.message, m[0])
	}
	if m := ruleSuffix().FindStringSubmatch(d.message); m != nil && m[1]+m[2]+m[3] != "" {
		d.severity, d.rule, d.message = worst(d.severity, severityOf(m[2])), cmp.Or(m[1], m[3], d.rule), strings.TrimSuffix(d.message, m[0])
	}
	return d
}

// worst decides between two levels that one finding gives, since nothing says which is the linter's and which the message's.
func worst(a, b schema.Severity) schema.Severity {
	if a == "" || b != "" && b.Rank() > a.Rank() {
		return b
	}
	return a
}
