//go:build unix

package app

import (
	"strings"
	"testing"
)

const privateText = "The launch is on the third.\n"

func TestALargeContextHidesNoFileFromTrust(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/architecture.md", "<!--"+strings.Repeat("pad \n", 100<<10)+"-->\nOne line.\n")
	r.Write("pad.md", strings.Repeat("pad \n", 4<<10))
	r.Write(".prr/recipes/ask.yaml", recipeAsking+"context: [.prr/architecture.md, pad.md, .env]\n")
	r.Commit("Branch")
	r.Write(".env", privateText)
	r.asksAbout(r.run("ask"), ".prr/recipes/ask.yaml", ".prr/recipes/ask.yaml -> .env")
}
