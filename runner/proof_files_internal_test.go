package runner

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/schema"
)

func TestASeriesIsUndoneInTurn(t *testing.T) {
	series := []schema.File{{Text: "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"}, {Text: "@@ -1 +1,2 @@\n a\n+b\n"}}
	assert.True(t, holdsChanges("a\nc\n", true, series))
	assert.False(t, holdsChanges("a\nb\n", true, series))
	assert.True(t, holdsChanges("p\nq\na\n}\nx\nb\n", true, []schema.File{{Text: "@@ -0,0 +1,2 @@\n+p\n+q\n@@ -4 +5,0 @@\n-}\n"}}))
	assert.False(t, holdsChanges("p\nq\na\n}\nx\n}\nb\n", true, []schema.File{{Text: "@@ -0,0 +1,2 @@\n+p\n+q\n@@ -4 +5,0 @@\n-}\n"}}))
	assert.False(t, holdsChanges("edited\n", true, []schema.File{{Change: "deleted", Text: "@@ -1 +0,0 @@\n-a\n"}}))
}
