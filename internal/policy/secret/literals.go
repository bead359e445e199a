package secret

import (
	"slices"
	"strings"
)

const (
	// headLength is how many bytes of a value are indexed. No shorter value is searched for.
	headLength = 6
	filterBits = 14
)

// literals finds any number of exact values in one pass over a text.
type literals struct {
	kinds map[string]string
	// lengths lists how long the values with each head are.
	lengths map[string][]int
	// filter rules out most places without a map lookup.
	filter [1 << filterBits]bool
}

func (l *literals) add(value, kind string) {
	if _, ok := l.kinds[value]; ok {
		return
	}
	if l.kinds == nil {
		l.kinds, l.lengths = map[string]string{}, map[string][]int{}
	}
	value = strings.Clone(value) // or it would keep its whole text alive
	head := value[:headLength]
	l.kinds[value] = kind
	if !slices.Contains(l.lengths[head], len(value)) {
		l.lengths[head] = append(l.lengths[head], len(value))
	}
	var window uint64
	for i := range headLength {
		window = window<<8 | uint64(head[i])
	}
	l.filter[slot(window)] = true
}

func (l *literals) find(text string) []span {
	if len(l.kinds) == 0 {
		return nil
	}
	var spans []span
	var window uint64
	for i := range len(text) {
		window = window<<8 | uint64(text[i])
		start := i + 1 - headLength
		if !l.filter[slot(window)] || start < 0 {
			continue
		}
		for _, length := range l.lengths[text[start:i+1]] {
			if start+length > len(text) {
				continue
			}
			if kind, ok := l.kinds[text[start:start+length]]; ok {
				spans = append(spans, span{start: start, end: start + length, kind: kind})
			}
		}
	}
	return spans
}

// slot hashes the last headLength bytes of window.
func slot(window uint64) uint64 {
	const mask, goldenRatio = 1<<(8*headLength) - 1, 0x9e3779b97f4a7c15
	return (window & mask) * goldenRatio >> (64 - filterBits)
}
