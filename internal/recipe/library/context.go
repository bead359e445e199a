package library

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

// These are the limits of all context, applied early so that no glob reads a whole repository.
const maxContextBytes, maxContextFiles = 512 << 10, 500

// readSharedContext reads the context that shared files name, from their own commits. Each such entry
// becomes the names of its files, which WithShared serves.
func (ld *loader) readSharedContext(root *yamlfile.Node) {
	lists := []*yamlfile.Node{root.Get("context")}
	if roles := root.Get("roles"); roles != nil {
		for _, role := range roles.Entries {
			lists = append(lists, role.Value.Get("context"))
		}
	}
	for _, list := range lists {
		entries := itemsOf(list)
		if !slices.ContainsFunc(entries, ld.isSharedContext) {
			continue
		}
		var items []*yamlfile.Node
		for _, entry := range entries {
			if !ld.isSharedContext(entry) {
				items = append(items, entry)
				continue
			}
			names, err := ld.readContext(ld.files[entry.Pos.File], entry.Value)
			if err != nil {
				ld.report(entry.Pos, "%v", err)
			}
			for _, name := range names {
				item := *entry
				item.Value = name
				items = append(items, &item)
			}
		}
		*list = yamlfile.Node{Kind: yamlfile.List, Pos: list.Pos, Items: items}
	}
}

func (ld *loader) isSharedContext(entry *yamlfile.Node) bool {
	return entry.Kind == yamlfile.Scalar && ld.files[entry.Pos.File].origin == OriginShared
}

// readContext records the files that a path or a glob names, from the top of a shared file's repository.
func (ld *loader) readContext(top file, pattern string) (names []string, err error) {
	top.path = "."
	paths := []string{pattern}
	if _, err := fs.Stat(top.root, path.Clean(pattern)); err != nil && strings.ContainsAny(pattern, "*?[{") {
		paths, err = doublestar.Glob(top.root, path.Clean(pattern), doublestar.WithNoFollow(), doublestar.WithFilesOnly())
		if len(paths) <= maxContextFiles {
			paths = slices.DeleteFunc(paths, func(at string) bool { return holdsNoText(top.root, at) })
		}
		if err != nil || len(paths) == 0 {
			return nil, fmt.Errorf("%q matches no file of %s; a shared recipe's context comes from its own repository", pattern, strings.TrimSuffix(top.label(""), ":"))
		}
		slices.Sort(paths)
	}
	size := 0
	for _, at := range paths {
		f, err := top.follow(at)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("a shared recipe's context comes from its own repository: %w", err)
		} else if err != nil {
			return nil, err
		}
		if size += len(f.text); size > maxContextBytes || len(paths) > maxContextFiles {
			return nil, fmt.Errorf("%q passes the limit of all context, %d KiB in %d files; name less", pattern, maxContextBytes>>10, maxContextFiles)
		}
		names = append(names, ld.record(f).name)
	}
	return names, nil
}

// holdsNoText reports whether a path is a link to a folder, or a binary file.
func holdsNoText(root fs.FS, at string) bool {
	if info, err := fs.Stat(root, at); err == nil && info.IsDir() {
		return true
	}
	content, err := filetext.Read(root, at, maxContextBytes)
	return err == nil && content.Binary()
}

// WithShared returns a repository's files together with those that a recipe fetched, which its context may name.
func WithShared(root fs.FS, recipe *schema.Recipe) fs.FS {
	shared := fstest.MapFS{}
	for name, text := range recipe.Files {
		if strings.HasPrefix(name, SharedLabel) {
			shared[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	return Overlay(root, shared)
}

// Overlay returns a folder in which some files are added, or have other content. Listings do not show them.
func Overlay(folder fs.FS, files fstest.MapFS) fs.FS { return overlay{folder, files} }

type overlay struct {
	folder fs.FS
	files  fstest.MapFS
}

func (o overlay) holder(name string) fs.FS {
	if o.files[name] != nil {
		return o.files
	}
	return o.folder
}

func (o overlay) Open(name string) (fs.File, error) { return o.holder(name).Open(name) }

func (o overlay) Stat(name string) (fs.FileInfo, error) { return fs.Stat(o.holder(name), name) }
