package secret

import (
	"cmp"
	"slices"
	"strings"
)

// OtherSpellings returns a text with one of its first few placeholders given each kind in turn. A value
// that fits several rules may have been named by any, so stored fingerprints differ in just that.
// They may also have the long hash of a login that s hid with the short one, so no spelling is for showing.
func (s *Screen) OtherSpellings(text string) []string {
	spellings := withEachKind(text)
	if s == nil {
		return spellings
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	long := placeholderPattern().ReplaceAllStringFunc(text, func(hidden string) string { return cmp.Or(s.longForms[hidden], hidden) })
	if long != text {
		spellings = append(spellings, withEachKind(long)...)
	}
	return spellings
}

func withEachKind(text string) (spellings []string) {
	const maxVaried = 4
	if !HasPlaceholder(text) {
		return nil
	}
	kinds := []string{literalKind, urlKind, curlUserID, keyKind, possibleKeyKind}
	for _, r := range rules().rules {
		kinds = append(kinds, r.id)
	}
	for _, hidden := range slices.Compact(placeholderPattern().FindAllString(text, maxVaried)) {
		hash := hidden[strings.LastIndexByte(hidden, ':'):]
		for _, kind := range kinds {
			spellings = append(spellings, strings.ReplaceAll(text, hidden, placeholderStart+kind+hash))
		}
	}
	return spellings
}
