package yamlfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/prr/schema"
)

// maxSearchedChars bounds the search for a syntax error, which parses the text some twenty times.
const maxSearchedChars = 128 << 10

const neverClosed = "this quotation mark is never closed"

// syntaxProblem finds the position of a parser error and rewords it. The parser gives only text,
// and often the wrong line.
func syntaxProblem(src *source, err error) schema.Problem {
	parts := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`).FindStringSubmatch(err.Error())
	reason := parts[2]
	line, _ := strconv.Atoi(parts[1])
	pos := schema.Pos{File: src.name, Line: line}
	if len(src.chars) <= maxSearchedChars {
		pos = firstFailure(src)
	}
	if opening, ok := runawayQuote(src, pos.Line); ok && !isBadEscape(reason) {
		return schema.Problem{Pos: opening, Message: neverClosed}
	}
	if space, ok := strayNoBreakSpace(src, pos.Line); ok {
		return schema.Problem{Pos: space, Message: "this is a no-break space, as web pages have; YAML needs a plain one"}
	}
	text := string(src.line(pos.Line))
	offset, message := diagnose(text, reason)
	if offset >= 0 {
		pos.Column = utf8.RuneCountInString(text[:offset]) + 1
	}
	return schema.Problem{Pos: pos, Message: message}
}

func isBadEscape(reason string) bool {
	return strings.Contains(reason, "escape") || strings.Contains(reason, "hexdecimal")
}

// firstFailure returns the end of the shortest beginning of the text that fails as the whole does.
func firstFailure(src *source) schema.Pos {
	failure := func(end int) string {
		// On the first line the parser names the place where it stopped, which moves with the cut.
		_, _, err := documents("\n" + string(src.chars[:end]))
		return fmt.Sprint(err)
	}
	whole := failure(len(src.chars))
	start := src.starts[sort.Search(len(src.starts)-1, func(i int) bool { return failure(src.starts[i+1]) == whole })]
	width := max(src.lineEnd(start)-start-1, 0)
	return src.pos(start + sort.Search(width, func(i int) bool { return failure(start+i+1) == whole }))
}

// runawayQuote finds a quotation that opens on an earlier line and is closed by accident on the one that failed.
func runawayQuote(src *source, failed int) (schema.Pos, bool) {
	opens := regexp.MustCompile(`^\s*(- +|(- +)?[\w-]+: +)("[^"]*|'[^']*)$`)
	for _, quote := range `"'` {
		if !slices.Contains(src.line(failed), quote) {
			continue
		}
		line := failed - 1
		for line > 0 && !slices.Contains(src.line(line), quote) {
			line--
		}
		if match := opens.FindStringSubmatch(string(src.line(line))); match != nil && rune(match[3][0]) == quote {
			return schema.Pos{File: src.name, Line: line, Column: slices.Index(src.line(line), quote) + 1}, true
		}
	}
	return schema.Pos{}, false
}

// strayNoBreakSpace finds one in the indentation or beside a key's colon. The parser may fail only on the next line.
func strayNoBreakSpace(src *source, failed int) (schema.Pos, bool) {
	stray := regexp.MustCompile(`^[ -]*([\w./-]+:?)?\x{a0}`)
	for line := max(failed-1, 1); line <= failed; line++ {
		if match := stray.FindString(string(src.line(line))); match != "" {
			return schema.Pos{File: src.name, Line: line, Column: utf8.RuneCountInString(match)}, true
		}
	}
	return schema.Pos{}, false
}

// diagnose names the likely cause of a failure on a line, and its byte offset, or -1 for where the parser stopped.
func diagnose(line, reason string) (offset int, message string) {
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	if tab := strings.IndexByte(line[:indent], '\t'); tab >= 0 {
		return tab, "this line is indented with a tab; YAML needs spaces"
	}
	switch {
	case strings.HasPrefix(line[indent:], "```"):
		return indent, "this is a Markdown code fence, not YAML; keep only the lines between the fences"
	case strings.HasPrefix(reason, "exceeded max depth"):
		return -1, fmt.Sprintf("values are nested more than %d deep; that is the limit", maxDepth)
	case strings.HasPrefix(reason, "unknown anchor"):
		_, name, _ := strings.Cut(strings.TrimSuffix(reason, "' referenced"), "'")
		return strings.Index(line, "*"+name), reason + `; define it earlier with "&", or quote this value if it is text`
	case strings.HasPrefix(reason, "control characters"):
		return -1, "YAML allows no control character here; remove it"
	case isBadEscape(reason):
		return -1, `inside "double quotes" a backslash starts an escape; double it, or use 'single quotes'`
	case strings.Contains(reason, "end of stream"), strings.Contains(reason, "document indicator"):
		return -1, neverClosed
	}
	if offset, message := unquotedValue(line); message != "" {
		return offset, message
	}
	switch {
	case strings.Contains(reason, "',' or '}'"):
		return strings.IndexByte(line, '{'), `a "{" is not closed, here or above, or a value in it lacks a comma or needs quotes`
	case strings.Contains(reason, "',' or ']'"):
		return strings.IndexByte(line, '['), `a "[" is not closed, here or above, or a value in it lacks a comma or needs quotes`
	case strings.Contains(reason, "expected ':'"):
		return indent, `expected "key: value" here, with a space after the colon; if this line continues a text, indent it`
	case strings.Contains(reason, "are not allowed"), strings.Contains(reason, "expected key"), strings.Contains(reason, "'-' indicator"):
		return indent, `this line does not fit those above it; check its indentation, and that they lack no ":" or closing quote`
	}
	return -1, "not valid YAML: " + reason
}

// unquotedValue looks on a line that failed for a value that needs quotes, and returns its byte offset.
func unquotedValue(line string) (offset int, message string) {
	lead := regexp.MustCompile(`^\s*(- +)*([\w./-]+:(\s+|$))?(&[\w-]+ +)?`).FindString(line)
	value := line[len(lead):]
	if value == "" || strings.TrimSpace(lead) == "" && !strings.ContainsAny(value[:1], "{[") {
		return 0, ""
	}
	if strings.ContainsAny(value[:1], "{[") && !strings.HasPrefix(value, "{{") {
		offset, message = unquotedInFlow(value)
		return len(lead) + offset, message
	}
	return len(lead), whyQuote(value)
}

func whyQuote(value string) string {
	uncommented, _, _ := strings.Cut(value, " #")
	switch {
	case value[0] == '!':
		return quoteBang
	case strings.HasPrefix(value, "{{"):
		return quoteBraces
	case strings.ContainsAny(value[:1], "\"'"):
		if regexp.MustCompile(`^("([^"\\]|\\.)*"\s*[^\s#]|'([^']|'')*'(\s+[^\s#]|[^\s#']))`).MatchString(value) {
			return "quote this value as a whole: YAML ends it at its first closing quotation mark"
		}
	case regexp.MustCompile(`^([|>][-+0-9]*|[*&][\w-]+)\s*$`).MatchString(uncommented):
	case strings.ContainsAny(value[:1], "*&@`%|>,"), strings.HasPrefix(value, "- "), strings.HasPrefix(value, "? "):
		return fmt.Sprintf("quote this value: YAML gives a leading %q a meaning of its own", value[:1])
	case strings.Contains(uncommented+" ", ": "):
		return `quote this value: YAML reads ": " inside it as the end of a key`
	}
	return ""
}

// unquotedInFlow looks inside { } or [ ], where more characters are special.
func unquotedInFlow(flow string) (offset int, message string) {
	masked := regexp.MustCompile(`"([^"\\]|\\.)*"|'[^']*'`).ReplaceAllStringFunc(flow, func(quoted string) string {
		return strings.Repeat("_", len(quoted))
	})
	masked = regexp.MustCompile(`([\]}])\s+#.*`).ReplaceAllString(masked, "$1")
	const start = `(?:[\[,]\s*|:\s+)`
	for _, trap := range []struct{ pattern, message string }{
		{start + "(!|\\{\\{|[@`%]|\\*[^\\w])", ""},
		{`:\s+([^\s{\[][^{}:]*) #\.`, quoteComment},
		{`:\s+([^\s{\[][^{}:,]*)(?:[?\[{]|:\s)`, `quote this value: inside { } or [ ], YAML gives "?", ": " and brackets a meaning of their own`},
		{`\[(?:[^:]*,)?\s*([^\s{\[,][^{}:,]*)[?\[{]`, `quote this value: inside { } or [ ], YAML gives "?", ": " and brackets a meaning of their own`},
		{`^([\[{]).*[\]}]\s*[^\s#,\]}][^\]}]*$`, "quote this value: YAML reads its leading bracket as the start of a list or a mapping"},
	} {
		if match := regexp.MustCompile(trap.pattern).FindStringSubmatchIndex(masked); match != nil {
			return match[2], cmp.Or(trap.message, whyQuote(flow[match[2]:]))
		}
	}
	return 0, ""
}
