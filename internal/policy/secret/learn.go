package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// learn makes the secrets of a text known, so that their copies are hidden too. Whatever is learned is hidden
// everywhere, with no exception by place: one would let a secret through.
func (s *Screen) learn(text string, spans []span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sp := range spans {
		value := sp.value(text)
		for _, spelling := range append(passwordsIn(sp.kind, value), value) {
			if sp.onlyHere || !distinctive(spelling) || strings.Contains(spelling, placeholderStart) || readsAsSyntax(sp.kind, spelling) {
				continue
			}
			s.known.add(spelling, sp.kind)
			if spelling != value {
				s.counted[strings.Clone(spelling)] = true
			}
		}
	}
}

// distinctive reports whether value can be hidden everywhere. A password such as "postgres" or
// "123456" is hidden only where it is used as one, or it would take ordinary code with it.
func distinctive(value string) bool {
	const longestWord = 15
	if len(value) < headLength {
		return false
	}
	isWord := strings.Trim(value, letters) == "" && (value[1:] == strings.ToLower(value[1:]) || value == strings.ToUpper(value))
	return len(value) > longestWord || !isWord && strings.Trim(value, digits) != ""
}

// readsAsSyntax reports whether a value is a sentence or a row of signs. A login can hold any text, so it may also be
// a piece of code or a path: words and numbers among brackets, quotes or separators.
func readsAsSyntax(kind, value string) bool {
	runs := runsOf(value)
	if len(runs) == 0 || strings.ContainsFunc(value, unicode.IsSpace) {
		return true
	}
	isRandom := func(run string) bool { return !wordsPattern().MatchString(run) && strings.Trim(run, digits) != "" }
	return (kind == urlKind || kind == curlUserID) && strings.ContainsAny(value, "()[]{}<>\"'`,/\\|") && !slices.ContainsFunc(runs, isRandom)
}

// restOfCall matches from within a function's name to the bracket after it.
var restOfCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\A[\w.]{0,50}\(`) })

// HidesCall reports whether s has learned a name that text calls as a function, and would hide it there.
func (s *Screen) HidesCall(text string) bool {
	if s == nil {
		return false
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.ContainsFunc(s.findKnown(text), func(sp span) bool {
		return sp.kind != literalKind && restOfCall().MatchString(text[sp.end:]) && isNames(sp.value(text))
	})
}
