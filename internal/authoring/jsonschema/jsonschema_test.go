package jsonschema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"

	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/recipes"
	"example.com/prr/schema"
)

type dispatch struct {
	To     schema.Names   `yaml:"to,required"`
	Argv   []schema.Text  `yaml:"argv"`
	Fields []schema.Field `yaml:"fields"`
}

type repeat struct {
	Steps []schema.Step `yaml:"steps,required"`
	Max   schema.Int    `yaml:"max" min:"1"`
}

type stop struct {
	Fail schema.Cond `yaml:"fail"`
}

type use struct {
	Recipe schema.Name `yaml:"recipe,required" written:"recipe"`
}

var kinds = map[string]reflect.Type{
	"dispatch": reflect.TypeFor[dispatch](), "repeat": reflect.TypeFor[*repeat](), "stop": reflect.TypeFor[stop](),
	"use": reflect.TypeFor[use](),
}

// compile also checks the schema against the draft's own schema.
func compile(t *testing.T, data []byte) *validator.Schema {
	t.Helper()
	document, err := validator.UnmarshalJSON(bytes.NewReader(data))
	require.NoError(t, err)
	compiler := validator.NewCompiler()
	require.NoError(t, compiler.AddResource("schema.json", document))
	compiled, err := compiler.Compile("schema.json")
	require.NoError(t, err)
	return compiled
}

func yamlSchema(t *testing.T, root reflect.Type, kinds map[string]reflect.Type) func(text string) error {
	t.Helper()
	data, err := ForYAML("test", root, kinds)
	require.NoError(t, err)
	compiled := compile(t, data)
	return func(text string) error {
		var value any
		require.NoError(t, yaml.Unmarshal([]byte(text), &value), text)
		return compiled.Validate(value)
	}
}

func TestRecipes(t *testing.T) {
	validate := yamlSchema(t, reflect.TypeFor[schema.Recipe](), kinds)
	const head = "version: 1\nname: r\n"
	for _, text := range []string{
		head + "x-r: &r {persona: {file: a.md}, x-note: 1}\nroles: {x-a: 1, a: *r, b: }\nsteps: [{id: a, if: true, stop: }]",
		head + "steps: [{id: a, repeat: {max: inputs.n, steps: [{id: b, dispatch: {to: x, argv: [a, 1, {file: b}]}}]}}]",
		"extends: review",
		"extends: review\nroles: {a: {persona: {literal: true}}, b: {persona: {file: a.md, literal: null}}}",
		"extends: review\nsteps: [{id: a, use: {recipe: {commit: abc}}}]",
		"extends: review\nname: null\nroles: {a: null}\noutputs: {a: null}\nsteps: [{id: a, dispatch: null}, {id: b, if: x}, {id: c, repeat: {max: 2}}]",
	} {
		assert.NoError(t, validate(text), text)
	}
	for _, text := range []string{
		head,
		head + "steps:",
		head + "steps: []\nroles: {a: {persona: {literal: true}}}",
		head + "steps: [{id: a, use: {recipe: {commit: abc}}}]",
		head + "steps: []\nnaame: x",
		head + "steps: [{id: a}]",
		head + "steps: [{stop: {}}]",
		head + "steps: [{id: a, stop: {}, dispatch: {to: x}}]",
		head + "steps: [{id: a, dispatch: }]",
		head + "steps: [{id: a, repeat: {steps: [{id: b, dispatch: {}}]}}]",
		head + "steps: []\ngate: [{fail-if: x}]",
		"extends: review\nsteps: [{id: a, dispach: {}}]",
		"extends: review\nsteps: [{id: a, repeat: {max: 0}}]",
		"extends: review\nsteps: [{id: a, repeat: {max: 2.5}}]",
		"extends: review\nroles: {a: {access: write}}",
		"extends: review\nroles: {a: {timeout: 30}}",
		"extends: review\nroles: {a: {persona: {path: a.md}}}",
	} {
		assert.Error(t, validate(text), text)
	}
}

func TestBuiltinRecipes(t *testing.T) {
	validate := yamlSchema(t, reflect.TypeFor[schema.Recipe](), nil)
	files, err := fs.Glob(recipes.Builtin(), "*.yaml")
	require.NoError(t, err)
	files = slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, ".test.yaml") })
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := fs.ReadFile(recipes.Builtin(), file)
		require.NoError(t, err)
		assert.NoError(t, validate(string(text)), file)
	}
}

func TestConfig(t *testing.T) {
	validate := yamlSchema(t, reflect.TypeFor[schema.Config](), nil)
	assert.NoError(t, validate("# nothing set"))
	assert.NoError(t, validate("providers: {mine: {command: [llm, 1], price: {input: 1.25, output: 10}}}\nroles: {judge: mine}"))
	assert.Error(t, validate("providers: {mine: {price: {input: 1}}}"))
}

func TestTheSchemaAcceptsWhatTheDecoderDoes(t *testing.T) {
	values := []string{
		"", "null", `""`, "word", "read", "true", "0", "1", "500", "2.5", "90s", "+1.h.5m", "[]", "[a, 1, false]", "[staged]", "[null]",
		"[{}]", "{}", "{a: }", "{a: 1}", "{a: {}}", "{x-a: [1]}", "{input: 1, output: 2}", "[{message: m}]", "[{id: a, stop: }]",
	}
	for root, rest := range map[reflect.Type]string{
		reflect.TypeFor[schema.Recipe](): "<<: {version: 1, name: r, steps: []}", reflect.TypeFor[dispatch](): "<<: {to: a}",
		reflect.TypeFor[repeat](): "<<: {steps: []}", reflect.TypeFor[schema.Config](): "", reflect.TypeFor[schema.ProviderConfig](): "",
		reflect.TypeFor[schema.Role](): "", reflect.TypeFor[schema.Field](): "", reflect.TypeFor[schema.Limits](): "",
		reflect.TypeFor[schema.SubjectRules](): "", reflect.TypeFor[schema.Section](): "",
	} {
		validate := yamlSchema(t, root, kinds)
		for _, key := range yamlfile.Keys(root) {
			accepted := 0
			for _, value := range values {
				text := fmt.Sprintf("%s: %s\n%s", key.Name, value, rest)
				if yamlfile.Decode("f.yaml", []byte(text), reflect.New(root).Interface()) == nil {
					accepted++
					assert.NoError(t, validate(text), text)
				}
			}
			assert.Positive(t, accepted, key.Name)
		}
	}
}

func TestEditorsGetDocsAndDefaults(t *testing.T) {
	data, err := ForYAML("limits", reflect.TypeFor[schema.Limits](), nil)
	require.NoError(t, err)
	calls := compile(t, data).Properties["calls"]
	assert.Equal(t, "The most model calls.", calls.Description)
	assert.Equal(t, json.Number("500"), *calls.Default)
}

func TestUnreadableTypesAreRefused(t *testing.T) {
	type broken struct {
		Done chan bool `yaml:"done" json:"done"`
	}
	_, err := ForYAML("broken", reflect.TypeFor[broken](), nil)
	assert.ErrorContains(t, err, "chan bool")
	_, err = ForJSON("broken", reflect.TypeFor[broken]())
	assert.ErrorContains(t, err, "chan bool")
}

func TestJSON(t *testing.T) {
	data, err := ForJSON("result", reflect.TypeFor[schema.Result]())
	require.NoError(t, err)
	assert.Contains(t, compile(t, data).Required, "outcome")

	type report struct {
		Remarks []schema.Remark `json:"remarks"`
		Usage   *schema.Usage   `json:"usage"`
		Note    string          `json:"note,omitempty"`
	}
	data, err = ForJSON("report", reflect.TypeFor[report]())
	require.NoError(t, err)
	compiled := compile(t, data)
	written, err := json.Marshal(report{Remarks: []schema.Remark{{Stance: schema.Accept}}, Usage: &schema.Usage{}})
	require.NoError(t, err)
	for text, valid := range map[string]bool{
		string(written): true,
		`{"remarks": [], "usage": null, "later": 1}`: true,
		`{"remarks": []}`: false,
		`{"remarks": [{"role": "a", "stance": "shrug", "reason": ""}], "usage": null}`: false,
	} {
		value, err := validator.UnmarshalJSON(bytes.NewReader([]byte(text)))
		require.NoError(t, err)
		assert.Equal(t, valid, compiled.Validate(value) == nil, text)
	}
}
