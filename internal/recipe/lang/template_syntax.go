package lang

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template/parse"

	"example.com/prr/internal/base/lazy"
)

// maxActions keeps the parser's recursion shallow.
const maxActions = 4000

func parseTemplate(source string) (tree *parse.Tree, defines bool, err error) {
	tree = parse.New(templateName)
	tree.Mode = parse.SkipFuncCheck
	trees := map[string]*parse.Tree{}
	_, err = tree.Parse(source, "", "", trees)
	return tree, len(trees) > 1 || trees[templateName] != tree, err
}

func (c *templateChecker) parse() (*parse.Tree, bool) {
	if strings.Count(c.source, "{{") > maxActions {
		at := strings.Index(c.source, "{{")
		c.fail(span{at, at + 2}, "this is too large: it has more than %d actions", maxActions)
		return nil, false
	}
	tree, defines, err := parseTemplate(c.source)
	if err == nil && !defines {
		return tree, true
	}
	actions := findActions(c.source)
	if !c.refuseDefinitions(actions) {
		c.syntaxMistake(actions)
	}
	return nil, false
}

// action is the place of one {{ }}, and of its first word.
type action struct {
	span
	keyword string
	word    span
}

var actionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\{\{-?\s*(\w*)(?:/\*.*?\*/|` + stringLiteral().String() + `|.)*?(?:\}\}|$)`)
})

func findActions(source string) []action {
	var actions []action
	for _, at := range actionPattern().FindAllStringSubmatchIndex(source, -1) {
		actions = append(actions, action{span{at[0], at[1]}, source[at[2]:at[3]], span{at[2], at[3]}})
	}
	return actions
}

func (c *templateChecker) refuseDefinitions(actions []action) bool {
	at := slices.IndexFunc(actions, func(a action) bool {
		return a.keyword == "define" || a.keyword == "template" || a.keyword == "block"
	})
	if at >= 0 {
		c.fail(actions[at].word, "%s is not allowed, since templates that call templates may never end; share a text with a YAML anchor or {file: PATH}", actions[at].keyword)
	}
	return at >= 0
}

// failingAction finds the action that the parser rejects. The parser gives only a line, so it is asked
// again about the actions alone, each starting a line.
func (c *templateChecker) failingAction(actions []action) (action, string) {
	var probe strings.Builder
	for _, a := range actions {
		probe.WriteString("\n" + c.source[a.start:a.end])
	}
	_, _, err := parseTemplate(probe.String())
	if err == nil {
		return actions[0], "this cannot be read"
	}
	number, message, _ := strings.Cut(strings.TrimPrefix(err.Error(), "template: "+templateName+":"), ": ")
	line, _ := strconv.Atoi(number)
	line--
	for _, a := range actions {
		line -= 1 + strings.Count(c.source[a.start:a.end], "\n")
		if line <= 0 {
			return a, message
		}
	}
	return actions[len(actions)-1], message
}

var (
	infixOperator = lazy.Regexp(`[=!<>]=|&&|\|\||[<>!]| [-+*/] `)
	callOrIndex   = lazy.Regexp(`\w[(\[]`)
	hyphenated    = lazy.Regexp(`\w-\w`)
)

// syntaxMistake rewords the parser's error, with hints for syntax borrowed from other languages.
func (c *templateChecker) syntaxMistake(actions []action) {
	a, message := c.failingAction(actions)
	code := withoutStrings(c.source[a.start:a.end])
	place := func(at []int) span { return span{a.start + at[0], a.start + at[1]} }
	if open, ok := unclosedBlock(actions); ok && message == "unexpected EOF" {
		c.fail(open.word, "this %s has no {{ end }}", open.keyword)
	} else if !strings.HasSuffix(code, "}}") || strings.Contains(code[2:], "{{") {
		c.fail(span{a.start, a.start + 2}, `this {{ is never closed; to print the braces themselves, write {{ "{{" }}`)
	} else if at := strings.Index(code, "/*"); at >= 0 {
		c.fail(place([]int{at, at + 2}), "a comment has no space inside its braces: write {{/* ... */}}")
	} else if at := hyphenated().FindStringIndex(code); at != nil {
		c.kebabMistake(kebabWord(c.source, a.start+at[0]))
	} else if at := infixOperator().FindStringIndex(code); at != nil {
		c.fail(place(at), "templates have no operators; put a function first, as in eq A B, gt A B, and A B, not A or add A B")
	} else if at := callOrIndex().FindStringIndex(code); at != nil {
		c.fail(place([]int{at[0] + 1, at[1]}), "a template's arguments follow after spaces, as in len .findings or index .findings 0")
	} else if message == "unexpected {{end}}" || message == "unexpected {{else}}" {
		c.fail(a.word, "this %s belongs to no if, with or range", a.keyword)
	} else {
		c.fail(c.namedToken(a, message), "%s", message)
	}
}

// namedToken narrows an action to the token that a message quotes.
func (c *templateChecker) namedToken(a action, message string) span {
	_, quoted, _ := strings.Cut(message, `"`)
	token, _, _ := strings.Cut(quoted, `"`)
	if at := strings.Index(c.source[a.start+2:a.end], token); token != "" && at >= 0 {
		return span{a.start + 2 + at, a.start + 2 + at + len(token)}
	}
	return a.span
}

func unclosedBlock(actions []action) (action, bool) {
	depth := 0
	for _, a := range slices.Backward(actions) {
		switch a.keyword {
		case "end":
			depth++
		case "if", "with", "range":
			depth--
			if depth < 0 {
				return a, true
			}
		}
	}
	return action{}, false
}
