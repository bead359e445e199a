package docs_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

func readPage(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// nodesOf returns the nodes of one type in a page, in order, and the source that they point into.
func nodesOf[T ast.Node](t *testing.T, name string) (nodes []T, source []byte) {
	t.Helper()
	source = []byte(readPage(t, name))
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	require.NoError(t, ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if wanted, ok := node.(T); ok && entering {
			nodes = append(nodes, wanted)
		}
		return ast.WalkContinue, nil
	}))
	return nodes, source
}
