package lang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/prr/internal/base/lazy"
)

// maxGlobChoices bounds the ways to read a glob's {a,b} groups, each of which is tried on every path.
const maxGlobChoices = 256

// CheckGlob refuses a glob that is malformed, or that can match no path of a repository.
func CheckGlob(glob string) error {
	switch {
	case glob == "" || !doublestar.ValidatePattern(glob):
		return fmt.Errorf("%q is not a valid glob: it is empty, or a [ or { is not closed", glob)
	case globChoices(glob) > maxGlobChoices:
		return fmt.Errorf("the glob has more than %d alternatives; split it into several", maxGlobChoices)
	case strings.HasPrefix(glob, "/"), strings.HasPrefix(glob, "./"):
		_, relative, _ := strings.Cut(glob, "/")
		return fmt.Errorf("the glob %q matches no file: paths start at the repository's top, so write %q", glob, relative)
	case strings.HasSuffix(glob, "/"):
		return fmt.Errorf("the glob %q matches no file; write %q", glob, glob+"**")
	}
	return nil
}

var (
	partialDoubleStar = lazy.Regexp(`[^/{},]((,[^{}]*)?\})?\*\*|\*\*[^/},]`)
	// deadSegment matches a segment that is empty, . or .., in a glob or at the end of one of its outer alternatives.
	deadSegment = lazy.Regexp(`(^|/|^\{([^{}]*,)?)\.{0,2}/|(^|/)\.{1,2}$|/(,[^{}]*)?\}$`)
)

// doubtGlob says why a valid glob is likely to match less than its author means.
func doubtGlob(glob string) error {
	switch {
	case partialDoubleStar().MatchString(glob):
		return fmt.Errorf("in the glob %q, ** crosses no folder; it does only as a whole segment, as in **/*.sql", glob)
	case deadSegment().MatchString(glob):
		return fmt.Errorf("the glob %q, or one of its alternatives, matches no file: no path has an empty, . or .. segment", glob)
	}
	return nil
}

// globChoices counts a glob's alternatives: those of one group add up, and groups in a row multiply.
func globChoices(glob string) int {
	type group struct{ before, earlier int }
	var open []group
	choices := 1
	for at := 0; choices <= maxGlobChoices && (at < len(glob) || len(open) > 0); at++ {
		switch last := len(open) - 1; {
		case last >= 0 && (at >= len(glob) || glob[at] == '}'):
			choices, open = open[last].before*(open[last].earlier+choices), open[:last]
		case last >= 0 && glob[at] == ',':
			open[last].earlier, choices = open[last].earlier+choices, 1
		case glob[at] == '{':
			open, choices = append(open, group{before: choices}), 1
		case glob[at] == '\\':
			at++
		}
	}
	return choices
}

func (m *meter) changed(glob string) (bool, error) {
	paths, _ := m.subject("files").([]any)
	return m.matchAny(glob, paths)
}

func matchPath(m *meter, args []any) (any, error) {
	for _, glob := range args[1:] {
		if matches, err := m.matchAny(glob.(string), args[:1]); matches || err != nil {
			return matches && args[0] != "", err
		}
	}
	return false, nil
}

func (m *meter) matchAny(glob string, paths []any) (bool, error) {
	if err := CheckGlob(glob); err != nil {
		return false, err
	}
	if err := m.spend(len(paths), 1+(globChoices(glob)+len(glob)/bytesParsedPerStep)/2); err != nil {
		return false, err
	}
	return slices.ContainsFunc(paths, func(path any) bool { return doublestar.MatchUnvalidated(glob, display(path)) }), nil
}
