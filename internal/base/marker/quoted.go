package marker

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"example.com/prr/internal/base/lazy"
)

// markdown knows no link definitions: it would read the note "[CLARIFY]: Redis?" as one, and every other
// [CLARIFY] as a link to it.
var markdown = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
	)
})

const legendWords = `(?:legend|(?:markers?|annotations?) (?:legend|notation|key|conventions?))`

var (
	legendTitle = lazy.Regexp(`(?i)^[\s*_]*` + legendWords + `[\s*_:]*$`)
	// legendEntry starts with its marker, and asks nothing.
	legendEntry = lazy.Regexp(`^[*_]*\[C[^?]*$`)
	// wrapper finds the fences that a model put around a whole document: the first, before any heading, and the last.
	wrapper = lazy.Regexp("(?ms)\\A[^#`]*^(```+(?:markdown|md)) *$.*^(```+) *$")
)

// quotedBytes says of each byte whether it is in code, a link or a legend.
func quotedBytes(source []byte) []bool {
	blankLongLines(source)
	quoted := markQuoted(source)
	// The fences may be a wrapper or two examples, so only what is quoted either way is left out.
	if at := wrapper().FindSubmatchIndex(source); at != nil {
		copy(source[at[2]:at[3]], bytes.Repeat([]byte("\n"), at[3]-at[2]))
		copy(source[at[4]:at[5]], bytes.Repeat([]byte("\n"), at[5]-at[4]))
		for i, still := range markQuoted(source) {
			quoted[i] = quoted[i] && still
		}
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

func markQuoted(source []byte) []bool {
	quoted := make([]bool, len(source))
	// The walker returns no error.
	_ = ast.Walk(markdown().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && isQuoted(node, source) {
			markAll(node, quoted)
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
	return quoted
}

func isQuoted(node ast.Node, source []byte) bool {
	switch node.Kind() {
	case ast.KindCodeSpan, ast.KindCodeBlock, ast.KindFencedCodeBlock, ast.KindLink, ast.KindImage:
		return true
	case ast.KindParagraph, ast.KindList, ast.KindBlockquote:
		return (startsLegend(node, source, true) || startsLegend(node.PreviousSibling(), source, false)) && hasOnlyEntries(node, source)
	}
	return false
}

// hasOnlyEntries tells a legend of markers from a text about the legend of a chart.
func hasOnlyEntries(block ast.Node, source []byte) bool {
	for i := range block.Lines().Len() {
		if line := block.Lines().At(i); !legendEntry().Match(line.Value(source)) && !legendTitle().Match(line.Value(source)) {
			return false
		}
	}
	for child := block.FirstChild(); child != nil && child.Type() == ast.TypeBlock; child = child.NextSibling() {
		if !hasOnlyEntries(child, source) {
			return false
		}
	}
	return true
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
