package secret

import (
	"slices"
	"strings"
	"unicode"
)

// learn makes the secrets of a text known, so that their copies are hidden too. Whatever is learned is hidden
// everywhere, with no exception by place: one would let a secret through.
func (s *Screen) learn(text string, spans []span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sp := range spans {
		value := sp.value(text)
		// No line of a key is a word, but a word beside a key can be taken for a line.
		sparesWords := s.sparesWords || sp.kind == keyKind || sp.kind == possibleKeyKind
		for _, spelling := range append(passwordsIn(sp.kind, value), value) {
			if sparesWords && !meaningless(spelling) {
				continue
			}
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

// SpareWords makes s hide a value that may be a word, a name or syntax only where it finds one as a secret.
// A branch can make up such a password, to erase that word from its code or from the reviewers' instructions.
// Call it before s sees any text.
func (s *Screen) SpareWords() { s.sparesWords = true }

// Learned returns how many values s hides wherever they occur. When it grows, an earlier text may hold more to hide.
func (s *Screen) Learned() int {
	if s == nil {
		return 0
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.known.kinds)
}
