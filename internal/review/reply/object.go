package reply

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// object is a stretch of a reply that starts like a JSON object.
type object struct {
	// raw is the text as written, up to its end or to where it stopped being JSON.
	raw string
	// members is nil if the object is broken.
	members map[string]json.RawMessage
	cutOff  bool
	// isDraft marks an empty object that may be part of the reasoning.
	isDraft bool
	// isQuoted marks an object that the prompt holds too.
	isQuoted bool
}

// readObject reads the object that text starts with. It mends trailing commas, and raw control
// characters and stray backslashes in strings. It never completes an object that was cut off.
func readObject(text string) object {
	var mended []byte
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted, length, isClear := mendString(text[i:])
			if !isClear {
				return object{raw: text[:i+length]}
			}
			mended = append(mended, quoted...)
			i += length - 1
			continue
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			mended = bytes.TrimSuffix(bytes.TrimRight(mended, " \t\r\n"), []byte(","))
			depth--
		case !strings.ContainsRune(" \t\r\n,:+-.0123456789Eaeflnrstu", rune(c)):
			return object{raw: text[:i]}
		}
		mended = append(mended, text[i])
		if depth == 0 {
			o := object{raw: text[:i+1]}
			if json.Unmarshal(mended, &o.members) != nil || repeatsKey(json.NewDecoder(bytes.NewReader(mended))) {
				o.members = nil
			}
			return o
		}
	}
	return object{raw: text, cutOff: true}
}

// repeatsKey reports whether the next value, which is valid, gives a key twice at any depth.
// Decoding would keep only the last, and takes no notice of case.
func repeatsKey(decoder *json.Decoder) bool {
	decoder.UseNumber()
	opening, _ := decoder.Token()
	if _, nests := opening.(json.Delim); !nests {
		return false
	}
	seen := map[string]bool{}
	for decoder.More() {
		if opening == json.Delim('{') {
			token, _ := decoder.Token()
			key := strings.ToLower(fmt.Sprint(token))
			if seen[key] {
				return true
			}
			seen[key] = true
		}
		if repeatsKey(decoder) {
			return true
		}
	}
	_, _ = decoder.Token() // the closing bracket
	return false
}

// mendString copies the JSON string that text starts with, and returns its length in text. It is
// not clear if it has both a stray backslash and an escape that may be another, as C:\data\new has.
func mendString(text string) (mended []byte, length int, isClear bool) {
	var stray, ambiguous bool
	mended = []byte{'"'}
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			return append(mended, c), i + 1, !stray || !ambiguous
		case c == '\\' && isEscape(text[i+1:]):
			i++
			mended, ambiguous = append(mended, c, text[i]), ambiguous || text[i] != '"' && text[i] != 'u'
		case c == '\\' || c < ' ':
			mended, stray = fmt.Appendf(mended, `\u%04x`, c), stray || c == '\\'
			ambiguous = ambiguous || strings.HasPrefix(text[i:], `\'`) // it may be a needless escape
		default:
			mended = append(mended, c)
		}
	}
	return mended, len(text), true
}

func isEscape(text string) bool {
	if len(text) >= 5 && text[0] == 'u' {
		return strings.Trim(text[1:5], "0123456789abcdefABCDEF") == ""
	}
	return text != "" && strings.IndexByte(`"\/bfnrt`, text[0]) >= 0
}
