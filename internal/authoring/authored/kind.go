package authored

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/app"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/yamlfile"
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

// byKeys tells a file's kind from its keys. Broken YAML counts as prr's, so that its mistakes are reported.
func byKeys(f File) Kind {
	if byName(f.Path) == Pack {
		return Pack
	}
	data, err := f.Read()
	text, textErr := yamlfile.Text(data)
	root, _ := yamlfile.Parse(f.Path, text)
	if err != nil || textErr != nil || root == nil {
		if kind := byName(f.Path); kind != Other {
			return kind
		}
		return Recipe
	}
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return root.Get(key) != nil })
	}
	switch {
	case has("extends"), has("steps", "roles", "gate") && has("name"), has("steps") && has("version", "roles"):
		return Recipe
	case has("cases") && slices.ContainsFunc(root.Get("cases").Items, isSuiteCase):
		return Suite
	case has("cases"):
		return Test
	case has("ignores"):
		return Ignore
	case has("providers", "confirm", "keep-runs"), has("roles") && !has("steps") && byName(f.Path) == Config:
		return Config
	case has("replies"), slices.ContainsFunc(root.Entries, func(e yamlfile.Entry) bool { return strings.Index(e.Key.Value, "/") > 0 }):
		return Replies
	}
	return Other
}

// isSuiteCase tells a case of prr eval from one of a recipe's test.
func isSuiteCase(item *yamlfile.Node) bool {
	return slices.ContainsFunc([]string{"commit", "base", "head", "bugs", "clean"}, func(key string) bool { return item.Get(key) != nil })
}
