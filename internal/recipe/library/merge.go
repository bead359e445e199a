package library

import (
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

// merger lays the layers of one recipe over each other.
type merger struct {
	*loader
	// layer is the one that is being applied.
	layer *layer
	// deletedBy and writtenBy name the files that deleted each key or step, and whose value for a key was overridden.
	deletedBy, writtenBy map[string][]string
	// deleted holds the steps that the layer deletes. They go last, so that a new step can take the place of one.
	deleted map[*yamlfile.Node]bool
}

// keyPath leads to a value, from the top of the recipe or from a step.
type keyPath []string

func stepPath(id string) keyPath { return keyPath{"step " + id} }

func (p keyPath) to(key string) keyPath { return append(slices.Clip(p), key) }

func (p keyPath) String() string { return strings.Join(p, "\n") }

func (p keyPath) last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

func (p keyPath) is(keys ...string) bool { return slices.Equal(p, keys) }

// addsUp reports whether the value is a list in which recipes beside each other keep their own items.
func (p keyPath) addsUp() bool {
	return p.is("gate") || p.is("context") || p.is("subject", "exclude") || len(p) == 3 && p.is("roles", p[1], "context")
}

// shapes gives the kind of each key that is merged with the inherited one. A value of another kind would erase that.
var shapes = map[string]yamlfile.Kind{"gate": yamlfile.List, "steps": yamlfile.List, "roles": yamlfile.Mapping, "subject": yamlfile.Mapping}

// mergeRecipe lays a recipe over the one that it extends. It changes both trees, so neither can be used again.
func (m *merger) mergeRecipe(base, child *yamlfile.Node) *yamlfile.Node {
	base.Take("aliases")
	if inherited, own := base.Get("name"), child.Get("name"); inherited != nil && own != nil && inherited.Value != own.Value {
		base.Take("examples") // they spell the old name, and so would run the wrong recipe
	}
	for _, entry := range base.Entries {
		// Once it is overridden, the decoder would never see the mistake.
		if want, has := shapes[entry.Key.Value]; has && entry.Value.Kind != want && child.Get(entry.Key.Value) != nil && !entry.Value.Is(yamlfile.Null) {
			m.decode(yamlfile.Tree{Root: &yamlfile.Node{Kind: yamlfile.Mapping, Pos: base.Pos, Entries: []yamlfile.Entry{entry}}, Files: m.texts, Partial: true})
		}
	}
	if own := child.Get("gate"); own.Is(yamlfile.Null) && !isWrittenNull(own) {
		child.Take("gate") // it adds no rule, as when the only one is commented out
	}
	if inherited, own := base.Get("gate"), child.Get("gate"); inherited.Is(yamlfile.List) && own.Is(yamlfile.List) {
		own.Items = slices.Concat(m.inherited(inherited, true), own.Items)
	}
	merged := m.mergeMapping(nil, base, child)
	m.dropDeleted(merged)
	return merged
}

func (m *merger) dropDeleted(n *yamlfile.Node) {
	n.Items = slices.DeleteFunc(n.Items, func(step *yamlfile.Node) bool { return m.deleted[step] })
	for _, item := range n.Items {
		m.dropDeleted(item)
	}
	for _, entry := range n.Entries {
		m.dropDeleted(entry.Value)
	}
}

// warnIfBlank notes a deletion that may be a slip, as when all that stood under a key is commented out.
func (m *merger) warnIfBlank(entry yamlfile.Entry) {
	if !isWrittenNull(entry.Value) && !entry.Free() && len(m.warnings) < maxReported {
		m.warnings = append(m.warnings, schema.Problem{Pos: entry.Key.Pos, Warning: true, Message: fmt.Sprintf(
			"%q is empty, which deletes the inherited one; write null if that is meant, or else leave the key out", entry.Key.Value)})
	}
}

// inherited returns those items of a list that the layer's own bases wrote or, with false, the others.
func (m *merger) inherited(list *yamlfile.Node, wanted bool) []*yamlfile.Node {
	return slices.DeleteFunc(slices.Clone(itemsOf(list)), func(item *yamlfile.Node) bool { return m.layer.bases[item.Pos.File] != wanted })
}

// keepOthers makes a layer replace only the items that it knows of, in the lists that add up. What a recipe beside it wrote stays.
func (m *merger) keepOthers(path keyPath, base, child *yamlfile.Node) *yamlfile.Node {
	if path.is("subject") && child.Kind == yamlfile.Null && len(m.inherited(base.Get("exclude"), false)) > 0 {
		each := &yamlfile.Node{Kind: yamlfile.Mapping, Pos: child.Pos}
		for _, entry := range base.Entries {
			each.Entries = append(each.Entries, yamlfile.Entry{Key: entry.Key, Value: child})
		}
		return each
	}
	others := m.inherited(base, false)
	if len(others) == 0 || !path.addsUp() || child.Kind == yamlfile.Mapping || base.Kind == yamlfile.Mapping {
		return child
	}
	own := itemsOf(child)
	// Its bases' rules came first, and stay first.
	at := len(m.inherited(child, true))
	return &yamlfile.Node{Kind: yamlfile.List, Pos: child.Pos, Items: slices.Concat(own[:at], others, own[at:])}
}

// knows reports whether the layer is, or extends, one of some files.
func (m *merger) knows(files []string) bool {
	return slices.ContainsFunc(files, func(name string) bool { return name == m.layer.name || m.layer.bases[name] })
}

func (m *merger) noteDeleted(path keyPath) {
	m.deletedBy[path.String()] = append(m.deletedBy[path.String()], m.layer.name)
}

// goneAlready reports whether a recipe beside the layer has deleted something. The layer may delete it
// too, but a change would bring half of it back, and is reported.
func (m *merger) goneAlready(path keyPath, name schema.Name, deletes bool) bool {
	by := m.deletedBy[path.String()]
	switch {
	case len(by) == 0 || m.knows(by):
		return false
	case deletes:
		m.noteDeleted(path)
	default:
		m.report(name.Pos, "%q is changed here, but %s has deleted it; in extends, put that recipe after this one", name.Value, by[0])
	}
	return true
}

// merge returns the value of a key that a child sets. The base is nil if it inherits none.
func (m *merger) merge(path keyPath, base, child *yamlfile.Node) *yamlfile.Node {
	switch {
	case child.Kind == yamlfile.Mapping:
		if !base.Is(yamlfile.Mapping) || base.NamesFile() && child.NamesFile() { // one text replaces another
			base = &yamlfile.Node{}
		}
		return m.mergeMapping(path, base, child)
	case path.last() == "steps" && child.Kind == yamlfile.List && base.Is(yamlfile.List):
		child.Items = m.mergeSteps(base.Items, child.Items)
	case path.last() == "steps":
		m.checkUnplaced(child)
	}
	return child
}

func (m *merger) mergeMapping(parent keyPath, base, child *yamlfile.Node) *yamlfile.Node {
	key := parent.last()
	entries := slices.Clone(base.Entries)
	var names []string
	places := map[string]int{}
	for i, entry := range entries {
		names, places[entry.Key.Value] = append(names, entry.Key.Value), i
	}
	for _, entry := range child.Entries {
		place, inherited := places[entry.Key.Value]
		path := parent.to(entry.Key.Value)
		if inherited {
			m.writtenBy[path.String()] = append(m.writtenBy[path.String()], entries[place].Key.Pos.File)
			entry.Value = m.keepOthers(path, entries[place].Value, entry.Value)
		}
		isNull := entry.Value.Kind == yamlfile.Null
		switch {
		case m.full():
		case inherited && isNull && !isWrittenNull(entry.Value) && declaresNames(key) && !m.knows(m.writtenBy[path.String()]):
			// It declares a name, as a recipe beside it did.
		case inherited && isNull:
			m.warnIfBlank(entry)
			m.noteDeleted(path)
			for _, inner := range entries[place].Value.Entries {
				m.noteDeleted(path.to(inner.Key.Value))
			}
			entries[place].Value = nil
		case inherited:
			entry.Value = m.merge(path, entries[place].Value, entry.Value)
			entries[place] = entry
		case declaresNames(key) && key != "fields" && m.goneAlready(path, entry.Key, isNull):
		case isWrittenNull(entry.Value) && len(m.deletedBy[path.String()]) > 0:
			m.noteDeleted(path)
		case isWrittenNull(entry.Value) && declaresNames(key) && !entry.Free():
			m.report(entry.Key.Pos, "there is nothing to delete: %s", plaintext.Unknown("name", entry.Key.Value, names))
		default:
			// A null stays, so that the decoder can tell whether its key is misspelt.
			entry.Value = m.merge(path, nil, entry.Value)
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
