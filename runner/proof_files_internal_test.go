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
	assert.False(t, holdsChanges("edited\n", true, []schema.File{{Change: "deleted", Text: "@@ -1 +0,0 @@\n-a\n"}}))
}
