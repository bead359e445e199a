package plaintext

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
)

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"é\n":                          "é\n",
		"\xef\xbb\xbfé\r\n":            "é\n",
		"\xff\xfe\xe9\x00\r\x00\n\x00": "é\n",
		"\xfe\xff\x00\xe9\x00\n":       "é\n",
		"caf\xe9":                      "caf\uFFFD",
		"\xef\xbb\xbfcaf\xe9":          "caf\uFFFD",
		"":                             "",
	} {
		assert.Equal(t, want, Decode([]byte(data)), "%q", data)
	}
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m":           "red",
		"\x1b]0;title\aa\x1b]8;;x\x1b\\": "a",
		"a\rb\bc\u009bd\u202ee":          "abcde",
		"a\tb\n日本👩\u200d💻":               "a\tb\n日本👩\u200d💻",
	} {
		assert.Equal(t, want, Printable(text))
	}
}

func TestLineAndCount(t *testing.T) {
	assert.Equal(t, "a b", Line(" a\n\tb ", 3))
	assert.Equal(t, "日本…", Line("日本語です", 3))
	assert.Equal(t, []string{"0 files", "1 file", "2 passes"}, []string{Count(0, "file"), Count(1, "file"), Count(2, "pass")})
}

func FuzzLine(f *testing.F) {
	f.Add([]byte("\xff\xfe\x1b\x00[\x00\n\x00\x00\xd8"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text := Decode(data)
		assert.True(t, utf8.ValidString(text))
		line := Line(text, 10)
		assert.LessOrEqual(t, utf8.RuneCountInString(line), 10)
		assert.False(t, strings.ContainsAny(line, "\x1b\n\r\u2028"))
	})
}
