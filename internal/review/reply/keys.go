package reply

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// itemKeys says how to read the keys of a finding or a response, so that none of its text is lost.
type itemKeys struct {
	own []string
	// aliases are other names for an own key. They count where the item leaves that key empty.
	aliases map[string]string
	// rest is the own key to whose text all other members are added.
	rest string
}

var findingKeys = itemKeys{
	own: []string{"title", "severity", "certainty", "detail", "fix", "category", "effort", "file", "line", "end_line", "quote", "replacement"},
	aliases: map[string]string{
		"description": "detail", "details": "detail", "explanation": "detail", "message": "detail", "body": "detail",
		"suggestion": "fix", "recommendation": "fix", "suggested_fix": "fix",
		"path": "file", "file_path": "file", "filepath": "file", "filename": "file", "location": "file",
		"line_number": "line", "linenumber": "line", "start_line": "line", "line_start": "line", "lines": "line",
		"line_end": "end_line", "endline": "end_line", "snippet": "quote",
	},
	rest: "detail",
}

var responseKeys = itemKeys{
	own:     []string{"id", "stance", "severity", "reason", "same_as"},
	aliases: map[string]string{"finding_id": "id", "duplicate_of": "same_as", "sameas": "same_as", "rationale": "reason", "explanation": "reason"},
	rest:    "reason",
}

func (f Form) findingKeys() itemKeys {
	keys := findingKeys
	if f.Sources {
		keys.own = append(slices.Clip(keys.own), "sources")
	}
	return keys
}

func (f Form) responseKeys() itemKeys {
	keys := responseKeys
	if f.Kind == Recheck {
		keys.own = append(slices.Clip(keys.own), "quote")
	}
	return keys
}

// rename returns an item with only its own keys. What is no object is returned as it is.
func (k itemKeys) rename(item json.RawMessage) json.RawMessage {
	var given map[string]json.RawMessage
	if json.Unmarshal(item, &given) != nil {
		return item
	}
	renamed := map[string]json.RawMessage{}
	for key, value := range given {
		if name := strings.ToLower(key); slices.Contains(k.own, name) {
			renamed[name] = value
			delete(given, key)
		}
	}
	var added []string
	for _, name := range []string{"line", "end_line"} {
		if text, _ := readText(renamed[name]); text == "0" {
			delete(renamed, name) // it stands for no line, so an alias may give one
		} else if hasMoreThanLines(text) {
			added = append(added, name+": "+text)
		}
	}
	keys := slices.Sorted(maps.Keys(given))
	// A location may be a function's name, so any other word for the file comes first.
	if i := slices.IndexFunc(keys, func(key string) bool { return strings.EqualFold(key, "location") }); i >= 0 {
		keys = slices.Concat(keys[:i], keys[i+1:], keys[i:i+1])
	}
	for _, key := range keys {
		value, name := given[key], k.aliases[strings.ToLower(key)]
		text, err := readText(value)
		switch {
		case isEmpty(value):
		case err != nil:
			added = append(added, key+": "+string(value))
		case name != "" && isEmpty(renamed[name]) && (!strings.HasSuffix(name, "line") || lineNumbers().MatchString(text)):
			renamed[name] = value
			if strings.HasSuffix(name, "line") && hasMoreThanLines(text) {
				added = append(added, key+": "+text)
			}
		default:
			added = append(added, key+": "+text)
		}
	}
	if text, err := readText(renamed[k.rest]); err == nil && len(added) > 0 {
		renamed[k.rest] = json.RawMessage(quote(text + "\n\n" + strings.Join(added, "\n\n")))
	}
	encoded, _ := json.Marshal(renamed) // its values were decoded from JSON
	return encoded
}

// hasMoreThanLines reports whether a text starts with a line or a range and then goes on, as "10, 25" does.
func hasMoreThanLines(text string) bool {
	read := lineNumbers().FindString(text)
	return read != "" && read != text
}
