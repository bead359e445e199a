package secret

import "strings"

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits  = "0123456789"
)

// places returns where word starts in text, overlaps too.
func places(text, word string) (found []int) {
	for from := 0; ; from++ {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return found
		}
		from += i
		found = append(found, from)
	}
}

// A byteSet is a class of bytes, for the searches that must be quicker than a regular expression.
type byteSet [256]bool

func setOf(members string) *byteSet {
	var set byteSet
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

// skip returns the end of the run of at most limit members that starts at from.
func (set *byteSet) skip(text string, from, limit int) int {
	end := min(len(text), from+limit)
	for from < end && set[text[from]] {
		from++
	}
	return from
}

// skipBack returns the start of the run of at most limit members that ends at to.
func (set *byteSet) skipBack(text string, to, limit int) int {
	start := max(0, to-limit)
	for to > start && set[text[to-1]] {
		to--
	}
	return to
}
