package authored

import (
	"cmp"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

// byPlace tells a file's kind from its absolute path, if it is where prr looks for such files.
func byPlace(file string) Kind {
	file = filepath.ToSlash(file)
	in := func(folder string) bool { return strings.HasSuffix(path.Dir(file), "/"+app.PolicyDir+"/"+folder) }
	switch {
	case path.Base(file) == app.PolicyDir:
		return Policy
	case isTestName(file):
		return Test
	case strings.HasSuffix(file, "/"+policy.ConfigFile):
		return Config
	case strings.HasSuffix(file, "/"+policy.IgnoreFile):
		return Ignore
	case in("recipes") && yamlfile.HasExtension(file):
		return Recipe
	case in("context") && strings.EqualFold(path.Ext(file), ".md"):
		return Pack
	}
	return Other
}

// byName is the last resort for a file that the user named.
func byName(file string) Kind {
	if strings.EqualFold(filepath.Ext(file), ".md") {
		return Pack
	}
	return map[string]Kind{"config": Config, "ignore": Ignore, "replies": Replies}[filepath.Base(stem(file))]
}

// byKeys tells a file's kind from its keys, and whether most of them belong to that kind.
// Broken YAML counts as prr's, so that its mistakes are reported.
func byKeys(f File) (kind Kind, likely bool) {
	if byName(f.Path) == Pack {
		return Pack, true
	}
	data, err := f.Read()
	text, textErr := yamlfile.Text(data)
	root, _ := yamlfile.Parse(f.Path, text)
	if err != nil || textErr != nil || root == nil {
		return cmp.Or(byName(f.Path), Recipe), true
	}
	entries := slices.DeleteFunc(slices.Clone(root.Entries), yamlfile.Entry.Free)
	mostly := func(belongs func(yamlfile.Entry) bool) bool {
		return 2*len(slices.DeleteFunc(slices.Clone(entries), belongs)) < len(entries)
	}
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return root.Get(key) != nil })
	}
	hasNearly := func(key string) bool { return slices.ContainsFunc(entries, nearly(key)) }
	switch {
	case hasNearly("extends"), has("roles", "gate") && has("name"), hasNearly("steps") && has("name", "version", "roles"):
		return Recipe, mostly(keyOf[schema.Recipe]())
	case has("cases") && slices.ContainsFunc(root.Get("cases").Items, isSuiteCase):
		return Suite, mostly(nearly("version", "cases"))
	case has("cases"):
		return Test, isTestName(f.Path) || mostly(nearly("version", "cases"))
	case has("ignores"):
		return Ignore, mostly(nearly("version", "ignores"))
	case slices.ContainsFunc(entries, isReply):
		return Replies, has("replies") || mostly(isReply)
	case has("providers", "confirm", "keep-runs", "fallback", "author-may-waive"),
		has("roles") && (byName(f.Path) == Config || slices.ContainsFunc(root.Get("roles").Entries, isPin)):
		return Config, mostly(keyOf[schema.Config]())
	}
	return Other, false
}

// nearly allows for a misspelling, which must not hide a file.
func nearly(keys ...string) func(yamlfile.Entry) bool {
	return func(e yamlfile.Entry) bool { return plaintext.Nearest(e.Key.Value, keys) != "" }
}

func keyOf[Format any]() func(yamlfile.Entry) bool {
	var names []string
	for _, key := range yamlfile.Keys(reflect.TypeFor[Format]()) {
		names = append(names, key.Name)
	}
	return nearly(names...)
}

func isPin(role yamlfile.Entry) bool { return role.Value.Is(yamlfile.Scalar) }

// isReply holds for a scripted call, as STEP/ROLE, and for the scripted result of a step that calls no model.
func isReply(e yamlfile.Entry) bool {
	return e.Key.Value == "replies" || strings.Index(e.Key.Value, "/") > 0 ||
		slices.ContainsFunc([]string{"exit_code", "stdout", "stderr", "choice", "diff", "outcome"}, func(key string) bool {
			return e.Value.Get(key).Is(yamlfile.Scalar) || len(e.Value.Items) > 0 && e.Value.Items[0].Get(key).Is(yamlfile.Scalar)
		})
}

// isSuiteCase tells a case of prr eval from one of a recipe's test.
func isSuiteCase(item *yamlfile.Node) bool {
	return slices.ContainsFunc([]string{"commit", "base", "head", "bugs", "clean"}, func(key string) bool { return item.Get(key) != nil })
}
