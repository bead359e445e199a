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

// Fence marks text as data. The markers hold a hash of the text, so the text cannot forge its own end.
func Fence(label, text string) string {
	text = strings.TrimRight(text, "\n")
	sum := sha256.Sum256([]byte(text))
	return fenceStart + fmt.Sprintf("%[1]x %[2]s>>>\n%[3]s\n<<<END %[1]x>>>", sum[:8], plaintext.Line(label, maxLabel), text)
}

// Shows reports whether a prompt holds the data that a subject's last fence does, whatever words stand around it.
func Shows(prompt, subject string) bool {
	end := strings.LastIndex(subject, fenceEnd)
	if end < 0 {
		return true
	}
	marker, _, _ := strings.Cut(subject[end:], ">>>")
	return strings.Contains(prompt, marker)
}

// Fenced returns what a prompt holds in fences, without the words around them.
func Fenced(prompt string) string {
	var data strings.Builder
	for {
		_, rest, found := strings.Cut(prompt, fenceStart)
		if !found {
			return data.String()
		}
		hash, rest, _ := strings.Cut(rest, " ")
		text, after, _ := strings.Cut(rest, fenceEnd+hash)
		data.WriteString(text + "\n")
		prompt = after
	}
}
