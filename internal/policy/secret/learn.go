package secret

import (
	"slices"
	"strings"
	"unicode"
)

// learn makes the secrets of a text known, so that their copies are hidden too.
func (s *Screen) learn(text string, spans []span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isDetected := map[string]bool{}
	for _, sp := range spans {
		isDetected[sp.value(text)] = true
	}
	for _, sp := range spans {
		value := sp.value(text)
		for _, spelling := range append(passwordsIn(sp.kind, value), value) {
			if sp.onlyHere || !distinctive(spelling) || isPlainUser(sp.user, spelling) ||
				strings.Contains(spelling, placeholderStart) || readsAsSyntax(sp.kind, spelling) {
				continue
			}
			// No line of a key is a word, but a word beside a key can be taken for a line.
			switch isKey := sp.kind == keyKind || sp.kind == possibleKeyKind; {
			case !isKey && !s.sparesWords, meaningless(spelling):
				s.known.add(spelling, sp.kind)
			case isKey:
				continue
			default:
				s.words.add(spelling, sp.kind)
			}
			if !isDetected[spelling] { // another spelling is no further secret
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
	return len(value) > longestWord || !isWord && strings.Trim(value, digits) != "" || meaningless(value)
}

// readsAsSyntax reports whether a value is a sentence or a row of signs. A login can hold any text, so it may also be
// a piece of code or a path: words and numbers among brackets, quotes or separators.
func readsAsSyntax(kind, value string) bool {
	runs := runsOf(value)
	if len(runs) == 0 || strings.ContainsFunc(value, unicode.IsSpace) {
		return true
	}
	isRandom := func(run string) bool { return !wordsPattern().MatchString(run) && strings.Trim(run, digits) != "" }
	// A few acronyms add up to a jumble too, but are spread more thinly than a password's scraps.
	const lettersPerJumble = 4
	isJumble := slices.ContainsFunc(runs, meaningless) || meaningless(value) && jumblesIn(value)*lettersPerJumble >= len(strings.Join(runs, ""))
	return (kind == urlKind || kind == curlUserID) && strings.ContainsAny(value, "()[]{}<>\"'`,/\\|") &&
		!slices.ContainsFunc(runs, isRandom) && !isJumble
}

// SpareWords makes s hide the copies of a value that may be a word or a name only where they stand as a value.
// A branch can make up such a password, to erase that word from its code or from the reviewers' instructions.
// Call it before s sees any text.
func (s *Screen) SpareWords() { s.sparesWords = true }

// standsAsValue reports whether a span is all of a quoted string, or all that follows "NAME=" or "name: ".
func standsAsValue(text string, sp span) bool {
	before, after := text[:sp.start], text[sp.end:]
	for _, quote := range []string{`"`, `'`} {
		if strings.HasSuffix(before, quote) && strings.HasPrefix(after, quote) {
			return true
		}
	}
	if name, isAssigned := strings.CutSuffix(before, "="); isAssigned && strings.TrimRight(name, "=!<>") == name { // not a comparison
		next := strings.TrimPrefix(after, ".")
		return next == "" || !strings.Contains(letters+digits+"_-([", next[:1]) // or it goes on, as a name or a call
	}
	return strings.HasSuffix(before, ": ") && (after == "" || after[0] == '\r' || after[0] == '\n')
}

// Learned returns how many values s hides copies of. When it grows, an earlier text may hold more to hide.
func (s *Screen) Learned() int {
	if s == nil {
		return 0
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.known.kinds) + len(s.words.kinds)
}
