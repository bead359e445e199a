package yamlfile

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"example.com/prr/internal/base/lazy"
)

// This file finds unquoted values that are valid YAML, but not what their writer meant.

const (
	quoteBang    = `quote this value: YAML reads a leading "!" as a tag and drops it`
	quoteBraces  = `quote this value: YAML reads a leading "{{" as a mapping, not a template`
	quoteComment = `quote this value: YAML reads " #" as the start of a comment and drops the rest`
	quoteComma   = `quote this value: inside { } or [ ], YAML ends it at the first comma`
	needsSpace   = "YAML needs a space after the colon: write %s: %s"

	// maxAfter is as much of what follows a value as it takes to judge it.
	maxAfter = 80
)

func isStandardTag(tag string) bool {
	return slices.Contains([]string{tagString, tagInt, tagFloat, tagBool, tagNull, tagMerge, "!!map", "!!seq"}, tag)
}

// misread reports the traps that spoil a value whatever its key wants.
func (b *builder) misread(y *yaml.Node, start int) bool {
	var message string
	startsAtKey := y.Kind == yaml.MappingNode && y.Style&yaml.FlowStyle == 0
	switch next := b.src.skip(start, isBlank); {
	case y.Style&yaml.TaggedStyle != 0 && !isStandardTag(y.Tag), b.src.at(start) == '!' && !startsAtKey:
		message = quoteBang
	case y.Kind == yaml.MappingNode && b.src.rest(start, 2) == "{{":
		message = quoteBraces
	case y.Tag == tagNull && y.Value == "" && b.src.at(next) == '#' && selector().MatchString(b.src.rest(next, maxAfter)):
		message, start = quoteComment, next
	default:
		return false
	}
	b.add(b.src.pos(start), "%s", message)
	return true
}

// after returns the comment or the comma that ended an unquoted scalar, with what follows it.
// An indented comment on the next line comes after a line feed.
func (b *builder) after(y *yaml.Node, start int) string {
	end := start
	for _, char := range y.Value {
		if !isSpace(char) {
			end = min(b.src.skip(end, isSpace)+1, len(b.src.chars))
		}
	}
	next := b.src.skip(end, isBlank)
	if b.src.at(next) == '#' || b.src.at(next) == ',' {
		return b.src.rest(next, maxAfter)
	}
	if below := b.src.skip(next+1, isBlank); isBreak(b.src.at(next)) && below > next+1 && b.src.at(below) == '#' {
		return "\n" + b.src.rest(below, maxAfter)
	}
	return ""
}

// splitAtComma reports whether a key with no colon is the tail of the value before it, as in {message: Stop, please}.
func (b *builder) splitAtComma(mapping, key, value *Node) bool {
	if len(mapping.Entries) == 0 || value.Kind != Null || value.Value != "" {
		return false
	}
	previous := mapping.Entries[len(mapping.Entries)-1].Value
	if previous.Kind == Null || !strings.HasPrefix(previous.after, ",") {
		return false
	}
	end := b.src.index(key.Pos.Line, key.Pos.Column+utf8.RuneCountInString(key.Value))
	if strings.Contains(b.src.rest(end, len(`"" :`)), ":") {
		return false
	}
	if joined := joinedPair().FindStringSubmatch(key.Value); joined != nil {
		b.add(key.Pos, needsSpace, joined[1], joined[2])
	} else if previous.Kind != Broken {
		b.add(previous.Pos, quoteComma)
		previous.Kind = Broken
	}
	return true
}

var (
	// selector matches #.field, which is no way to begin a comment.
	selector = lazy.Regexp(`^#\.[A-Za-z_]`)
	// joinedPair matches key:value, but no URL.
	joinedPair = lazy.Regexp(`^([\w-]+):([^/].*|)$`)
	// wordsOfAText matches a comment that may be meant as an issue's number or a Markdown heading.
	wordsOfAText = lazy.Regexp(`^(\n?#\d|##)`)
	// danglingOperator matches the end of an expression that has more to come.
	danglingOperator = lazy.Regexp(`([-+*/%^<>=!&|?:,]|(^|\s)(and|or|not|in|matches|contains|startsWith|endsWith))$`)
)

// cutExpression returns what to say if YAML took the end of an expression, or else "".
func cutExpression(n *Node) string {
	switch {
	case strings.HasPrefix(n.after, ",") && unclosed(n.Value):
		return quoteComma
	case strings.HasPrefix(n.after, "#") &&
		(unclosed(n.Value) || danglingOperator().MatchString(n.Value) || selector().MatchString(n.after)):
		return quoteComment
	}
	return ""
}

// cutText returns what to say if YAML seems to have taken the end of a text, as in "see #12", or else "".
func cutText(n *Node) string {
	comment, commented := strings.CutPrefix(n.after, "#")
	switch {
	case !commented:
		return ""
	case strings.LastIndex(n.Value, "{{") > strings.LastIndex(n.Value, "}}"):
		return quoteComment
	case comment != "" && !strings.ContainsAny(comment[:1], " \t#"):
		return quoteComment + `; if it is a comment, put a space after the "#"`
	}
	return ""
}

// warnIfCut notes a comment that is less surely the end of a text than those that cutText refuses.
func (d *decoder) warnIfCut(n *Node) {
	if wordsOfAText().MatchString(n.after) {
		d.warn(n.Pos, quoteComment+`; if it is a comment, start it with "# "`)
	}
}

// unclosed reports whether an expression ends inside a string or a bracket.
func unclosed(expression string) bool {
	var quote rune
	depth, escaped := 0, false
	for _, char := range expression {
		switch {
		case escaped:
			escaped = false
		case quote != 0:
			escaped = char == '\\' && quote != '`'
			if char == quote {
				quote = 0
			}
		case strings.ContainsRune("\"'`", char):
			quote = char
		case strings.ContainsRune("([{", char):
			depth++
		case strings.ContainsRune(")]}", char):
			depth--
		}
	}
	return quote != 0 || depth > 0
}
