package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// maxCodeChars cuts a line of minified code or data.
const maxCodeChars = 400

// excerpt is the finding's code or, if that was not found or is too long to show, what it quotes, with no line numbers.
func excerpt(f schema.Finding) []schema.CodeLine {
	code := f.Code
	cut := slices.ContainsFunc(code, func(line schema.CodeLine) bool { return line.Cited && len([]rune(line.Text)) > maxCodeChars })
	if quote := strings.Trim(f.Quote, "\r\n"); (len(code) == 0 || cut) && strings.TrimSpace(quote) != "" {
		code = each(strings.Split(quote, "\n"), func(text string) schema.CodeLine { return schema.CodeLine{Text: text} })
	}
	margin := sharedIndent(code)
	return each(code, func(line schema.CodeLine) schema.CodeLine {
		line.Text = strings.ReplaceAll(plaintext.Printable(strings.TrimPrefix(line.Text, margin)), "\n", " ")
		if runes := []rune(line.Text); len(runes) > maxCodeChars {
			line.Text = string(runes[:maxCodeChars]) + "…"
		}
		return line
	})
}

// gutter is a line's mark and number, as wide as that of the last line. It is empty for a quotation.
func gutter(code []schema.CodeLine, line schema.CodeLine) string {
	last, mark := code[len(code)-1].Number, " "
	if last == 0 {
		return ""
	}
	if line.Cited {
		mark = ">"
	}
	return fmt.Sprintf("%s %*d", mark, len(strconv.Itoa(last)), line.Number)
}

// sharedIndent is the white space that starts every line that is not blank.
func sharedIndent(code []schema.CodeLine) string {
	var shared string
	seen := false
	for _, line := range code {
		text := strings.TrimLeft(line.Text, " \t")
		if text == "" {
			continue
		}
		if !seen {
			shared, seen = strings.TrimSuffix(line.Text, text), true
		}
		for !strings.HasPrefix(line.Text, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	return shared
}
