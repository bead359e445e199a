package library

import (
	"slices"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

// merger lays the layers of one recipe over each other.
type merger struct {
	*loader
	// layer is the one that is being applied.
	layer *layer
	// deletedBy names the file that deleted each step, role, input or output.
	deletedBy map[string]string
}

// mergeRecipe lays a recipe over the one that it extends. It changes both trees, so neither can be used again.
func (m *merger) mergeRecipe(base, child *yamlfile.Node) *yamlfile.Node {
	base.Take("aliases")
	if inherited, own := base.Get("name"), child.Get("name"); inherited != nil && own != nil && inherited.Value != own.Value {
		base.Take("examples") // they spell the old name, and so would run the wrong recipe
	}
	if inherited, own := base.Get("gate"), child.Get("gate"); inherited.Is(yamlfile.List) && own.Is(yamlfile.List) {
		own.Items = slices.Concat(m.inherited(inherited, true), own.Items)
	}
	return m.mergeMapping("", base, child)
}

// inherited returns those items of a list that the layer's own bases wrote or, with false, the others.
func (m *merger) inherited(list *yamlfile.Node, wanted bool) []*yamlfile.Node {
	return slices.DeleteFunc(slices.Clone(itemsOf(list)), func(item *yamlfile.Node) bool { return m.layer.bases[item.Pos.File] != wanted })
}

// keepOthers makes a layer replace only the items that it knows of, in the lists that add up. What a recipe beside it wrote stays.
func (m *merger) keepOthers(key string, base, child *yamlfile.Node) *yamlfile.Node {
	others := m.inherited(base, false)
	if len(others) == 0 || key != "gate" && key != "context" && key != "exclude" || child.Kind == yamlfile.Mapping || base.Kind == yamlfile.Mapping {
		return child
	}
	own := itemsOf(child)
	// Its bases' rules came first, and stay first.
	at := len(m.inherited(child, true))
	return &yamlfile.Node{Kind: yamlfile.List, Pos: child.Pos, Items: slices.Concat(own[:at], others, own[at:])}
}

// goneAlready reports whether a recipe beside the layer has deleted something. The layer may delete it
// too, but a change would bring half of it back, and is reported.
func (m *merger) goneAlready(what string, name schema.Name, deletes bool) bool {
	by := m.deletedBy[what+" "+name.Value]
	if by == "" || by == m.layer.name || m.layer.bases[by] {
		return false
	}
	if !deletes {
		m.report(name.Pos, "%q is changed here, but %s has deleted it; in extends, put that recipe after this one", name.Value, by)
	}
	return true
}

// merge returns the value of a key that a child sets. The base is nil if it inherits none.
func (m *merger) merge(key string, base, child *yamlfile.Node) *yamlfile.Node {
	switch {
	case child.Kind == yamlfile.Mapping:
		if !base.Is(yamlfile.Mapping) || base.NamesFile() && child.NamesFile() { // one text replaces another
			base = &yamlfile.Node{}
		}
		return m.mergeMapping(key, base, child)
	case key == "steps" && child.Kind == yamlfile.List && base.Is(yamlfile.List):
		child.Items = m.mergeSteps(base.Items, child.Items)
	case key == "steps":
		m.checkUnplaced(child)
	}
	return child
}

func (m *merger) mergeMapping(key string, base, child *yamlfile.Node) *yamlfile.Node {
	entries := slices.Clone(base.Entries)
	var names []string
	places := map[string]int{}
	for i, entry := range entries {
		names, places[entry.Key.Value] = append(names, entry.Key.Value), i
	}
	for _, entry := range child.Entries {
		place, inherited := places[entry.Key.Value]
		if inherited && !declaresNames(key) {
			entry.Value = m.keepOthers(entry.Key.Value, entries[place].Value, entry.Value)
		}
		switch {
		case m.full():
		case inherited && entry.Value.Kind == yamlfile.Null:
			entries[place].Value = nil
			m.deletedBy[key+" "+entry.Key.Value] = m.layer.name
		case inherited:
			entry.Value = m.merge(entry.Key.Value, entries[place].Value, entry.Value)
			entries[place] = entry
		case declaresNames(key) && key != "fields" && m.goneAlready(key, entry.Key, entry.Value.Kind == yamlfile.Null):
		case isWrittenNull(entry.Value) && m.deletedBy[key+" "+entry.Key.Value] != "":
		case isWrittenNull(entry.Value) && declaresNames(key) && !entry.Free():
			m.report(entry.Key.Pos, "there is nothing to delete: %s", plaintext.Unknown("name", entry.Key.Value, names))
		default:
			// A null stays, so that the decoder can tell whether its key is misspelt.
			entry.Value = m.merge(entry.Key.Value, nil, entry.Value)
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
