package jsonschema

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

// durationPattern matches what time.ParseDuration reads, less negative lengths.
const durationPattern = `^\+?(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+$`

// ForYAML describes the files that yamlfile reads into root. Kinds gives the struct of each step kind,
// if root holds steps. Where root has the key "extends", a file that sets it may leave out required keys.
func ForYAML(title string, root reflect.Type, kinds map[string]reflect.Type) ([]byte, error) {
	g := &generator{kinds: kinds, definitions: map[string]*node{}}
	if yamlfile.ShapeOf(root) == yamlfile.ShapeKeys {
		g.extendable = slices.ContainsFunc(yamlfile.Keys(root), func(key yamlfile.Key) bool { return key.Name == "extends" })
	}
	top := g.value(root, yamlfile.Key{})
	if g.extendable {
		top.If = &node{Required: []string{"extends"}, Properties: map[string]*node{"extends": {Not: ofType("null")}}}
		top.Properties["extends"] = extends(top.Properties["extends"].Description)
		top.Else = g.requirements(root)
	}
	if g.err != nil {
		return nil, g.err
	}
	top.Definitions = g.definitions
	return document(title, top)
}

type generator struct {
	kinds map[string]reflect.Type
	// extendable puts the required keys in a schema of their own, which applies only without extends.
	extendable  bool
	definitions map[string]*node
	// open holds the structs being described. One that holds itself is left unchecked at that point.
	open []reflect.Type
	err  error
}

// scalar is what the decoder takes as written where it wants a string.
func scalar() *node { return ofType("string", "number", "boolean") }

func freeKeys() map[string]*node { return map[string]*node{"^x-": {}} }

func (g *generator) value(t reflect.Type, key yamlfile.Key) *node {
	switch shape := yamlfile.ShapeOf(t); shape {
	case yamlfile.ShapeString:
		if key.Enum != nil {
			return ofType("string").allowOnly(key.Enum)
		}
		return scalar()
	case yamlfile.ShapeBool:
		return ofType("boolean")
	case yamlfile.ShapeInt:
		return &node{Type: types{"integer"}, Minimum: key.Min, Maximum: key.Max}
	case yamlfile.ShapeNumber:
		return &node{Type: types{"number"}, Minimum: key.Min, Maximum: key.Max}
	case yamlfile.ShapeIntExpr:
		return &node{Type: types{"integer", "string"}, Minimum: key.Min, Maximum: key.Max, MinLength: 1}
	case yamlfile.ShapeExpr, yamlfile.ShapeCond:
		return &node{Type: scalar().Type, MinLength: 1}
	case yamlfile.ShapeDuration:
		return &node{Type: types{"string"}, Pattern: durationPattern}
	case yamlfile.ShapeText:
		return g.text()
	case yamlfile.ShapeGiven:
		given := g.text()
		given.Type, given.Items = append(given.Type, "array"), g.text()
		return given
	case yamlfile.ShapeNames:
		return &node{Type: append(scalar().Type, "array"), Items: scalar()}
	case yamlfile.ShapeList:
		return &node{Type: types{"array"}, Items: g.value(yamlfile.Elem(t), key)}
	case yamlfile.ShapeNamed, yamlfile.ShapeMap:
		return g.mapping(t, key, shape)
	case yamlfile.ShapeKeys:
		return g.object(t)
	case yamlfile.ShapeStep:
		return g.define("step", g.step)
	case yamlfile.ShapeNone:
		g.err = fmt.Errorf("key %q has the Go type %s, which cannot be read from YAML", key.Name, t)
	}
	return &node{}
}

// extends describes one reference to a recipe, or a list of them. The loader takes it out before the rest is decoded.
func extends(description string) *node {
	one := recipeReference(false)
	either := *one
	either.Type, either.Items, either.Description = slices.Concat(one.Type, types{"array", "null"}), one, description
	return &either
}

func recipeReference(partial bool) *node {
	one := (&generator{extendable: partial}).object(reflect.TypeFor[library.Pinned]())
	one.Type = append(one.Type, scalar().Type...)
	return one
}

// usedRecipe describes a reference to a recipe, or the whole recipe, as a resolved one has it.
func usedRecipe(partial bool) *node {
	return &node{Type: recipeReference(false).Type, If: &node{Type: types{"object"}, Required: []string{"steps"}}, Else: recipeReference(partial)}
}

func (g *generator) text() *node {
	path := scalar()
	path.Description = "A file that holds the text, relative to this one."
	literal := ofType("boolean")
	literal.Description = "Take the file as it is, and not as a template."
	text := &node{Type: append(scalar().Type, "object"), Properties: map[string]*node{"file": path, "literal": literal.orNull()}, AdditionalProperties: false}
	if !g.extendable {
		text.Required = []string{"file"}
	}
	return text
}

func (g *generator) mapping(t reflect.Type, key yamlfile.Key, shape yamlfile.Shape) *node {
	values := g.value(yamlfile.Elem(t), key)
	if g.extendable {
		values = values.orNull()
	}
	if shape == yamlfile.ShapeNamed {
		return &node{Type: types{"object"}, AdditionalProperties: values, PatternProperties: freeKeys()}
	}
	return &node{Type: types{"object", "null"}, AdditionalProperties: values}
}

func (g *generator) object(t reflect.Type) *node {
	return g.enter(t, func() *node {
		object := &node{Type: types{"object"}, Properties: map[string]*node{}, PatternProperties: freeKeys(), AdditionalProperties: false}
		for _, key := range yamlfile.Keys(t) {
			property := g.value(key.GoType, key)
			if key.Type == "recipe" {
				property = usedRecipe(g.extendable)
			}
			if key.Required && !g.extendable {
				object.Required = append(object.Required, key.Name)
			} else {
				property = property.orNull()
			}
			property.Description = key.Doc
			if problems := yamlfile.Decode(key.Name, []byte(key.Default), &property.Default); problems != nil {
				g.err = fmt.Errorf("the default of a key of %s: %w", t, problems)
			}
			object.Properties[key.Name] = property
		}
		if yamlfile.TakesText(t) {
			maps.Copy(object.Properties, g.text().Properties)
		}
		if yamlfile.TakesScalar(t) {
			object.Type = append(object.Type, scalar().Type...)
		}
		if object.Required == nil {
			return object.orNull()
		}
		return object
	})
}

func (g *generator) step() *node {
	step := g.object(reflect.TypeFor[schema.Step]())
	step.Type, step.Required = types{"object"}, []string{"id"}
	for name, kind := range g.kinds {
		step.Properties[name] = g.value(kind, yamlfile.Key{Name: name})
	}
	if g.kinds == nil {
		step.AdditionalProperties = nil
	}
	return step
}

// requirements returns a schema that checks only that required keys are there, or nil if there are none.
func (g *generator) requirements(t reflect.Type) *node {
	switch shape := yamlfile.ShapeOf(t); shape {
	case yamlfile.ShapeKeys:
		return g.enter(t, func() *node { return g.requiredKeys(t) })
	case yamlfile.ShapeText, yamlfile.ShapeGiven:
		return &node{Required: []string{"file"}}
	case yamlfile.ShapeStep:
		return g.define("completeStep", g.completeStep)
	case yamlfile.ShapeList, yamlfile.ShapeNamed, yamlfile.ShapeMap:
		inner := g.requirements(yamlfile.Elem(t))
		if inner == nil {
			return nil
		}
		if shape == yamlfile.ShapeList {
			return &node{Items: inner}
		}
		return &node{AdditionalProperties: inner, PatternProperties: freeKeys()}
	}
	return nil
}

func (g *generator) requiredKeys(t reflect.Type) *node {
	object := &node{Properties: map[string]*node{}}
	for _, key := range yamlfile.Keys(t) {
		inner := g.requirements(key.GoType)
		if key.Type == "recipe" {
			inner = usedRecipe(false)
		}
		if key.Required {
			object.Required, inner = append(object.Required, key.Name), cmp.Or(inner, &node{})
			inner.Not = ofType("null")
		}
		if inner != nil {
			object.Properties[key.Name] = inner
		}
	}
	if object.Required == nil && len(object.Properties) == 0 {
		return nil
	}
	return object
}

func (g *generator) completeStep() *node {
	step := &node{Properties: map[string]*node{}}
	for _, name := range slices.Sorted(maps.Keys(g.kinds)) {
		step.OneOf = append(step.OneOf, &node{Required: []string{name}})
		if kind := g.requirements(g.kinds[name]); kind != nil {
			if kind.Required != nil {
				kind.Type = types{"object"}
			}
			step.Properties[name] = kind
		}
	}
	return step
}

// define returns a reference to a schema that may refer to itself, and builds it the first time.
func (g *generator) define(name string, build func() *node) *node {
	if g.definitions[name] == nil {
		g.definitions[name] = &node{}
		g.definitions[name] = build()
	}
	return reference(name)
}

func (g *generator) enter(t reflect.Type, build func() *node) *node {
	if slices.Contains(g.open, t) {
		return &node{}
	}
	g.open = append(g.open, t)
	defer func() { g.open = g.open[:len(g.open)-1] }()
	return build()
}
