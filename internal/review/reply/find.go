package reply

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// candidate is a stretch of a reply that starts like a JSON object.
type candidate struct {
	// raw is the text as written, up to its end or to where it stopped being JSON.
	raw string
	// members is nil if the object is broken.
	members map[string]json.RawMessage
	cutOff  bool
}

// landmark matches what matters outside JSON: an object's start, a reasoning tag, or fenced data.
var landmark = regexp.MustCompile(`\{\s*"|(?m:^[ \t]*)<(?:think|thinking|reasoning)>|</(?:think|thinking|reasoning)>|<<<DATA [0-9a-f]{16}`)

// maxRescans bounds how often a reply is read again from inside a broken object.
const maxRescans = 8

// maxObjects gives up on a reply that repeats itself, since each object is looked for in the prompt.
const maxObjects = 5000

// findObjects returns the objects of a reply, less those in reasoning or in data echoed from the prompt.
func findObjects(text string) []candidate {
	var found []candidate
	reasoning := false
	budget := maxRescans*len(text) + 1<<16
	for at := 0; budget > 0 && len(found) <= maxObjects; {
		span := landmark.FindStringIndex(text[at:])
		if span == nil {
			break
		}
		start, mark := at+span[0], text[at+span[0]:at+span[1]]
		at += span[1]
		switch {
		case strings.HasPrefix(mark, "</") && reasoning:
			reasoning = false
		case strings.HasPrefix(mark, "</"):
			found = nil // some servers drop the opening tag
		case strings.HasPrefix(mark, "<<<"):
			end := strings.Index(text[at:], "<<<END "+strings.TrimPrefix(mark, "<<<DATA "))
			if end < 0 {
				budget -= len(text) - at
			}
			at += max(end, 0)
		case strings.HasPrefix(mark, "{"):
			object := readObject(text[start:])
			budget -= len(object.raw)
			if object.members != nil {
				at = start + len(object.raw)
			}
			if !reasoning {
				found = append(found, object)
			}
		default:
			reasoning = true
		}
	}
	if budget <= 0 || len(found) > maxObjects {
		return nil
	}
	return found
}

// readObject reads the object that text starts with. It mends trailing commas, and raw control
// characters and stray backslashes in strings. It never completes an object that was cut off.
func readObject(text string) candidate {
	var mended []byte
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			var length int
			mended, length = appendString(mended, text[i:])
			i += length - 1
			continue
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			mended = bytes.TrimSuffix(bytes.TrimRight(mended, " \t\r\n"), []byte(","))
			depth--
		case !strings.ContainsRune(" \t\r\n,:+-.0123456789Eaeflnrstu", rune(c)):
			return candidate{raw: text[:i]}
		}
		mended = append(mended, text[i])
		if depth == 0 {
			object := candidate{raw: text[:i+1]}
			if json.Unmarshal(mended, &object.members) != nil || countMembers(mended) != len(object.members) {
				object.members = nil
			}
			return object
		}
	}
	return candidate{raw: text, cutOff: true}
}

// countMembers counts a key each time that a valid object gives it. Decoding keeps only the last, which could hide findings.
func countMembers(object []byte) int {
	decoder := json.NewDecoder(bytes.NewReader(object))
	count := 0
	for _, err := decoder.Token(); err == nil && decoder.More(); count++ {
		if _, err = decoder.Token(); err == nil {
			err = decoder.Decode(new(json.RawMessage))
		}
	}
	return count
}

// appendString copies the JSON string that text starts with, and returns its length in text.
func appendString(mended []byte, text string) ([]byte, int) {
	mended = append(mended, '"')
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			return append(mended, c), i + 1
		case c == '\\' && isEscape(text[i+1:]):
			mended = append(mended, c, text[i+1])
			i++
		case c == '\\' || c < ' ':
			mended = fmt.Appendf(mended, `\u%04x`, c)
		default:
			mended = append(mended, c)
		}
	}
	return mended, len(text)
}

func isEscape(text string) bool {
	if len(text) >= 5 && text[0] == 'u' {
		return strings.Trim(text[1:5], "0123456789abcdefABCDEF") == ""
	}
	return text != "" && strings.IndexByte(`"\/bfnrt`, text[0]) >= 0
}
