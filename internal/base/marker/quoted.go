package marker

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// markdown knows no link definitions: it would read the note "[CLARIFY]: Redis?" as one, and every other
// [CLARIFY] as a link to it.
var markdown = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
	)
})

var legendTitle = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[\s*_]*(?:(?:markers?|annotations?|review) )?(?:legend|notation|key|(?:marker|annotation) conventions?)[\s*_]*(?::[\s*_]*)?$`)
})

// quotedBytes says of each byte whether it is in code, a link or a legend.
func quotedBytes(source []byte) []bool {
	quoted := make([]bool, len(source))
	blankLongLines(source)
	document := markdown().Parse(text.NewReader(source))
	if body, ok := wrappedDocument(document, source); ok {
		markQuoted(markdown().Parse(text.NewReader(body.Value(source))), body.Value(source), quoted[body.Start:body.Stop])
	} else {
		markQuoted(document, source, quoted)
	}
	return quoted
}

// blankLongLines leaves only the code spans in the tail of a very long line, since the parser's time
// grows with the square of the links or quotes that one line opens.
func blankLongLines(source []byte) {
	const maxParsedLine = 4096
	for line := range bytes.Lines(source) {
		for at := maxParsedLine; at < len(line); at++ {
			if line[at] != '`' && line[at] != '\n' {
				line[at] = 'x'
			}
		}
	}
}

// wrappedDocument finds a document that a model put whole in a Markdown fence, whose notes are still open.
func wrappedDocument(document ast.Node, source []byte) (text.Segment, bool) {
	fence, ok := document.FirstChild().(*ast.FencedCodeBlock)
	if !ok || document.ChildCount() > 1 || fence.Lines().Len() == 0 {
		return text.Segment{}, false
	}
	language, lines := string(fence.Language(source)), fence.Lines()
	return text.NewSegment(lines.At(0).Start, lines.At(lines.Len()-1).Stop), language == "markdown" || language == "md"
}

func markQuoted(document ast.Node, source []byte, quoted []bool) {
	// The walker returns no error.
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && isQuoted(node, source) {
			markAll(node, quoted)
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
}

func isQuoted(node ast.Node, source []byte) bool {
	switch node.Kind() {
	case ast.KindCodeSpan, ast.KindCodeBlock, ast.KindFencedCodeBlock, ast.KindLink, ast.KindImage:
		return true
	case ast.KindParagraph, ast.KindList, ast.KindBlockquote:
		return startsLegend(node, source, true) || startsLegend(node.PreviousSibling(), source, false)
	}
	return false
}

// startsLegend reports whether a block's first line is a title such as "Legend:", and has more lines or none.
func startsLegend(block ast.Node, source []byte, withBody bool) bool {
	if block == nil || block.Lines().Len() == 0 || (block.Lines().Len() > 1) != withBody {
		return false
	}
	first := block.Lines().At(0)
	return legendTitle().Match(first.Value(source))
}

func markAll(root ast.Node, quoted []bool) {
	fill := func(start, stop int) {
		for at := max(0, start); at < min(stop, len(quoted)); at++ {
			quoted[at] = true
		}
	}
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		if inline, ok := node.(*ast.Text); ok {
			// A link's text starts after its bracket, which may be a marker's too.
			fill(inline.Segment.Start-len("[**"), inline.Segment.Stop)
		} else if node.Type() == ast.TypeBlock {
			for i := range node.Lines().Len() {
				fill(node.Lines().At(i).Start, node.Lines().At(i).Stop)
			}
		}
		return ast.WalkContinue, nil
	})
}
