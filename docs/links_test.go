package docs_test

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark/ast"
)

func TestLinks(t *testing.T) {
	pages, err := filepath.Glob("*.md")
	require.NoError(t, err)
	for _, name := range append(pages, "../README.md", "../examples/README.md") {
		for _, destination := range destinations(t, name) {
			link, err := url.Parse(destination)
			require.NoError(t, err, name)
			if link.IsAbs() {
				continue
			}
			target := filepath.Join(filepath.Dir(name), cmp.Or(link.Path, filepath.Base(name)))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, destination)
			} else if link.Fragment != "" && filepath.Ext(target) == ".md" {
				assert.Contains(t, anchors(t, target), link.Fragment, "%s links to %s", name, destination)
			}
		}
	}
}

func destinations(t *testing.T, name string) []string {
	var all []string
	nodes, _ := nodesOf[ast.Node](t, name)
	for _, node := range nodes {
		switch n := node.(type) {
		case *ast.Link:
			all = append(all, string(n.Destination))
		case *ast.Image:
			all = append(all, string(n.Destination))
		}
	}
	return all
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

// anchors returns a page's headings as GitHub names them.
func anchors(t *testing.T, name string) []string {
	var all []string
	headings, source := nodesOf[*ast.Heading](t, name)
	for _, heading := range headings {
		words := notInAnchor.ReplaceAllString(strings.ToLower(string(heading.Lines().Value(source))), "")
		all = append(all, strings.ReplaceAll(words, " ", "-"))
	}
	return all
}
