package app

import (
	"slices"

	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/store"
)

// unread lists the policy and what prr itself writes, which are no part of what a reviewer reads:
// otherwise editing a judge's prompt would repeat every call.
func (p *Project) unread(recipe *Recipe, written []string) []string {
	except := []string{PolicyDir}
	for name, from := range recipe.Origins {
		switch from {
		case library.OriginProject:
			except = append(except, name)
		case library.OriginPath:
			written = append(slices.Clip(written), name)
		}
	}
	for _, name := range written {
		if path, inside := p.inside(name); inside {
			except = append(except, path)
		}
	}
	return except
}

// useCache lets the run reuse replies.
func (e *execution) useCache() {
	// A user with no cache folder has no cache.
	if cache, err := store.OpenCache(e.origin.Settings.Fresh); err == nil {
		e.session.Cache, e.session.Unread = cache, e.origin.Unread
	}
}
