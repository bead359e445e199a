package filetext

import (
	"bytes"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"

	"example.com/prr/internal/base/lazy"
)

func isMarkedUTF16(data []byte) bool {
	return markOf(data) == littleEndian || markOf(data) == bigEndian
}

// PosesAsUTF16 reports whether content has the mark of UTF-16, and reading it so would hide some of it.
func (c Content) PosesAsUTF16() bool {
	if !isMarkedUTF16(c.Data) {
		return false
	}
	mark := markOf(c.Data)
	units, isCut := c.Data[len(mark):], c.Size > int64(len(c.Data))
	again, _ := textunicode.UTF16(mark == littleEndian, textunicode.IgnoreBOM).NewEncoder().String(decode(c.Data)) // what was decoded can be encoded
	return isASCIIInDisguise(units) || !isCut && again != string(units)
}

var asciiWord = lazy.Regexp(`[a-z]{2}[\s/$]`)

// isASCIIInDisguise reports whether what UTF-16 would turn into characters beyond Latin is, byte by
// byte, maybe a script. A shell runs such a file, while its reader sees nonsense. Chinese and
// Japanese have many bytes that are ASCII by chance, but few that are small letters.
func isASCIIInDisguise(units []byte) bool {
	const fewest = 6
	// In UTF-16 every space and line end has a NUL byte.
	if len(units) > 0 && bytes.IndexByte(units, 0) < 0 {
		return true
	}
	var wide []byte
	for ; len(units) >= 2; units = units[2:] {
		if units[0] != 0 && units[1] != 0 {
			wide = append(wide, units[:2]...)
		}
	}
	ascii, small := 0, 0
	for _, c := range wide {
		if c < utf8.RuneSelf {
			ascii++
		}
		if 'a' <= c && c <= 'z' {
			small++
		}
	}
	return len(wide) >= fewest && ascii*5 >= len(wide)*4 && small*3 >= len(wide) && asciiWord().Match(wide)
}
