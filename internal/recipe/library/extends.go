package library

import (
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/recipe/yamlfile"
)

const (
	// maxExtends is the longest chain of recipes that extend one another.
	maxExtends = 16
	// maxLayers is the most recipes that are merged into one.
	maxLayers = 64
)

// A layer is what one file of a recipe says by itself.
type layer struct {
	file
	root *yamlfile.Node
	// bases holds the names of all the files that it extends, directly or not.
	bases map[string]bool
}

// flatten returns the last file of a chain merged over all that it extends, or nil if it cannot.
// Each file is applied once, after those that it extends, so two recipes with one base add up.
func (ld *loader) flatten(chain []file) *yamlfile.Node {
	var layers []*layer
	if ld.collect(chain, &layers) == nil {
		return nil
	}
	merged := layers[0].root
	ld.checkUnplaced(merged.Get("steps"))
	m := &merger{loader: ld, deletedBy: map[string][]string{}, writtenBy: map[string][]string{}, deleted: map[*yamlfile.Node]bool{}}
	for _, m.layer = range layers[1:] {
		merged = m.mergeRecipe(merged, m.layer.root)
		if ld.full() || !ld.checkSteps(merged) {
			return nil
		}
	}
	ld.readSharedContext(merged)
	return merged
}

// collect adds the last file of a chain to layers, after all that it extends. It returns that layer, or nil if it cannot.
func (ld *loader) collect(chain []file, layers *[]*layer) *layer {
	own := &layer{file: chain[len(chain)-1], bases: map[string]bool{}}
	if own.root = ld.parse(own.file); own.root == nil {
		return nil
	}
	for _, reference := range itemsOf(own.root.Take("extends")) {
		base := ld.base(reference, chain, layers)
		if base == nil {
			// The file's own mistakes are still worth knowing.
			ld.decode(yamlfile.Tree{Root: own.root, Files: ld.texts, Partial: true})
			return nil
		}
		maps.Copy(own.bases, base.bases)
		own.bases[base.name] = true
	}
	*layers = append(*layers, own)
	return own
}

// base returns the layer that one entry of extends means, or nil.
func (ld *loader) base(reference *yamlfile.Node, chain []file, layers *[]*layer) *layer {
	f, ok := ld.follow(reference, chain[len(chain)-1])
	if !ok {
		return nil
	}
	if reference.Kind == yamlfile.Scalar && !IsPath(reference.Value) && slices.ContainsFunc(chain, f.is) {
		// The name is that of a recipe which is being put together, so it means the one beneath.
		if lower, err := ld.library.seenFrom(chain[len(chain)-1]).below(reference.Value, f).lookup(reference.Value); err == nil {
			f = lower
		}
	}
	if at := slices.IndexFunc(*layers, func(known *layer) bool { return known.is(f) }); at >= 0 {
		return (*layers)[at]
	}
	switch {
	case slices.ContainsFunc(chain, f.is):
		ld.report(reference.Pos, "extends goes round in a cycle: %s", describeCycle(chain, f))
	case len(chain) > maxExtends:
		ld.report(reference.Pos, "extends is nested more than %d deep; that is the limit", maxExtends)
	case len(*layers) >= maxLayers:
		ld.report(reference.Pos, "extends brings in more than %d recipes; that is the limit", maxLayers)
	default:
		return ld.collect(append(slices.Clip(chain), ld.record(f)), layers)
	}
	return nil
}

// describeCycle names the files of a chain, and then the one that it comes back to.
func describeCycle(chain []file, again file) string {
	var names []string
	for _, link := range chain {
		names = append(names, link.name)
	}
	return strings.Join(append(names, again.name), " -> ")
}

// itemsOf reads a value that is one item or a list of them.
func itemsOf(n *yamlfile.Node) []*yamlfile.Node {
	switch {
	case n == nil || n.Kind == yamlfile.Null:
		return nil
	case n.Kind == yamlfile.List:
		return n.Items
	}
	return []*yamlfile.Node{n}
}
