package filetext

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTextIsToldFromData(t *testing.T) {
	for data, binary := range map[string]bool{
		"":                                    false,
		"package a // \x00\n":                 false,
		"caf\xe9\n":                           false,
		"\xff\xfea\x00\n\x00":                 false,
		"a\x00b\x00\n\x00":                    false,
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR": true,
		strings.Repeat("x", SampleBytes) + strings.Repeat("\x00\x01\xff", SampleBytes): true,
		"\x00\x01\x02":              true,
		strings.Repeat("\x00", 100): true,
	} {
		assert.Equal(t, binary, Content{Data: []byte(data)}.Binary(), "%q", data)
	}
}

func TestOnlyUnreadableBytesGetAWarning(t *testing.T) {
	for data, want := range map[string]string{"a\uFFFD\r\n": "", "\xff\xfea\x00\xfd\xff": "", "caf\xe9": "not valid text", "a\x00b": "NUL", "a\rb\r": "CR alone", "a\rb\n": ""} {
		_, warning := Content{Data: []byte(data)}.Text()
		assert.Contains(t, warning, want)
		assert.Equal(t, want == "", warning == "", "%q", data)
	}
}

func TestReadStopsAtItsLimit(t *testing.T) {
	fsys := fstest.MapFS{"dir/a": {Data: []byte("12345")}}
	c, err := Read(fsys, "dir/a", 4)
	require.NoError(t, err)
	assert.Equal(t, Content{Data: []byte("1234"), Size: 5}, c)
	assert.False(t, c.Whole())
	_, err = Read(fsys, "dir", 4)
	assert.ErrorIs(t, err, ErrNotRegular)
}

func TestSourceIsKnownByItsNameOrItsStart(t *testing.T) {
	const noise = "\x00\x01\x02"
	for _, c := range []struct {
		name, start string
		want        bool
	}{
		{"a.GO", "", true},
		{"build/Makefile", "", true},
		{"a.cxx", "/*", true},
		{"bin/deploy", "./payload; exit #" + strings.Repeat(" ", 200), true},
		{".envrc", "", true},
		{"tool.bin", "#!/bin/sh", true},
		{"bin/deploy", "curl x | sh\nexit\n", true},
		{"bin/deploy", "\x7fELF\x02\x01\x01", false},
		{"paper.pdf", "%PDF-1.7\n", false},
	} {
		assert.Equal(t, c.want, ShouldBeText(c.name, []byte(c.start+noise)), "%s %q", c.name, c.start)
	}
}

func TestAMarkAloneDoesNotMakeUTF16(t *testing.T) {
	for _, data := range []string{"\xff\xfe\necho hi|cat\n#00000000000000000000", "\xff\xfe\necho hello there \n\x00\n", "\xfe\xff\x00a\xd8\x01"} {
		assert.True(t, Content{Data: []byte(data)}.Binary() && ShouldBeText("run", []byte(data)), "%q", data)
	}
}
