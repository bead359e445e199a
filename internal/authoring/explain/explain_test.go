package explain

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/internal/recipe/yamlfile"
)

func TestANumberedTitleIsNoList(t *testing.T) {
	assert.Equal(t, `"1#46; Open v1.2<br>12#41; Close"`, label("1. Open v1.2", "12) Close"))
}

func TestKnownFindingsAreTaken(t *testing.T) {
	root, _ := yamlfile.Parse("r.yaml", "steps: [{id: comb, dispatch: {to: a, known: look}}]")
	assert.Equal(t, []string{"look"}, stepsOf(root, "")[0].Of)
}
