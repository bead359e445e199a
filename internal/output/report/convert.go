package report

import (
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxEmphasisNodes ends emphasis in a huge paragraph, where pairing asterisks takes quadratic time.
const maxEmphasisNodes = 1000

// converter reads a packet's Markdown for the terminal and the page. It has no parser for links,
// images or inline HTML.
var converter = sync.OnceValue(func() goldmark.Markdown {
	inlines := parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(asterisks{parser.NewEmphasisParser()}, 200),
	)
	// The page's content security policy allows no style attribute.
	tables := extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), inlines)),
		goldmark.WithExtensions(tables),
	)
})

// asterisks leaves underscores alone: in a review, __init__.py is a name and not emphasis.
type asterisks struct{ parser.InlineParser }

func (asterisks) Trigger() []byte { return []byte{'*'} }

func (a asterisks) Parse(parent ast.Node, block text.Reader, c parser.Context) ast.Node {
	if parent.ChildCount() > maxEmphasisNodes {
		return nil
	}
	return a.InlineParser.Parse(parent, block, c)
}
