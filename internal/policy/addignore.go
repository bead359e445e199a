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
	"time"
	"unicode/utf8"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

const newIgnoreFile = "# Findings that do not count, each up to its severity. `prr ignore` adds to this file.\nversion: 1\n"

// AddIgnore records in the repository at rootDir that f, a finding of result, and the findings merged into it
// do not count, in place of any earlier entries for them. until is the last day, as YYYY-MM-DD, or empty.
// commit is the one that was reviewed, if any.
func AddIgnore(rootDir string, result *schema.Result, f schema.Finding, commit, reason, until string) (warnings []string, err error) {
	decision := Ignore{Severity: f.Severity, Reason: strings.TrimSpace(plaintext.Printable(reason)), Until: until}
	switch err := checkUntil(until); {
	case decision.Reason == "":
		return nil, errors.New("give a reason for ignoring the finding")
	case f.Fingerprint == "":
		return nil, errors.New("the finding has no fingerprint to know it by")
	case err != nil:
		return nil, err
	case decision.expired(time.Now()):
		return nil, fmt.Errorf("%s has passed, so the entry would never apply; give a later day", until)
	}
	entries, earlier, warnings := entriesFor(decision, f, result, commit)
	root, err := os.OpenRoot(rootDir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	state, err := disk.StateDir()
	if err != nil {
		return nil, err
	}
	err = disk.WithLock(filepath.Join(state, "ignore.lock"), func() error {
		text, err := writeIgnores(root, entries, earlier)
		warnings = append(warnings, lookalikes(text, entries)...)
		return err
	})
	return warnings, err
}

// lookalikes warns of other entries that may be about the same findings. A review follows only those in force for it.
func lookalikes(text string, entries []Ignore) (warnings []string) {
	ignores, _ := parseIgnores(text)
	for _, other := range ignores {
		if !slices.Contains(entries, other) && slices.ContainsFunc(entries, other.resembles) {
			warnings = append(warnings, fmt.Sprintf("%s also has %s at line %d of %s; if it is the same finding, remove that entry",
				IgnoreFile, other.label(), other.Line, plaintext.Line(other.File, maxTitle)))
		}
	}
	return warnings
}

// writeIgnores returns the file's new text.
func writeIgnores(root *os.Root, entries []Ignore, earlier []string) (string, error) {
	for _, name := range []string{path.Dir(IgnoreFile), IgnoreFile} {
		if info, err := root.Lstat(name); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return "", fmt.Errorf("%s is a symbolic link, and prr does not write through one; put the real thing in its place", name)
		}
	}
	text, err := readYAML(root.FS(), IgnoreFile)
	if err == nil {
		text, err = withIgnores(text, entries, earlier)
	}
	if problems, ok := errors.AsType[schema.Problems](err); ok {
		return "", problems
	}
	if err == nil {
		err = replaceFile(root, IgnoreFile, text)
	}
	if err != nil {
		return "", fmt.Errorf("%s is unchanged: %w", IgnoreFile, err)
	}
	return text, nil
}

// outdated returns the indexes of the ignores that entries take the place of.
func outdated(ignores, entries []Ignore, earlier []string) (indexes []int) {
	for n, old := range ignores {
		// No review follows an entry that has run out, but if it has no twin, there is little doubt.
		renewedBy := func(alike func(Ignore) bool) bool {
			isTwin := func(other Ignore) bool { return other.Line != old.Line && alike(other) }
			return slices.ContainsFunc(entries, alike) && !slices.ContainsFunc(ignores, isTwin)
		}
		renewed := old.expired(time.Now()) && (renewedBy(old.resembles) || renewedBy(old.sharesQuote))
		if renewed || slices.Contains(earlier, old.Key()) || slices.ContainsFunc(entries, func(e Ignore) bool { return e.replaces(old) }) {
			indexes = append(indexes, n)
		}
	}
	return indexes
}

// withIgnores returns the text of an ignore file with entries in it, and without those that they outdate.
func withIgnores(text string, entries []Ignore, earlier []string) (string, error) {
	if strings.TrimSpace(text) == "" {
		text = newIgnoreFile
	}
	text = strings.TrimSuffix(text, "\n") + "\n"
	want, problems := parseIgnores(text)
	err := problems.Err()
	if err != nil {
		return "", err
	}
	indexes := outdated(want, entries, earlier)
	// From the end, so that the entries before an edit keep their index and their meaning.
	for n, index := range slices.Backward(indexes) {
		with := entries[min(n, len(entries)):min(n+1, len(entries))]
		if text, err = replaceEntry(text, index, with); err != nil {
			return "", err
		}
		want = slices.Replace(want, index, index+1, with...)
	}
	for _, entry := range entries[min(len(indexes), len(entries)):] {
		want = append(want, entry)
		if text, err = appendEntry(text, want); err != nil {
			return "", err
		}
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

// replaceEntry writes entries, if any, over the lines of the one at index. Their comments go above it.
func replaceEntry(text string, index int, entries []Ignore) (string, error) {
	lines := strings.Split(text, "\n")
	from, to := entryLines(text, lines, index)
	if from >= to {
		return "", errLayout
	}
	return overwrite(lines, from, to, indentOf(lines[from]), comments(lines, from, to), entries)
}

// appendEntry adds the last of want below the others. Only a file with no entry that starts with a dash is laid out anew.
func appendEntry(text string, want []Ignore) (string, error) {
	lines, last := strings.Split(text, "\n"), len(want)-1
	if from, to := entryLines(text, lines, last-1); from < to {
		if added, err := overwrite(lines, to, to, indentOf(lines[from]), nil, want[last:]); err == nil && holds(added, want) {
			return added, nil
		}
	}
	data, err := yamlfile.AppendItem([]byte(text), ignoresKey, want[last])
	return string(data), err
}

// overwrite returns the text with the lines above, and then entries, in place of lines[from:to].
func overwrite(lines []string, from, to, indent int, above []string, entries []Ignore) (string, error) {
	written := above
	if len(entries) > 0 {
		encoded, err := yamlfile.Encode(entries)
		if err != nil {
			return "", err
		}
		written = append(written, strings.Split(strings.TrimRight(string(encoded), "\n"), "\n")...)
	}
	for n, line := range written {
		written[n] = strings.TrimRight(strings.Repeat(" ", indent)+line, " ")
	}
	return strings.Join(slices.Replace(lines, from, to, written...), "\n"), nil
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// entryLines returns the lines of an entry, from its dash, without the comments that follow it at no deeper an indent.
func entryLines(text string, lines []string, index int) (from, to int) {
	root, _ := yamlfile.Parse(IgnoreFile, text)
	list := root.Get(ignoresKey)
	if !list.Is(yamlfile.List) || index < 0 || index >= len(list.Items) {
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
	for to > from && (strings.TrimSpace(lines[to-1]) == "" || strings.HasPrefix(strings.TrimSpace(lines[to-1]), "#") && indentOf(lines[to-1]) <= indentOf(lines[from])) {
		to--
	}
	return from, to
}

// comments returns the comments in some lines of a file. A "#" starts one if the file means the same without the rest of the line.
func comments(lines []string, from, to int) []string {
	const maxTries = 200
	want, _ := parseIgnores(strings.Join(lines, "\n"))
	var found []string
	tries := 0
	for n := from; n < to; n++ {
		line := lines[n]
		for at := 0; at < len(line) && tries < maxTries; at++ {
			if line[at] != '#' {
				continue
			}
			tries++
			if holds(strings.Join(slices.Concat(lines[:n], []string{line[:at]}, lines[n+1:]), "\n"), want) {
				found = append(found, line[at:])
				break
			}
		}
	}
	return found
}

// replaceFile is all or nothing. It keeps the file's mode and its CRLF, so that git shows only the new lines.
func replaceFile(root *os.Root, name, text string) error {
	old, _ := root.ReadFile(name) // there may be none yet
	if !utf8.Valid(old) && strings.Contains(plaintext.Decode(old), "\uFFFD") {
		return errors.New("it has bytes that are not valid text, and they would be lost; save it as UTF-8")
	}
	if strings.Contains(strings.ReplaceAll(string(old), "\x00", ""), "\r\n") { // the NULs are those of UTF-16
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if len(text) > yamlfile.MaxBytes {
		return yamlfile.ErrTooLarge
	}
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return disk.Replace(root, name, []byte(text))
}
