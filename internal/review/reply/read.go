package reply

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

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
	// Tests and Fix are empty if the model declined to reproduce a finding. Text then says why.
	Tests []schema.TestFile
	Fix   []schema.FixEdit
}

// Read checks a reply against the form. The whole prompt tells what the reply only quotes; for a Document
// it is the document that was sent. The error is worded for the model, which gets one chance to
// repair its reply.
func (f Form) Read(text, prompt string) (Reply, error) {
	if !f.isJSON() {
		return readProse(text, prompt, f.Kind)
	}
	content, err := f.scan(text, prompt)
	if err != nil {
		return Reply{}, err
	}
	answers, others := f.sortObjects(content)
	members, err := f.merge(answers)
	if err != nil {
		return Reply{}, err
	}
	if key := f.keys()[0]; members[key] == nil {
		return Reply{}, fmt.Errorf("it holds no JSON object with %q; it begins %q", key, plaintext.Line(text, maxShown))
	}
	reply, err := f.decode(members)
	if err == nil {
		err = f.checkNothingLeft(reply, answers, others, content.prose, prompt)
	}
	if err == nil {
		err = f.checkDefaults(members, others, content.prose)
	}
	if err != nil {
		return Reply{}, err
	}
	return reply, nil
}

func (f Form) decode(members map[string]json.RawMessage) (Reply, error) {
	var (
		reply Reply
		err   error
	)
	for _, key := range f.keys() {
		raw := members[key]
		switch key {
		case "findings":
			reply.Findings, err = readList(raw, f.findingKeys(), readFinding)
		case "responses":
			reply.Responses, err = readList(raw, f.responseKeys(), f.readResponse)
		case "tests":
			reply.Tests, err = readTests(raw)
		case "fix":
			reply.Fix, err = readFix(raw)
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

func readList[Wire, Item any](raw json.RawMessage, keys itemKeys, read func(Wire) (Item, error)) ([]Item, error) {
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
		if json.Unmarshal(keys.rename(rawItem), &wire) != nil {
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
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber() // 1.10 may be meant as a string
	if raw != nil && decoder.Decode(&given) != nil {
		return nil, errors.New("must be an object")
	}
	values := make([]schema.FieldValue, len(f.Fields))
	for i, declared := range f.Fields {
		value, err := field.Default(declared)
		if v := given[declared.Name.Value]; isGiven(declared, v) {
			value, err = field.Read(declared, v)
		}
		if err != nil {
			return nil, fmt.Errorf("%s %w", declared.Name.Value, err)
		}
		values[i] = schema.FieldValue{Name: declared.Name.Value, Title: field.Title(declared), Value: value}
	}
	return values, nil
}

// isGiven reports whether a value takes the place of a field's default.
func isGiven(declared schema.Field, value any) bool {
	return value != nil && (value != "" || declared.Default == nil)
}
