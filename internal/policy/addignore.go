package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

const newIgnoreFile = "# Findings that do not count, each up to its severity. `prr ignore` adds to this file.\nversion: 1\n"

// AddIgnore records in the repository at rootDir that f and the findings merged into it do not count,
// in place of any earlier entries for them. until is the last day, as YYYY-MM-DD, or empty.
// commit is the one that was reviewed, if any.
func AddIgnore(rootDir string, f schema.Finding, commit, reason, until string) error {
	entry := Ignore{
		Fingerprint: f.Fingerprint, Title: plaintext.Line(f.Title, maxTitle), Detail: plaintext.Line(f.Detail, maxReason), File: f.File,
		Severity: f.Severity, Reason: strings.TrimSpace(plaintext.Printable(reason)), Until: until,
	}.withPlace(f, commit)
	switch {
	case entry.Reason == "":
		return errors.New("give a reason for ignoring the finding")
	case entry.Fingerprint == "":
		return errors.New("the finding has no fingerprint to know it by")
	}
	if err := checkUntil(until); err != nil {
		return err
	}
	entries := []Ignore{entry}
	for _, w := range f.Duplicates {
		member := Ignore{
			Fingerprint: w.Fingerprint, Title: plaintext.Line(w.Title, maxTitle), Detail: plaintext.Line(w.Detail, maxReason), File: w.File,
			Severity: entry.Severity, Reason: entry.Reason, Until: until, Line: w.Line,
		}
		// A group has the code of only one place.
		if w.File == f.File && f.Line <= w.Line && w.Line <= f.EndLine {
			member = member.withPlace(f, commit)
		}
		if w.Fingerprint != "" && !slices.ContainsFunc(entries, member.replaces) {
			entries = append(entries, member)
		}
	}
	root, err := os.OpenRoot(rootDir)
	if err != nil {
		return err
	}
	defer root.Close()
	state, err := disk.StateDir()
	if err != nil {
		return err
	}
	return disk.WithLock(filepath.Join(state, "ignore.lock"), func() error { return writeIgnore(root, entries) })
}

func writeIgnore(root *os.Root, entries []Ignore) error {
	for _, name := range []string{path.Dir(IgnoreFile), IgnoreFile} {
		if info, err := root.Lstat(name); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a symbolic link, and prr does not write through one; put the real thing in its place", name)
		}
	}
	text, err := readYAML(root.FS(), IgnoreFile)
	for _, entry := range entries {
		if err == nil {
			text, err = withIgnore(text, entry)
		}
	}
	if problems, ok := errors.AsType[schema.Problems](err); ok {
		return problems
	}
	if err == nil {
		err = replaceFile(root, IgnoreFile, text)
	}
	if err != nil {
		return fmt.Errorf("%s is unchanged: %w", IgnoreFile, err)
	}
	return nil
}

// withIgnore returns the text of an ignore file with entry in it.
func withIgnore(text string, entry Ignore) (string, error) {
	if strings.TrimSpace(text) == "" {
		text = newIgnoreFile
	}
	ignores, problems := parseIgnores(text)
	if err := problems.Err(); err != nil {
		return "", err
	}
	want, found := slices.Clone(ignores), false
	// From the end, so that the entries before an edit keep their index and their meaning.
	for i, old := range slices.Backward(ignores) {
		if !entry.replaces(old) {
			continue
		}
		want[i], found = entry, true
		var err error
		if text, err = replaceEntry(text, i, entry); err != nil {
			return "", err
		}
	}
	if !found {
		data, err := yamlfile.AppendItem([]byte(text), ignoresKey, entry)
		if err != nil {
			return "", err
		}
		text, want = string(data), append(want, entry)
	}
	if len(text) > yamlfile.MaxBytes {
		return "", yamlfile.ErrTooLarge
	}
	if !holds(text, want) {
		return "", errLayout
	}
	return text, nil
}

var errLayout = errors.New(`prr cannot edit the entry as it is laid out; start each entry with "- " on a line of its own, or edit it yourself`)

func holds(text string, want []Ignore) bool {
	got, problems := parseIgnores(text)
	return problems.Err() == nil && slices.Equal(got, want)
}

// replaceEntry writes entry over the lines of the one at index. Their comments go above it.
func replaceEntry(text string, index int, entry Ignore) (string, error) {
	lines := strings.Split(text, "\n")
	from, to := entryLines(text, lines, index)
	if from >= to {
		return "", errLayout
	}
	encoded, err := yamlfile.Encode([]Ignore{entry})
	if err != nil {
		return "", err
	}
	indent := lines[from][:len(lines[from])-len(strings.TrimLeft(lines[from], " "))]
	var written []string
	for _, line := range append(comments(lines[from:to]), strings.Split(strings.TrimRight(string(encoded), "\n"), "\n")...) {
		written = append(written, strings.TrimRight(indent+line, " "))
	}
	return strings.Join(slices.Replace(lines, from, to, written...), "\n"), nil
}

// entryLines returns the lines of an entry, from its dash, without the comments that follow it.
func entryLines(text string, lines []string, index int) (from, to int) {
	root, _ := yamlfile.Parse(IgnoreFile, text)
	list := root.Get(ignoresKey)
	if !list.Is(yamlfile.List) || index >= len(list.Items) {
		return 0, 0
	}
	dashLine := func(item *yamlfile.Node) int {
		line := min(item.Pos.Line, len(lines)) - 1
		for line > 0 && !strings.HasPrefix(strings.TrimSpace(lines[line]), "-") {
			line--
		}
		return max(line, 0)
	}
	from, to = dashLine(list.Items[index]), len(lines)
	if index+1 < len(list.Items) {
		to = dashLine(list.Items[index+1])
	}
	for _, key := range root.Entries {
		if line := key.Key.Pos.Line - 1; line > from {
			to = min(to, line)
		}
	}
	for to > from && (strings.TrimSpace(lines[to-1]) == "" || strings.HasPrefix(strings.TrimSpace(lines[to-1]), "#")) {
		to--
	}
	return from, to
}

// comments returns the comments in the lines of one entry. A "#" starts one if the entry means the same without the rest of the line.
func comments(lines []string) []string {
	const maxTries = 200
	parse := func(lines []string) ([]Ignore, bool) {
		ignores, problems := parseIgnores(ignoresKey + ":\n" + strings.Join(lines, "\n") + "\n")
		return ignores, problems.Err() == nil
	}
	want, _ := parse(lines)
	var found []string
	tries := 0
	for n, line := range lines {
		for at := 0; at < len(line) && tries < maxTries; at++ {
			if line[at] != '#' {
				continue
			}
			tries++
			if got, ok := parse(slices.Concat(lines[:n], []string{line[:at]}, lines[n+1:])); ok && slices.Equal(got, want) {
				found = append(found, line[at:])
				break
			}
		}
	}
	return found
}

// replaceFile is all or nothing. It keeps the file's mode and its CRLF, so that git shows only the new lines.
func replaceFile(root *os.Root, name, text string) error {
	if old, err := root.ReadFile(name); err == nil && strings.Contains(string(old), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return disk.Replace(root, name, []byte(text))
}
