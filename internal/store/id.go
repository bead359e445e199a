package store

import (
	"math/rand/v2"
	"strings"
	"time"
)

const (
	// idAlphabet is in sorting order, and lacks the letters that look like digits.
	idAlphabet = "0123456789abcdefghjkmnpqrstvwxyz"
	idLength   = 10
	// An id is the time in seconds followed by randomBits. idOffset makes it start with a letter,
	// so that neither it nor its prefix can be taken for a number from history.
	randomBits = 15
	idOffset   = 10 << (5 * (idLength - 1))
)

// NewID returns an id for a run that will not be stored.
func NewID() string { return idAfter("") }

// idAfter returns an id that sorts after previous, whatever the clock says.
func idAfter(previous string) string {
	n := max(idNumber(previous)+1, idOffset+uint64(time.Now().Unix())<<randomBits+rand.Uint64N(1<<randomBits))
	var id [idLength]byte
	for i := range id {
		id[idLength-1-i] = idAlphabet[n>>(5*i)&31]
	}
	return string(id[:])
}

func idNumber(id string) (n uint64) {
	for _, c := range []byte(id) {
		n = n<<5 | uint64(strings.IndexByte(idAlphabet, c))
	}
	return n
}

// idTime returns the second in which an id was made.
func idTime(id string) time.Time { return time.Unix(int64((idNumber(id)-idOffset)>>randomBits), 0) }

func isID(text string) bool { return len(text) == idLength && strings.Trim(text, idAlphabet) == "" }
