// Package formats names the files that prr reads and writes, and gives the JSON Schema of each.
package formats

import (
	"errors"
	"reflect"

	"example.com/prr/internal/authoring/jsonschema"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/eval/suite"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/replay/recipetest"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

// Names returns the formats that have a schema.
func Names() []string { return []string{"recipe", "config", "test", "result", "ignore", "suite"} }

// FileName returns what a format's schema is called in a folder of them.
func FileName(format string) string { return format + ".schema.json" }

// Schema returns the JSON Schema of a format.
func Schema(format string) ([]byte, error) {
	switch format {
	case "recipe":
		kinds := map[string]reflect.Type{}
		for _, kind := range steps.All() {
			kinds[kind.Name] = reflect.TypeOf(kind.New())
		}
		return jsonschema.ForYAML("prr recipe", reflect.TypeFor[schema.Recipe](), kinds)
	case "config":
		return jsonschema.ForYAML("prr config", reflect.TypeFor[schema.Config](), nil)
	case "test":
		return jsonschema.ForYAML("prr recipe test", reflect.TypeFor[recipetest.File](), nil)
	case "result":
		return jsonschema.ForJSON("prr result", reflect.TypeFor[schema.Result]())
	case "suite":
		return jsonschema.ForYAML("prr eval suite", reflect.TypeFor[suite.File](), nil)
	case "ignore":
		return jsonschema.ForYAML("prr ignore file", policy.IgnoreFormat(), nil)
	}
	return nil, errors.New(plaintext.Unknown("schema", format, Names()))
}
