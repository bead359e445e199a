// Package prompt writes what models read: the frame of a prompt, fenced data, and cut text.
package prompt

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"example.com/prr/internal/base/plaintext"
)

const (
	fenceStart = "<<<DATA "
	fenceEnd   = "\n<<<END "
	maxLabel   = 200
)

// withoutMarkers is for a label, which the hash does not cover.
var withoutMarkers = strings.NewReplacer("<<<", "<< ", ">>>", ">> ")

// Fence marks text as data. The markers hold a hash of the text, so the text cannot forge its own end.
func Fence(label, text string) string {
	text = strings.TrimRight(text, "\n")
	label = withoutMarkers.Replace(plaintext.Line(label, maxLabel))
	sum := sha256.Sum256([]byte(text))
	return fenceStart + fmt.Sprintf("%[1]x %[2]s>>>\n%[3]s\n<<<END %[1]x>>>", sum[:8], label, text)
}

// OwnFindings labels the fence that reminds a role of what it raised itself.
const OwnFindings = "your own findings"

// Shows reports whether a prompt holds the data of each of a text's fences, whatever words stand around it.
// A role's own findings do not count, since it knew them however briefly they were listed.
func Shows(prompt, text string) bool {
	for {
		_, rest, found := strings.Cut(text, fenceStart)
		if !found {
			return true
		}
		hash, rest, _ := strings.Cut(rest, " ")
		if _, text, found = strings.Cut(rest, fenceEnd+hash); !found {
			text = rest // only words about a fence
		} else if !strings.HasPrefix(rest, OwnFindings+">>>") && !strings.Contains(prompt, fenceEnd+hash) {
			return false
		}
	}
}
