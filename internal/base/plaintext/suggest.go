package plaintext

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	// maxListed keeps a message to a few lines.
	maxListed = 40
	// maxCompared bounds the work of comparing; no longer word is a slip of the hand.
	maxCompared = 80
)

// Nearest returns the choice that word was most likely meant to be, or "".
func Nearest(word string, choices []string) string {
	if len(word) > maxCompared {
		return ""
	}
	best, least := "", max(2, len(word)/3)+1
	for _, choice := range choices {
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice))
		if distance < least && distance < len(choice) {
			best, least = choice, distance
		}
	}
	return best
}

// Unknown says that there is no such thing, names the nearest choice and lists them all:
//
//	unknown role "jugde"; did you mean "judge"? (choose from: attacker, judge)
func Unknown(thing, word string, choices []string) string {
	message := fmt.Sprintf("unknown %s %q", thing, word)
	if len(choices) == 0 {
		return message + "; there are none here"
	}
	if nearest := Nearest(word, choices); nearest != "" {
		message += fmt.Sprintf("; did you mean %q?", nearest)
	}
	list := strings.Join(choices[:min(len(choices), maxListed)], ", ")
	if len(choices) > maxListed {
		list += fmt.Sprintf(" and %d more", len(choices)-maxListed)
	}
	return fmt.Sprintf("%s (choose from: %s)", message, list)
}
