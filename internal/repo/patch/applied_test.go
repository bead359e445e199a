package patch

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAppliedTo(t *testing.T) {
	const change, trim, create, remove = "@@ -1,2 +1,2 @@\n a\n-b\n+c\n", "@@ -1,2 +1 @@\n a\n-b\n", "@@ -0,0 +1,2 @@\n+a\n+hidden\n", "@@ -1 +0,0 @@\n-a\n"
	for _, c := range []struct {
		hunk, file string
		want       bool
	}{
		{change, "a\nc\n", true}, {change, "z\r\na\r\nc", true}, {change, "a\nb\n", false}, {change, "a\nb\na\nc\n", false},
		{trim, "a\n", true}, {trim, "z\na\nb\n", false}, {trim, "a\nb\n", false},
		{create, "a\nkey\n", true}, {create, "", false},
		{remove, "", true}, {remove, "a\n", false},
	} {
		_, applied := Hunks(c.hunk)[0].Undo(c.file, func(line string) bool { return line == "hidden" })
		assert.Equal(t, c.want, applied, "%q in %q", c.hunk, c.file)
	}
}
