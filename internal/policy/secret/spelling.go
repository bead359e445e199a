package secret

import (
	"slices"
	"strings"
)

// OtherSpellings returns a text with one of its first few placeholders given each kind in turn. A value
// that fits several rules may have been named by any, so stored fingerprints differ in just that.
func OtherSpellings(text string) (spellings []string) {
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
