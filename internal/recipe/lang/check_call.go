package lang

import (
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// call checks a call whose name is written at the given place.
func (c *checker) call(f *function, name span, args []operand) operand {
	at := name
	for _, arg := range args {
		at = at.to(arg.span)
	}
	if !f.takes(len(args)) {
		c.fail(name, "%s is given %s; write %s", f.name, plaintext.Count(len(args), "argument"), f.signature(c.template))
		return operand{span: at}
	}
	sound := true
	for i, arg := range args {
		word := f.param(i)
		if !fits(arg.typ, paramKind(word)) {
			sound = c.need(arg, paramKind(word), fmt.Sprintf("%s in %s", word, f.signature(c.template)))
		} else {
			c.argument(word, arg)
		}
	}
	if !sound {
		return operand{span: at}
	}
	c.particulars(f.name, name, args)
	o := operand{span: at, typ: f.result(args), from: sources(args)}
	if f.name == "data" {
		o.from = sources(args[:1]) // the label stands outside the fence
	}
	return o
}

// argument checks a written argument, or else each word that it can be.
func (c *checker) argument(word string, arg operand) {
	if err := checkLiteral(word, arg.literal); err != nil {
		c.fail(arg.span, "%v", err)
		return
	}
	for _, text := range arg.typ.Enum {
		err := checkLiteral(word, text)
		if err == nil && word == "GLOB" {
			err = doubtGlob(text)
		}
		if err != nil && text != "" {
			c.warn(arg.span, "%v", err)
		}
	}
}

// checkLiteral finds what is wrong with a written argument.
func checkLiteral(word string, value any) error {
	if width, ok := value.(int); ok && word == "WIDTH" {
		return checkWidth(width)
	}
	text, ok := value.(string)
	switch {
	case !ok:
	case word == "GLOB":
		return CheckGlob(text)
	case word == "REGEXP":
		_, err := patternSize(text)
		return err
	case word == "WORD" && strings.TrimSpace(text) == "":
		return errEmptyWord
	case word == "ORDER":
		return checkOrder(text)
	}
	return nil
}

// particulars applies the checks of single functions that a list of parameter types cannot express.
func (c *checker) particulars(name string, at span, args []operand) {
	switch name {
	case "changed", "mentions":
		c.uses = append(c.uses, &Use{Path: []string{"subject"}, Implied: true, Offset: at.start, Length: at.end - at.start})
	case "glob":
		if path, written := args[0].literal.(string); written && strings.Contains(path, "*") {
			c.fail(args[0].span, "the path comes first, and then the globs")
		}
	case "eq", "ne":
		for _, other := range args[1:] {
			c.equality(args[0], other)
		}
	case "lt", "le", "gt", "ge":
		c.ordering(at, args[0], args[1])
	case "has":
		c.membership(args[0], args[1])
	case "without":
		for _, value := range args[1:] {
			c.membership(value, args[0])
		}
	case "int", "float", "float64":
		c.warnOfNoNumber(args[0])
	case "div", "mod", "divf":
		if args[1].literal == 0 {
			c.warn(args[1].span, "this divides by zero")
		}
	case "printf":
		c.format(args[0], args[1:])
	case "len", "slice":
		t := args[0].typ
		if !fits(t, schema.KindList) && !fits(t, schema.KindString) && (name == "slice" || t.Kind != schema.KindObject) {
			c.fail(args[0].span, "%s needs a list or a string, but %s is %s", name, c.quote(args[0].span), describe(t))
		}
	case "sort", "sortBy", "sortAlpha":
		c.sortable(eachValue(name == "sortBy", args))
	case "sum", "mean", "median":
		c.items(eachValue(len(args) > 1, args), schema.KindNumber, name)
	case "count":
		c.items(eachValue(len(args) > 1, args), schema.KindBool, name)
	case "max", "min":
		for _, arg := range args {
			if arg.typ.Kind == schema.KindList {
				arg = arg.item()
			}
			if arg.typ.Kind == schema.KindString {
				c.orderedStrings(arg.span)
			} else {
				c.items(arg, schema.KindNumber, name)
			}
		}
	}
}

// eachValue returns what a function over a list works on: its predicate's result, or else the items.
func eachValue(predicate bool, args []operand) operand {
	if predicate {
		return args[1]
	}
	return args[0].item()
}

func (c *checker) items(o operand, want schema.Kind, function string) {
	if o.typ.Kind != kindNil && !fits(o.typ, want) {
		c.fail(o.span, "each value in %s must be %s, but %s gives %s", function, describe(of(want)), c.quote(o.span), describe(o.typ))
	}
}

func (c *checker) sortable(key operand) {
	switch {
	case slices.Contains(key.typ.Enum, string(schema.Critical)):
		c.fail(key.span, "this would sort severities by the alphabet; sort by .rank")
	case slices.Contains(key.typ.Enum, "high") && slices.Contains(key.typ.Enum, "low"):
		c.warn(key.span, "this sorts levels by the alphabet, which puts high before low and medium; sort by a number")
	case key.typ.Kind != kindNil && !fits(key.typ, schema.KindNumber) && !fits(key.typ, schema.KindString):
		c.fail(key.span, "only numbers and strings can be sorted, but %s gives %s", c.quote(key.span), describe(key.typ))
	}
}

func (c *checker) format(format operand, args []operand) {
	text, ok := format.literal.(string)
	if !ok {
		return
	}
	verbs, err := parseFormat(text, len(args))
	if err != nil {
		c.fail(format.span, "%v", err)
		return
	}
	for _, v := range verbs {
		c.need(args[v.arg], v.kind(), "the value for "+v.text)
	}
}

// unknownFunction reports a name that is not on the allow-list.
func (c *checker) unknownFunction(name string, at span) operand {
	own, other := exprTable(), templateTable()
	if c.template {
		own, other = other, own
	}
	names := functionNames(own)
	nearest := plaintext.Nearest(name, names)
	switch {
	case whyLeftOut(name) != "":
		return c.fail(at, "the function %q is not allowed: %s", name, whyLeftOut(name))
	case strings.EqualFold(nearest, name):
	case other[name] != nil && c.template:
		return c.fail(at, "%q is a function of expressions, not of templates; compute the value under outputs, or use range and if", name)
	case other[name] != nil:
		return c.fail(at, "%q is a function of templates, not of expressions (choose from: %s)", name, strings.Join(names, ", "))
	}
	return c.fail(at, "%s", plaintext.Unknown("function", name, names))
}

// whyLeftOut explains the absence of the library functions that people are likely to try.
func whyLeftOut(name string) string {
	switch name {
	case "env", "expandenv", "getHostByName", "osBase", "osDir", "osClean", "osExt", "osIsAbs":
		return "a recipe cannot read the environment or the network; declare an input"
	case "now", "date", "dateInZone", "dateModify", "htmlDate", "ago", "toDate", "mustToDate", "timezone", "duration", "durationRound":
		return "a recipe cannot read the clock; declare an input"
	case "randInt", "randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes", "uuidv4", "shuffle",
		"genPrivateKey", "genCA", "bcrypt", "htpasswd", "derivePassword", "encryptAES":
		return "a recipe must give the same result each time"
	case "repeat", "until", "untilStep", "seq":
		return "it can build a value of any size"
	case "set", "unset", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite":
		return "a recipe cannot change the values that it reads"
	case "fromJSON", "fromJson", "groupBy", "fromPairs", "reduce", "dig", "call":
		return "its result would be untyped, and so could not be checked"
	}
	return ""
}
