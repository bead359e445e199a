// Package secret replaces the secrets in a text with placeholders such as
// [secret:github-pat:1a2b3c4d].
//
// It uses the rules that gitleaks publishes, but not its detector: nothing in
// the text, the repository or the environment can switch a rule off, and
// nothing is logged or sent.
package secret

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/lazy"
)

const (
	// maxPasses bounds how often a text is searched again because hiding one secret
	// brought another within a rule's reach.
	maxPasses = 8
	// minKey is the length from which a literal key is hidden even if it is a word.
	// Local servers take dummy keys such as "x" and "ollama".
	minKey = 8
	// minUnguessable is the length below which a value could be found from its hash by trial.
	minUnguessable = 16
	literalKind    = "provider-key"
)

// Screen hides secrets and remembers those that it has seen. A nil Screen hides nothing.
// It is safe for concurrent use.
type Screen struct {
	mu sync.RWMutex
	// known are hidden wherever they occur, and words only where they stand as a value.
	known, words literals
	// keys are those of known that were given, not found.
	keys        []string
	sparesWords bool
	// counted holds each secret that has an entry in found.
	counted map[string]bool
	found   []string
	// longForms gives, for a placeholder with the short hash, the one that the value has by its whole length.
	longForms map[string]string
}

// New returns a Screen that hides the given keys too.
func New(keys []string) *Screen {
	s := &Screen{counted: map[string]bool{}, longForms: map[string]string{}}
	for _, key := range keys {
		s.AddKey(key)
	}
	return s
}

// AddKey hides one more key from now on.
func (s *Screen) AddKey(key string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for line := range strings.SplitSeq(key, "\n") {
		line = strings.TrimSpace(line)
		if len(line) >= minKey || distinctive(line) {
			s.known.add(line, literalKind)
			s.keys = append(s.keys, line)
		}
	}
}

// Text returns text with its secrets hidden, those behind JSON's escapes too.
// Every line, and its prefix in a diff, stays in place.
func (s *Screen) Text(text string) string {
	if s == nil {
		return text
	}
	for range maxPasses {
		hidden := s.hide(text, detect(text))
		if hidden == text || cleanAroundPlaceholders(hidden) {
			return hidden
		}
		text = hidden
	}
	return text
}

// cleanAroundPlaceholders reports whether the text around each placeholder is clean, which spares a second search of the rest.
func cleanAroundPlaceholders(text string) bool {
	const margin = 2 * commandReach
	places := placeholderPattern().FindAllStringIndex(text, -1)
	for i := 0; i < len(places); {
		from, to := places[i][0]-margin, places[i][1]+margin
		for i++; i < len(places) && places[i][0]-margin <= to; i++ {
			to = places[i][1] + margin
		}
		if around := text[max(0, from):min(len(text), to)]; len(disjoint(around, detect(around))) > 0 {
			return false
		}
	}
	return true
}

// Found returns the kind of each distinct secret that has been hidden so far, sorted.
func (s *Screen) Found() []string {
	if s == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Sorted(slices.Values(s.found))
}

// detect returns the secrets that text shows by their form, in order. They may overlap.
func detect(text string) []span {
	byRule := func(text string) []span {
		return slices.Concat(urlPasswords(text), curlLogins(text), ruleMatches(text))
	}
	find := func(text string) []span { return append(privateKeys(text), onEachSide(text, byRule)...) }
	spans := alsoAsPrinted(text, func(text string) []span {
		return slices.Concat(privateKeys(text), inEscapes(text, maxEscaping, find), onEachSide(text, byRule))
	})
	slices.SortStableFunc(spans, byPlace)
	taken := placeholderPlaces(text)
	return slices.DeleteFunc(spans, func(sp span) bool {
		next := endingAfter(taken, sp.start)
		return len(next) > 0 && next[0][0] < sp.start
	})
}

// findKnown returns the places of the values that are already known. The caller holds the lock.
func (s *Screen) findKnown(text string) []span {
	if len(s.known.kinds)+len(s.words.kinds) == 0 {
		return nil
	}
	find := func(text string) []span {
		values := slices.DeleteFunc(s.words.find(text), func(sp span) bool { return !standsAsValue(text, sp) })
		return append(s.known.find(text), values...)
	}
	return alsoAsPrinted(text, func(text string) []span { return append(find(text), inEscapes(text, maxEscaping, find)...) })
}

// hide replaces the detected secrets, and every value that is already known.
func (s *Screen) hide(text string, detected []span) string {
	s.learn(text, detected)
	s.mu.RLock()
	// What a line shows names the kind, so that its fingerprint does not depend on what was seen before.
	spans := disjoint(text, slices.Concat(detected, s.findKnown(text)))
	s.mu.RUnlock()
	if len(spans) == 0 {
		return text
	}
	s.count(text, spans)
	var out strings.Builder
	out.Grow(len(text))
	from := 0
	for _, sp := range spans {
		out.WriteString(text[from:sp.start])
		out.WriteString(placeholder(sp.kind, sp.value(text)))
		from = sp.end
	}
	out.WriteString(text[from:])
	return out.String()
}

func (s *Screen) count(text string, spans []span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sp := range spans {
		if sp.follows {
			s.counted[strings.Clone(sp.value(text))] = true
		}
	}
	for _, sp := range spans {
		value := sp.value(text)
		if len(value) >= minUnguessable && isGuessable(sp.kind, value) {
			s.longForms[placeholder(sp.kind, value)] = hashed(sp.kind, value, false)
		}
		if !s.counted[value] {
			s.counted[strings.Clone(value)] = true
			s.found = append(s.found, sp.kind)
		}
	}
}

// placeholder is the same on every machine, since fingerprints and cache keys are made from it.
func placeholder(kind, value string) string { return hashed(kind, value, isGuessable(kind, value)) }

func isGuessable(kind, value string) bool { return len(unknownPart(kind, value)) < minUnguessable }

func hashed(kind, value string, short bool) string {
	sum := sha256.Sum256([]byte("prr secret\x00" + value))
	if short {
		// Ten bits tell a few passwords apart, and cannot confirm a guess.
		sum = sha256.Sum256([]byte{sum[0], sum[1] & 3})
	}
	return fmt.Sprintf("%s%s:%x]", placeholderStart, kind, sum[:4])
}

const placeholderStart = "[secret:"

var placeholderPattern = lazy.Regexp(regexp.QuoteMeta(placeholderStart) + `[a-z0-9-]{1,60}:[0-9a-f]{8}\]`)

// HasPlaceholder reports whether a secret was hidden in text.
func HasPlaceholder(text string) bool {
	return strings.Contains(text, placeholderStart) && placeholderPattern().MatchString(text)
}

// Placeholders returns the placeholders in a text.
func Placeholders(text string) []string { return placeholderPattern().FindAllString(text, -1) }
