package field

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// sample returns a short text that matches a pattern, of at least so many characters if the pattern
// has a part that can repeat. Word boundaries, and anchors inside the pattern, can still defeat it.
func sample(pattern string, characters int) string {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	shortest := (&sampler{}).text(parsed)
	return (&sampler{missing: characters - utf8.RuneCountInString(shortest)}).text(parsed)
}

type sampler struct {
	// missing is how many characters repeats should still add.
	missing int
}

func (s *sampler) text(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass:
		return visibleIn(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return filler
	case syntax.OpCapture, syntax.OpAlternate:
		return s.text(re.Sub[0])
	case syntax.OpConcat:
		var text strings.Builder
		for _, sub := range re.Sub {
			text.WriteString(s.text(sub))
		}
		return text.String()
	case syntax.OpStar:
		return s.repeat(re.Sub[0], 0, -1)
	case syntax.OpPlus:
		return s.repeat(re.Sub[0], 1, -1)
	case syntax.OpRepeat:
		return s.repeat(re.Sub[0], re.Min, re.Max)
	default:
		return ""
	}
}

// repeat takes a negative most as no limit.
func (s *sampler) repeat(re *syntax.Regexp, least, most int) string {
	unit, times := (&sampler{}).text(re), least
	for size := utf8.RuneCountInString(unit); size > 0 && s.missing > 0 && times != most; times++ {
		s.missing -= size
	}
	return strings.Repeat(unit, times)
}

// visibleIn picks a character from a class, which is pairs of bounds. It avoids white space, which a reply may lose.
func visibleIn(class []rune) string {
	for i := 0; i < len(class); i += 2 {
		if class[i+1] > ' ' || i+2 == len(class) {
			return string(min(max(class[i], ' '+1), class[i+1]))
		}
	}
	return ""
}
