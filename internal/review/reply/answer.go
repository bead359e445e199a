package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
)

// isAnswer reports whether an object, even a broken one, has a member of this form.
func (f Form) isAnswer(o object) bool {
	return slices.ContainsFunc(f.keys(), func(key string) bool {
		return o.members[key] != nil || o.members == nil && strings.Contains(o.raw, `"`+key+`"`)
	})
}

func (f Form) isBlank(o object) bool {
	return o.members != nil && !slices.ContainsFunc(f.keys(), func(key string) bool { return !isEmpty(o.members[key]) })
}

func isEmpty(raw json.RawMessage) bool {
	return slices.Contains([]string{"", "null", `""`, "[]", "{}"}, strings.Join(strings.Fields(string(raw)), ""))
}

// isQuoted reports whether each line of an object is in the flattened prompt. after is the rest of the reply.
func isQuoted(o object, after, flatPrompt string) bool {
	text := o.raw
	if o.members == nil && !strings.HasSuffix(text, "}") {
		// Its start alone may be that of any answer.
		rest, _, closed := strings.Cut(after, "}")
		if !closed {
			return false
		}
		text += rest + "}"
	}
	for line := range strings.Lines(text) {
		if !strings.Contains(flatPrompt, flatten(line)) {
			return false
		}
	}
	return true
}

// flatten drops white space, and the numbers and marks that a prompt puts before lines.
func flatten(text string) string {
	var flat strings.Builder
	for line := range strings.Lines(text) {
		for part := range strings.FieldsSeq(strings.TrimLeft(line, " \t0123456789|:+-")) {
			flat.WriteString(part)
		}
	}
	return flat.String()
}

// sortObjects parts the objects that make up the answer from the others. What the prompt holds too is a quotation,
// unless the reply has no other answer and no words: those may be a refusal to give it.
func (f Form) sortObjects(c content) (answers, others []object) {
	key := f.keys()[0]
	var quoted []object
	for _, o := range c.objects {
		switch {
		case !f.isAnswer(o) || o.isDraft:
			others = append(others, o)
		case o.isQuoted:
			quoted = append(quoted, o)
		default:
			answers = append(answers, o)
		}
	}
	answered := slices.ContainsFunc(answers, func(o object) bool { return o.members[key] != nil })
	isBare := !hasWords(c.prose)
	for _, o := range quoted {
		if !answered && isBare && o.members[key] != nil {
			answers = append(answers, o)
		} else {
			others = append(others, o)
		}
	}
	return answers, others
}

var fenceWithLanguage = lazy.Regexp("(?i)(?:```|~~~) ?json")

// hasWords reports whether the text around a reply's objects is more than code fences and punctuation.
func hasWords(prose []string) bool {
	return strings.ContainsFunc(fenceWithLanguage().ReplaceAllString(strings.Join(prose, "\n"), ""), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// merge makes one answer of a reply's objects. Two members that differ are an error, since only the model
// knows which it meant. An empty one gives way to a full one, but not among responses, which can clear a finding.
func (f Form) merge(answers []object) (map[string]json.RawMessage, error) {
	merged := map[string]json.RawMessage{}
	for _, o := range answers {
		if err := f.checkWhole(o); err != nil {
			return nil, err
		}
		for _, key := range f.keys() {
			given, earlier := o.members[key], merged[key]
			switch mayGiveWay := key != "responses" || isEmpty(given) == isEmpty(earlier); {
			case given == nil:
			case earlier == nil || isEmpty(earlier) && mayGiveWay:
				merged[key] = given
			case isEmpty(given) && mayGiveWay:
			case !reflect.DeepEqual(decodeAny(given), decodeAny(earlier)):
				return nil, fmt.Errorf("it gives %q more than once; put all that you mean in one object, and quote no other", key)
			}
		}
	}
	return merged, nil
}

func (f Form) checkWhole(o object) error {
	switch key := f.keys()[0]; {
	case o.cutOff:
		return errors.New("its JSON is cut off before the end")
	case o.members == nil:
		return fmt.Errorf("its JSON is not valid, or repeats a key, near %q", plaintext.Line(o.raw[max(0, len(o.raw)-maxShown):], maxShown))
	case string(o.members[key]) == "null":
		return fmt.Errorf("%q is null", key)
	case errorMessage(o.members) != "":
		return fmt.Errorf("it reports an error: %s", errorMessage(o.members))
	}
	return nil
}

func decodeAny(raw json.RawMessage) (value any) {
	_ = json.Unmarshal(raw, &value) // it is part of a valid object
	return value
}
