package tools

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/policy/secret"
)

var errNotAsShown = errors.New("the file is not stored as it is shown, so it cannot be changed; say in your answer what it needs")

// rewrite carries a change of a file's shown text over to its stored bytes. A line that the model kept
// stays as it is stored, with its secrets, its line ending and its encoding.
func rewrite(stored []byte, before, after string) ([]byte, error) {
	format := encodingOf(stored)
	decoded, err := format.NewDecoder().Bytes(stored)
	if err != nil {
		return nil, err
	}
	asRead, _ := filetext.Content{Data: stored}.Text()
	if asDecoded, _ := (filetext.Content{Data: decoded}).Text(); asDecoded != asRead {
		return nil, errNotAsShown
	}
	text, hasMark := strings.CutPrefix(string(decoded), "\uFEFF")
	lines, err := restore(text, strings.Split(before, "\n"), strings.Split(after, "\n"))
	if err != nil {
		return nil, err
	}
	if text = strings.Join(lines, "\n"); hasMark {
		text = "\uFEFF" + text
	}
	return format.NewEncoder().Bytes([]byte(text))
}

func encodingOf(stored []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(stored, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(stored, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

// restore returns the lines of after, each as text stores it if before has it too.
func restore(text string, before, after []string) ([]string, error) {
	stored := strings.Split(text, "\n")
	if len(stored) != len(before) {
		return nil, errNotAsShown
	}
	ending := ""
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		ending = "\r"
	}
	stored[len(stored)-1] += ending // the last line may not stay last
	// Lines that are shown alike may be stored differently, so those around the change go by their place.
	head, tail, shorter := 0, 0, min(len(before), len(after))
	for head < shorter && before[head] == after[head] {
		head++
	}
	for head+tail < shorter && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	storedAs := map[string][]string{}
	for i := head; i < len(before)-tail; i++ {
		storedAs[before[i]] = append(storedAs[before[i]], stored[i])
	}
	lines := slices.Clone(stored[:head])
	for _, line := range after[head : len(after)-tail] {
		if kept, found := storedAs[line]; found {
			lines, storedAs[line] = append(lines, kept[0]), kept[min(1, len(kept)-1):] // in order, and the last serves for further copies
			continue
		}
		if err := checkNewLine(line, text); err != nil {
			return nil, err
		}
		lines = append(lines, line+ending)
	}
	lines = append(lines, stored[len(stored)-tail:]...)
	if ending != "" || !strings.HasSuffix(after[len(after)-1], "\r") { // a CR that is shown is part of the line
		lines[len(lines)-1] = strings.TrimSuffix(lines[len(lines)-1], "\r")
	}
	return lines, nil
}

// checkNewLine refuses the marks that stand for what a model is not shown, unless the file really has them.
func checkNewLine(line, stored string) error {
	for _, placeholder := range secret.Placeholders(line) {
		if !strings.Contains(stored, placeholder) {
			return errors.New("a placeholder stands for a secret that is hidden from you, and cannot be written; leave its line exactly as it is, or write the line without it")
		}
	}
	if strings.Contains(line+"\n", clipMark+"\n") && !strings.Contains(stored, clipMark) {
		return errors.New("a line that was shown only in part cannot be written; leave it where it is, and change the rest with edit_file")
	}
	if strings.Contains(stored, "\x00\n\x00") {
		return errors.New("the file seems to be UTF-16 with no byte order mark, so no line can be written to it")
	}
	if strings.ContainsFunc(line, func(r rune) bool { return r >= utf8.RuneSelf }) && (!utf8.ValidString(stored) || strings.Contains(stored, "\x00")) {
		return errors.New("the file is not UTF-8 text, so a line with anything but ASCII cannot be written; leave such lines exactly as they are")
	}
	for _, mark := range []string{"\uFFFD", "␀"} {
		if strings.Contains(line, mark) && !strings.Contains(stored, mark) {
			return fmt.Errorf("%s stands for a byte that is not text, and cannot be written; leave its line exactly as it is, or write the line without it", mark)
		}
	}
	return nil
}
