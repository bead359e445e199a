package confine

import (
	"slices"
	"testing"
)

// AddSystemFolder has a folder shown as /usr is, since a test may not write there.
func AddSystemFolder(t *testing.T, path string) {
	usual := system
	system = append(slices.Clone(usual), path)
	t.Cleanup(func() { system = usual })
}
