package lang

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"example.com/prr/internal/base/lazy"
)

// maxExprBytes keeps the parser's recursion shallow.
const maxExprBytes = 64 << 10

// parse reads the source, or the source wrapped as a predicate.
func (c *exprChecker) parse(text string) (ast.Node, bool) {
	switch {
	case strings.TrimSpace(c.source) == "":
		c.fail(span{}, "the expression is empty")
	case len(c.source) > maxExprBytes:
		c.fail(span{0, 1}, "the expression is too large: it has more than %d KiB", maxExprBytes>>10)
	default:
		tree, err := parser.Parse(text)
		if err == nil {
			return tree.Node, true
		}
		failure, ok := errors.AsType[*file.Error](err)
		if !ok {
			failure = &file.Error{Message: err.Error()}
		}
		c.syntaxMistake(c.locate(failure.Location), failure.Message)
	}
	return nil, false
}

// locate turns the parser's place, in characters, into bytes of the source.
func (c *exprChecker) locate(place file.Location) span {
	offset := func(character int) int {
		character = max(0, character-c.skipped)
		if c.offsets == nil {
			return min(character, len(c.source))
		}
		return c.offsets[min(character, len(c.offsets)-1)]
	}
	return span{offset(place.From), offset(place.To)}
}

// characterOffsets returns where each character starts, and the end; nil if each is one byte.
func characterOffsets(source string) []int {
	if len(source) > maxExprBytes || utf8.RuneCountInString(source) == len(source) {
		return nil
	}
	var offsets []int
	for at := range source {
		offsets = append(offsets, at)
	}
	return append(offsets, len(source))
}

var stringLiteral = lazy.Regexp(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`]*`")

// withoutStrings blanks what is inside quotes, and keeps every offset.
func withoutStrings(source string) string {
	return stringLiteral().ReplaceAllStringFunc(source, func(quoted string) string { return strings.Repeat("0", len(quoted)) })
}

var stringOrComment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(stringLiteral().String() + `|//.*|(?s:/\*.*?\*/)`)
})

// exprCode is withoutStrings for an expression, and blanks its comments too.
func exprCode(source string) string {
	return stringOrComment().ReplaceAllStringFunc(source, func(found string) string {
		if found[0] == '/' {
			return strings.Repeat(" ", len(found))
		}
		return withoutStrings(found)
	})
}

// syntaxMistake rewords the parser's error, with hints for syntax borrowed from other languages.
func (c *exprChecker) syntaxMistake(at span, message string) {
	code := exprCode(c.source)
	token := c.source[at.start:max(at.start, at.end)]
	end := len(strings.TrimRight(c.source, " \t\r\n"))
	if braces := strings.Index(code, "{{"); braces >= 0 {
		start := len(strings.TrimSuffix(code[:braces], "$"))
		c.fail(span{start, braces + 2}, "this is an expression, not a template: leave out %s }}, and write names without a leading dot, as in inputs.rounds > 1", code[start:braces+2])
		return
	}
	if quote := strings.IndexAny(code, "\"'`"); quote >= 0 {
		c.fail(span{quote, end}, "this string is never closed")
		return
	}
	if stray := strayBracket(code); stray >= 0 && stray <= at.start {
		c.fail(span{stray, stray + 1}, "this ) closes nothing")
		return
	}
	if word := kebabWord(code, at.start); token != "=" && word.start > 0 && code[word.start-1] == '.' && strings.Contains(c.quote(word), "-") {
		c.kebabMistake(word)
		return
	}
	pipe := pipeToValue().FindStringSubmatchIndex(code)
	switch open := unclosedBracket(code); {
	case token == "=" && strings.HasPrefix(code[at.end:], ">"):
		c.fail(span{at.start, at.end + 1}, "a predicate has no arrow: a leading dot means the current item, as in %s; to compare, write >=", predicateExample)
	case strings.ContainsAny(token, "“”‘’"):
		c.fail(at, "this is a curly quote; write a straight one")
	case token == "=":
		c.fail(at, "write ==, !=, <=, >= or matches to compare; = only follows let")
	case slices.Contains([]string{"contains", "matches", "startsWith", "endsWith"}, token):
		c.fail(at, `%s is an operator; write TEXT %[1]s "..."`, token)
	case token == "&" && strings.HasSuffix(code[:end], "&&") && at.end >= end:
		c.fail(span{end - 2, end}, "the expression ends too soon")
	case token == "&" || token == "AND" || token == "OR" || token == "NOT":
		c.fail(at, "unexpected %s; the logical operators are &&, || and !, or and, or and not", token)
	case token == "." && startsName(code[at.end:]):
		c.leadingDot(at, c.quote(pathAt(code, at.end)))
	case token == "#":
		c.fail(at, "# means the current item only inside a predicate, as in any(subject.files, # endsWith \".go\")")
	case pipe != nil:
		c.fail(span{pipe[2], pipe[3]}, "| passes a value to a function, as in findings | len(); write || for or")
	case open >= 0 && (at.end >= end || c.skipped > 0 && token == ""):
		c.fail(span{open, open + 1}, "this %c is never closed", code[open])
	case token == "" || strings.HasSuffix(message, "EOF"):
		_, size := utf8.DecodeLastRuneInString(c.source[:end])
		c.fail(span{end - size, end}, "the expression ends too soon")
	case strings.HasPrefix(message, "unexpected token"):
		c.fail(at, "unexpected %s", c.quote(at))
	default:
		c.fail(at, "%s", strings.TrimPrefix(message, "compilation failed: "))
	}
}

// pipeToValue matches a lone | that no call follows.
var pipeToValue = lazy.Regexp(`[^|](\|)\s*\w+\s*(?:$|[^\w\s(])`)

const predicateExample = "any(findings, .rank >= high)"

func (c *exprChecker) leadingDot(dot span, path string) {
	name, _, _ := strings.Cut(path, ".")
	if _, known := c.scope.Member(name); known {
		c.fail(dot, "an expression has no leading dot: write %s", path)
		return
	}
	c.fail(dot, "a leading dot means the current item, and there is one only inside a predicate, as in %s", predicateExample)
}

// unclosedBracket returns the offset of the last bracket that is left open, or -1.
func unclosedBracket(code string) int {
	depth := 0
	for at := len(code) - 1; at >= 0; at-- {
		switch code[at] {
		case ')', ']', '}':
			depth++
		case '(', '[', '{':
			depth--
			if depth < 0 {
				return at
			}
		}
	}
	return -1
}

// strayBracket returns the offset of the first ) that closes nothing, or -1.
func strayBracket(code string) int {
	depth := 0
	for at, r := range code {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth < 0 {
			return at
		}
	}
	return -1
}

func isNameByte(b byte) bool {
	return b == '_' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9'
}

func startsName(text string) bool {
	return text != "" && isNameByte(text[0]) && (text[0] < '0' || text[0] > '9')
}

// pathAt returns the names and dots that start at an offset.
func pathAt(code string, start int) span {
	end := start
	for end < len(code) && (isNameByte(code[end]) || code[end] == '.') {
		end++
	}
	return span{start, end}
}

// kebabWord returns the names joined by hyphens around an offset, or just before a dot there.
func kebabWord(code string, at int) span {
	if at > 0 && code[at-1] == '.' {
		at--
	}
	word := span{at, at}
	for word.start > 0 && (isNameByte(code[word.start-1]) || code[word.start-1] == '-') {
		word.start--
	}
	for word.end < len(code) && (isNameByte(code[word.end]) || code[word.end] == '-') {
		word.end++
	}
	if text := code[word.start:word.end]; !startsName(text) || strings.HasSuffix(text, "-") {
		return span{at, at}
	}
	return word
}

func (c *checker) kebabMistake(word span) operand {
	written := c.quote(word)
	if c.template {
		return c.fail(word, "a name cannot hold a hyphen; names are snake_case, as in %s", snakeCase(written))
	}
	return c.fail(word, "%s is read as a subtraction; names are snake_case, as in %s", written, snakeCase(written))
}

func snakeCase(word string) string { return strings.ReplaceAll(word, "-", "_") }
