package library

import (
	"slices"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/yamlfile"
)

// mergeRecipe lays a recipe over the one that it extends. It changes both trees, so neither can be used again.
func (ld *loader) mergeRecipe(base, child *yamlfile.Node) *yamlfile.Node {
	base.Take("aliases")
	if inherited, own := base.Get("name"), child.Get("name"); inherited != nil && own != nil && inherited.Value != own.Value {
		base.Take("examples") // they spell the old name, and so would run the wrong recipe
	}
	if inherited, own := base.Get("gate"), child.Get("gate"); inherited.Is(yamlfile.List) && own.Is(yamlfile.List) {
		own.Items = slices.Concat(inherited.Items, own.Items)
	}
	return ld.mergeMapping("", base, child)
}

// merge returns the value of a key that a child sets. The base is nil if it inherits none.
func (ld *loader) merge(key string, base, child *yamlfile.Node) *yamlfile.Node {
	switch {
	case child.Kind == yamlfile.Mapping:
		if !base.Is(yamlfile.Mapping) {
			base = &yamlfile.Node{}
		}
		return ld.mergeMapping(key, base, child)
	case key == "steps" && child.Kind == yamlfile.List && base.Is(yamlfile.List):
		child.Items = ld.mergeSteps(base.Items, child.Items)
	case key == "steps":
		ld.checkUnplaced(child)
	}
	return child
}

func (ld *loader) mergeMapping(key string, base, child *yamlfile.Node) *yamlfile.Node {
	entries := slices.Clone(base.Entries)
	var names []string
	places := map[string]int{}
	for i, entry := range entries {
		names, places[entry.Key.Value] = append(names, entry.Key.Value), i
	}
	for _, entry := range child.Entries {
		place, inherited := places[entry.Key.Value]
		switch {
		case ld.full():
		case inherited && entry.Value.Kind == yamlfile.Null:
			entries[place].Value = nil
		case inherited:
			entry.Value = ld.merge(entry.Key.Value, entries[place].Value, entry.Value)
			entries[place] = entry
		case isWrittenNull(entry.Value) && declaresNames(key) && !entry.Free():
			ld.report(entry.Key.Pos, "there is nothing to delete: %s", plaintext.Unknown("name", entry.Key.Value, names))
		default:
			// A null stays, so that the decoder can tell whether its key is misspelt.
			entry.Value = ld.merge(entry.Key.Value, nil, entry.Value)
			entries = append(entries, entry)
		}
	}
	child.Entries = slices.DeleteFunc(entries, func(e yamlfile.Entry) bool { return e.Value == nil })
	return child
}

// isWrittenNull tells null, which asks for a deletion, from a key with nothing after it, which may also declare one.
func isWrittenNull(n *yamlfile.Node) bool { return n.Kind == yamlfile.Null && n.Value != "" }

// declaresNames reports whether the keys under a key are the writer's own names. There, a misspelt
// deletion would otherwise add something.
func declaresNames(key string) bool {
	return key == "inputs" || key == "roles" || key == "outputs" || key == "fields"
}
