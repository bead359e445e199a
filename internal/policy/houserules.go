package policy

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// houseRuleFiles are tried in order, since a CLAUDE.md beside an AGENTS.md mostly repeats it.
var houseRuleFiles = []string{"AGENTS.md", "CLAUDE.md"}

// HouseRules returns the instructions for coding agents in the top folder and in each folder above
// one of the paths, from the top down. A file that read refuses, such as an ignored one, counts as absent.
func HouseRules(read func(name string) (string, error), paths []string) []Document {
	folders := map[string]bool{".": true}
	for _, name := range paths {
		for dir := path.Dir(name); fs.ValidPath(name) && !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	var found []Document
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		for _, file := range houseRuleFiles {
			name := path.Join(dir, file)
			if text, err := read(name); err == nil && strings.TrimSpace(text) != "" {
				found = append(found, Document{name, text})
				break
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Document) int { return strings.Count(a.Name, "/") - strings.Count(b.Name, "/") })
	return found
}
