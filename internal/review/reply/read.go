package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

const (
	maxFindings = 500
	maxShown    = 120
)

// Reply is a model's answer in any form.
type Reply struct {
	// Text is the prose, the document or the summary.
	Text   string
	Fields []schema.FieldValue
	// Findings have the sources that the model named, if any, in RaisedBy.
	Findings []schema.Finding
	// Responses have no Role: the caller knows whom it asked.
	Responses []ledger.Response
}

// Read checks a reply against the form. The prompt tells an answer from an echo.
// The error is worded for the model, which gets one chance to repair its reply.
func (f Form) Read(text, prompt string) (Reply, error) {
	if !f.isJSON() {
		return readProse(text, f.Kind)
	}
	answers := f.answers(text, prompt)
	if len(answers) == 0 {
		return Reply{}, fmt.Errorf("it holds no JSON object with %q; it begins %q", f.keys()[0], plaintext.Line(text, maxShown))
	}
	// The last word counts, but an empty answer never hides a fuller or a broken one.
	var blank *Reply
	for _, answer := range slices.Backward(answers) {
		reply, err := f.decode(answer)
		if err != nil || len(reply.Findings)+len(reply.Responses) > 0 || f.Kind == Fields {
			return reply, err
		}
		if blank == nil {
			blank = &reply
		}
	}
	return *blank, nil
}

// answers returns the objects that are meant as an answer in this form, broken ones too.
func (f Form) answers(text, prompt string) []candidate {
	key, whole := f.keys()[0], unfence(strings.TrimSpace(text))
	return slices.DeleteFunc(findObjects(text), func(c candidate) bool {
		_, meant := c.members[key]
		if c.members == nil {
			meant = slices.ContainsFunc(f.keys(), func(k string) bool { return strings.Contains(c.raw, `"`+k+`"`) })
		}
		echoed := c.members != nil && c.raw != whole && strings.Contains(prompt, c.raw)
		return !meant || echoed || c.raw == f.shape().example()
	})
}

func (f Form) decode(answer candidate) (Reply, error) {
	key := f.keys()[0]
	switch {
	case answer.cutOff:
		return Reply{}, errors.New("its JSON is cut off before the end")
	case answer.members == nil:
		return Reply{}, fmt.Errorf("its JSON is not valid near %q", plaintext.Line(answer.raw[max(0, len(answer.raw)-maxShown):], maxShown))
	case string(answer.members[key]) == "null":
		return Reply{}, fmt.Errorf("%q is null", key)
	}
	if message := errorMessage(answer.members); message != "" {
		return Reply{}, fmt.Errorf("it reports an error: %s", message)
	}
	var (
		reply Reply
		err   error
	)
	for _, key := range f.keys() {
		raw := answer.members[key]
		switch key {
		case "findings":
			reply.Findings, err = readList(raw, readFinding)
		case "responses":
			reply.Responses, err = readList(raw, f.readResponse)
		case "fields":
			reply.Fields, err = f.readFields(raw)
		default:
			reply.Text, err = readText(raw)
		}
		if err != nil {
			return Reply{}, fmt.Errorf("%s: %w", key, err)
		}
	}
	return reply, nil
}

func readText(raw json.RawMessage) (string, error) {
	var text word
	if raw != nil && json.Unmarshal(raw, &text) != nil {
		return "", errors.New("must be a string")
	}
	return string(text), nil
}

func readList[Wire, Item any](raw json.RawMessage, read func(Wire) (Item, error)) ([]Item, error) {
	var rawItems []json.RawMessage
	if raw != nil && json.Unmarshal(raw, &rawItems) != nil {
		return nil, errors.New("must be a list")
	}
	if len(rawItems) > maxFindings {
		return nil, fmt.Errorf("has %d items; the limit is %d", len(rawItems), maxFindings)
	}
	items := make([]Item, len(rawItems))
	for i, rawItem := range rawItems {
		var wire Wire
		if json.Unmarshal(rawItem, &wire) != nil {
			return nil, fmt.Errorf("item %d must be an object whose values are strings and numbers", i+1)
		}
		var err error
		if items[i], err = read(wire); err != nil {
			return nil, fmt.Errorf("item %d %w", i+1, err)
		}
	}
	return items, nil
}

func (f Form) readFields(raw json.RawMessage) ([]schema.FieldValue, error) {
	var given map[string]any
	if raw != nil && json.Unmarshal(raw, &given) != nil {
		return nil, errors.New("must be an object")
	}
	values := make([]schema.FieldValue, len(f.Fields))
	for i, declared := range f.Fields {
		value, err := field.Default(declared)
		if v := given[declared.Name.Value]; v != nil && (v != "" || declared.Default == nil) {
			value, err = field.Read(declared, v)
		}
		if err != nil {
			return nil, fmt.Errorf("%s %w", declared.Name.Value, err)
		}
		values[i] = schema.FieldValue{Name: declared.Name.Value, Title: field.Title(declared), Value: value}
	}
	return values, nil
}

// errorMessage returns the error that a service put where the answer should be, if any.
func errorMessage(members map[string]json.RawMessage) string {
	switch message := string(members["error"]); message {
	case "", "null", `""`, "false":
		return ""
	default:
		return plaintext.Line(message, maxShown)
	}
}
