package lang

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

const (
	maxPatternBytes = 2000
	// maxPatternSize is in instructions, of which a match may try each at every byte.
	maxPatternSize = 5000
	triesPerStep   = 64
	maxMatches     = 100_000
)

type pattern struct {
	*regexp.Regexp
	size int
}

// patternSize checks a regular expression and returns its number of instructions.
func patternSize(source string) (int, error) {
	errTooLarge := errors.New("the regular expression is too large")
	if len(source) > maxPatternBytes {
		return 0, errTooLarge
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return 0, fmt.Errorf("bad regular expression: %s in %q", bad.Code, bad.Expr)
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || len(program.Inst) > maxPatternSize {
		return 0, errTooLarge
	}
	return len(program.Inst), nil
}

// pattern compiles the first argument, and charges for one search of the second, which it returns.
func (m *meter) pattern(args []any) (pattern, string, error) {
	source, text := args[0].(string), args[1].(string)
	p, known := m.patterns[source]
	if !known {
		var err error
		if p.size, err = patternSize(source); err != nil {
			return p, "", err
		}
		if p.Regexp, err = regexp.Compile(source); err != nil {
			return p, "", err
		}
		if err = m.spend(p.size, bytesParsedPerStep); err != nil {
			return p, "", err
		}
		if m.patterns == nil {
			m.patterns = map[string]pattern{}
		}
		m.patterns[source] = p
	}
	return p, text, m.spend(1+len(text)/triesPerStep, p.size)
}

func matchPattern(m *meter, args []any) (any, error) {
	p, text, err := m.pattern(args)
	return err == nil && p.MatchString(text), err
}

func findPattern(m *meter, args []any) (any, error) {
	p, text, err := m.pattern(args)
	if err != nil {
		return nil, err
	}
	return p.FindString(text), nil
}

// matches finds up to limit matches, or all if it is negative. Each search may read to the text's end,
// so it finds no more than the meter could pay for if each did.
func (m *meter) matches(p pattern, text string, limit int) ([][]int, error) {
	// Most searches stop at their match, so they are charged a share of the worst case.
	const share = 16
	cost := stepsPerItemBuilt*(1+p.NumSubexp()) + len(text)/triesPerStep*p.size/share
	affordable := min(maxMatches, (maxSteps-m.steps)/cost)
	if limit < 0 || limit > affordable {
		limit = affordable + 1
	}
	found := p.FindAllStringSubmatchIndex(text, limit)
	if len(found) > affordable {
		return nil, errTooMuchWork
	}
	return found, m.spend(len(found), cost)
}

func findAllPattern(m *meter, args []any) (any, error) {
	p, text, err := m.pattern(args)
	if err != nil {
		return nil, err
	}
	found, err := m.matches(p, text, args[2].(int))
	list := make([]any, len(found))
	for i, at := range found {
		list[i] = text[at[0]:at[1]]
	}
	return list, err
}

func replacePattern(m *meter, args []any) (any, error) {
	p, text, err := m.pattern(args)
	if err != nil {
		return nil, err
	}
	found, err := m.matches(p, text, -1)
	if err != nil {
		return nil, err
	}
	replacement := args[2].(string)
	if err := m.spend(len(found), len(replacement)/bytesParsedPerStep); err != nil {
		return nil, err
	}
	var out []byte
	groups, done := strings.Count(replacement, "$"), 0
	for _, at := range found {
		if err := roomFor(len(out), groups, at[1]-at[0]); err != nil {
			return nil, err
		}
		out = p.ExpandString(append(out, text[done:at[0]]...), replacement, text, at)
		done = at[1]
	}
	return string(out) + text[done:], nil
}
