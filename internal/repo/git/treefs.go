package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/prr/internal/base/filetext"
)

const (
	maxLinks = 40
	// A read fetches up to this much of a file's neighbours too, since they tend to be read next.
	prefetchFiles, prefetchBytes = 32, 256 << 10
)

// ErrInSubmodule is the error for a path inside a submodule, whose files a commit does not hold.
var ErrInSubmodule = fmt.Errorf("inside a submodule: %w", fs.ErrNotExist)

// FS returns a commit as files. A symbolic link is followed only within the commit.
func (r *Repo) FS(ctx context.Context, rev string) (fs.FS, error) {
	t, _, err := r.tree(ctx, rev)
	if err != nil {
		return nil, err
	}
	return t, nil
}

// tree returns a commit's files, and its submodules by path.
func (r *Repo) tree(ctx context.Context, rev string) (*treeFS, map[string]*node, error) {
	id, err := r.Resolve(ctx, rev)
	if err != nil {
		return nil, nil, err
	}
	entries, err := r.CommitEntries(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	t := r.newTreeFS(ctx)
	nodes, submodules := make(map[string]*node, len(entries)), map[string]*node{}
	for name, entry := range entries {
		if !ValidName(name) || name == "." {
			return nil, nil, fmt.Errorf("commit %.12s has a file at %q, which is no valid path; run `git fsck`", id, name)
		}
		if nodes[name] = t.add(name, entry.Mode, entry.ID); entry.IsSubmodule() {
			submodules[name] = nodes[name]
		}
	}
	// Git opens every object to list sizes, which a search for a missing file can do without.
	t.learnSizes = sync.OnceFunc(func() {
		if r.isPartial(ctx) {
			return // git would fetch each missing file, one at a time
		}
		records, _ := r.git.records(ctx, "ls-tree", "-r", "-z", "--long", id) // a size that stays unknown is learnt by reading
		for _, record := range records {
			about, name, _ := strings.Cut(record, "\t")
			if fields := strings.Fields(about); len(fields) == 4 && nodes[name] != nil {
				nodes[name].size, _ = strconv.ParseInt(fields[3], 10, 64) // a submodule has none
			}
		}
	})
	return t, submodules, nil
}

// IndexFS returns what is staged as files. Their sizes are unknown until they are read.
func (r *Repo) IndexFS(ctx context.Context) (fs.FS, error) {
	entries, err := r.Entries(ctx, Index)
	if err != nil {
		return nil, err
	}
	t := r.newTreeFS(ctx)
	for name, entry := range entries {
		t.add(name, entry.Mode, entry.ID)
	}
	return t, nil
}

const unknownSize = -1

// The modes as git lists them.
const modeSymlink, modeSubmodule = "120000", "160000"

type treeFS struct {
	root  *node
	fetch func(ids []string, each func(filetext.Content) error) error
	// learnSizes is called before any size is read.
	learnSizes func()
	// closed keeps paths out of submodules.
	closed bool

	mu    sync.Mutex
	blobs map[string]filetext.Content
}

func (r *Repo) newTreeFS(ctx context.Context) *treeFS {
	t := &treeFS{
		root:       &node{name: ".", mode: fs.ModeDir | 0o555},
		fetch:      func(ids []string, each func(filetext.Content) error) error { return r.blobs(ctx, ids, each) },
		blobs:      map[string]filetext.Content{},
		learnSizes: func() {},
	}
	t.root.tree = t
	return t
}

func (t *treeFS) add(name, mode, id string) *node {
	n := t.root
	for element := range strings.SplitSeq(name, "/") {
		if n.children == nil {
			n.children = map[string]*node{}
		}
		if n.children[element] == nil {
			n.children[element] = &node{name: element, tree: t, parent: n, mode: fs.ModeDir | 0o555}
		}
		n = n.children[element]
	}
	switch mode {
	case modeSubmodule:
		n.id, n.submodule = id, true
	case modeSymlink:
		n.id, n.size, n.mode = id, unknownSize, fs.ModeSymlink|0o444
	default:
		n.id, n.size, n.mode = id, unknownSize, 0o444
	}
	return n
}

func (t *treeFS) find(name string) (*node, error) {
	if !ValidName(name) {
		return nil, fs.ErrInvalid
	}
	n, ahead := t.root, strings.Split(name, "/")
	for links := 0; len(ahead) > 0; {
		element := ahead[0]
		ahead = ahead[1:]
		switch {
		case element == "." || element == "":
			continue
		case element == "..":
			n = n.parent
		case n.submodule:
			return nil, ErrInSubmodule
		default:
			n = n.children[element]
		}
		if n == nil {
			return nil, fs.ErrNotExist
		}
		if n.open != nil && !t.closed {
			var err error
			if n, err = n.open(); err != nil {
				return nil, err
			}
		}
		if n.mode&fs.ModeSymlink == 0 {
			continue
		}
		target, err := n.tree.read(n)
		if err != nil {
			return nil, err
		}
		links++
		if links > maxLinks || path.IsAbs(string(target.Data)) {
			return nil, fs.ErrNotExist
		}
		n, ahead = n.parent, append(strings.Split(string(target.Data), "/"), ahead...)
	}
	n.tree.learnSizes()
	return n, nil
}

func (t *treeFS) read(n *node) (filetext.Content, error) {
	t.learnSizes()
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, ok := t.blobs[n.id]; !ok {
		ids, bytesLeft := []string{n.id}, int64(prefetchBytes)
		for _, other := range n.parent.children {
			if len(ids) == prefetchFiles {
				break
			}
			if _, ok := t.blobs[other.id]; !ok && other != n && other.size > 0 && other.size <= bytesLeft {
				ids, bytesLeft = append(ids, other.id), bytesLeft-other.size
			}
		}
		err := t.fetch(ids, func(c filetext.Content) error {
			t.blobs[ids[0]], ids = c, ids[1:]
			return nil
		})
		if err != nil {
			return filetext.Content{}, err
		}
	}
	return t.blobs[n.id], nil
}

func (t *treeFS) Stat(name string) (fs.FileInfo, error) {
	n, err := t.find(name)
	if err == nil && n.size == unknownSize {
		var content filetext.Content
		content, err = n.tree.read(n)
		sized := *n
		sized.size, n = content.Size, &sized
	}
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return n, nil
}

func (t *treeFS) Open(name string) (fs.File, error) {
	n, err := t.find(name)
	var content filetext.Content
	if err == nil && !n.IsDir() {
		content, err = n.tree.read(n)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	f := &treeFile{node: *n, content: bytes.NewReader(content.Data)}
	f.node.size = content.Size
	for _, child := range n.children {
		f.entries = append(f.entries, fs.FileInfoToDirEntry(child))
	}
	slices.SortFunc(f.entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return f, nil
}

// node is a file or a folder, and its own fs.FileInfo.
type node struct {
	name, id  string
	mode      fs.FileMode
	size      int64
	submodule bool
	parent    *node
	children  map[string]*node
	// tree reads its content.
	tree *treeFS
	// open, if set, returns the top folder of a submodule.
	open func() (*node, error)
}

func (n *node) Name() string       { return n.name }
func (n *node) Size() int64        { return n.size }
func (n *node) Mode() fs.FileMode  { return n.mode }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) IsDir() bool        { return n.mode.IsDir() }
func (n *node) Sys() any           { return nil }

type treeFile struct {
	node    node
	content *bytes.Reader
	entries []fs.DirEntry
}

func (f *treeFile) Stat() (fs.FileInfo, error) { return &f.node, nil }
func (f *treeFile) Close() error               { return nil }

func (f *treeFile) Read(p []byte) (int, error) {
	if f.node.IsDir() {
		return 0, &fs.PathError{Op: "read", Path: f.node.name, Err: filetext.ErrNotRegular}
	}
	if f.content.Len() == 0 && f.content.Size() < f.node.size { // only its start was fetched
		return 0, &fs.PathError{Op: "read", Path: f.node.name, Err: fmt.Errorf("larger than %d MiB", filetext.MaxBytes>>20)}
	}
	return f.content.Read(p)
}

func (f *treeFile) ReadDir(count int) ([]fs.DirEntry, error) {
	switch {
	case !f.node.IsDir():
		return nil, &fs.PathError{Op: "readdir", Path: f.node.name, Err: errors.New("not a folder")}
	case count > 0 && len(f.entries) == 0:
		return nil, io.EOF
	case count <= 0 || count > len(f.entries):
		count = len(f.entries)
	}
	entries := f.entries[:count]
	f.entries = f.entries[count:]
	return entries, nil
}
