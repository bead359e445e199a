package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

const reproduceGuide = "Paths start at the top of the repository. To decline, leave tests and fix empty, and say why in reason."

func testsShape() shape {
	return list("tests", shape{kind: "object", members: []shape{text("path", "the test's file"), text("content", "all of that file")}})
}

func fixShape() shape {
	return list("fix", shape{kind: "object", members: []shape{
		text("path", "the file to edit"),
		text("old", "text that the file holds exactly once, copied with its indentation"),
		text("new", "the text to put in its place"),
	}})
}

func readTests(raw json.RawMessage) ([]schema.TestFile, error) {
	return readExact(raw, []string{"path", "content"}, func(item map[string]string) schema.TestFile {
		return schema.TestFile{Path: item["path"], Content: item["content"]}
	})
}

func readFix(raw json.RawMessage) ([]schema.FixEdit, error) {
	return readExact(raw, []string{"path", "old", "new"}, func(item map[string]string) schema.FixEdit {
		return schema.FixEdit{Path: item["path"], Old: item["old"], New: item["new"]}
	})
}

// readExact reads a list of objects that have just these keys, each a string. Code is taken byte for
// byte and never guessed at: a missing "new" would otherwise read as a deletion.
func readExact[Item any](raw json.RawMessage, keys []string, build func(map[string]string) Item) ([]Item, error) {
	var given []map[string]json.RawMessage
	if raw != nil && json.Unmarshal(raw, &given) != nil {
		return nil, errors.New("must be a list of objects")
	}
	var items []Item
	for i, members := range given {
		texts := map[string]string{}
		for _, key := range slices.Sorted(maps.Keys(members)) {
			if !slices.Contains(keys, key) && !isEmpty(members[key]) {
				return nil, fmt.Errorf("item %d has the key %q; give only %s", i+1, plaintext.Line(key, maxShown), strings.Join(keys, ", "))
			}
		}
		for _, key := range keys {
			var text *string
			if json.Unmarshal(members[key], &text) != nil || text == nil {
				return nil, fmt.Errorf("item %d needs %q, as one string", i+1, key)
			}
			texts[key] = *text
		}
		texts["path"] = path.Clean(strings.TrimSpace(texts["path"]))
		items = append(items, build(texts))
	}
	return items, nil
}
