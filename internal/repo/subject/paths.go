package subject

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// gatherer adds whole files to a subject, each once.
type gatherer struct {
	*resolver
	subject *schema.Subject
	seen    map[string]bool
	bytes   int
	// sources has an entry for each of the subject's files.
	sources []source
	// binaries is how many of those are binary.
	binaries int
}

// source says where a file was read.
type source struct {
	absolute string
	// typed means that the user named this very file.
	typed bool
	// binary, if it has a Reason, is what becomes of the file unless a filter makes text of it.
	binary schema.Skip
}

func (r *resolver) gatherInto(s *schema.Subject) *gatherer {
	return &gatherer{resolver: r, subject: s, seen: map[string]bool{}}
}

// wants reports whether a file is new and not excluded. It was found at or under the path top.
func (g *gatherer) wants(name, top string) bool {
	if g.seen[name] {
		return false
	}
	g.seen[name] = true
	matched := name
	if filepath.IsAbs(top) { // outside the root, the folders above top are none of the recipe's
		matched = strings.TrimPrefix(name, path.Dir(top))
	}
	reason := exclusion(g.Rules, matched)
	if reason != "" {
		g.skip(schema.Skip{Path: name, Reason: reason})
	}
	return reason == ""
}

func (g *gatherer) skip(skip schema.Skip) { g.subject.Skipped = append(g.subject.Skipped, skip) }

// add takes content that was read from disk.
func (g *gatherer) add(name string, from source, content filetext.Content) error {
	f := schema.File{Path: name}
	switch skip, ok := unreviewable(name, git.Stored{Content: content}); {
	case isBinary(skip):
		from.binary = skip
		g.binaries++
	case ok:
		g.skip(skip)
		return nil
	default:
		var warning string
		f.Text, warning = content.Text()
		g.warn(name, warning)
	}
	g.subject.Files, g.sources, g.bytes = append(g.subject.Files, f), append(g.sources, from), g.bytes+len(f.Text)
	if g.bytes > maxBytes || len(g.subject.Files)-g.binaries > maxFiles {
		return checkLimits(*g.subject)
	}
	return nil
}

// addFound adds a file that prr came upon, at rel under root, or says why not.
func (g *gatherer) addFound(root *os.Root, rel, name string) error {
	content, isLink, err := git.ReadWorking(root, rel, filetext.MaxBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist): // tracked, and since deleted
	case isLink:
		g.skip(schema.Skip{Path: name, Reason: "symbolic link"})
	case errors.Is(err, filetext.ErrNotRegular):
		g.skip(schema.Skip{Path: name, Reason: reasonNested})
	case err != nil:
		g.skip(unreadable(name, err))
	default:
		return g.add(name, source{absolute: filepath.Join(root.Name(), rel)}, content)
	}
	return nil
}

func unreadable(name string, err error) schema.Skip {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return schema.Skip{Path: name, Reason: "cannot be read: " + err.Error(), Gap: true}
}

func (r *resolver) fromPaths(ctx context.Context, args arguments) (schema.Subject, error) {
	s := schema.Subject{Kind: schema.SubjectFiles, Text: args.words}
	g, onlyFiles := r.gatherInto(&s), true
	var names []string
	for _, arg := range args.paths {
		absolute := r.absolute(arg)
		name, _ := r.name(absolute)
		names = append(names, name)
		info, err := os.Stat(absolute)
		switch {
		case err != nil:
		case info.IsDir():
			onlyFiles, err = false, g.addFolder(ctx, absolute)
		case g.wants(name, name):
			err = g.addTyped(ctx, absolute, name, info)
		}
		if err != nil {
			return s, err
		}
	}
	if err := cmp.Or(g.applyFilters(ctx), checkLimits(s)); err != nil {
		return s, err
	}
	s.Title = plaintext.Line(strings.Join(names, ", "), maxTitle)
	if onlyFiles && len(s.Skipped) == 0 {
		if diff, ok, err := r.savedPatches(s); ok || err != nil {
			return diff, err
		}
	}
	return s, checkSomethingToReview(s)
}

// addTyped adds a file that the user named. It may be anywhere, as large as a subject, or a pipe as in <(git diff).
func (g *gatherer) addTyped(ctx context.Context, absolute, name string, info fs.FileInfo) error {
	if info.Size() > maxBytes {
		return fmt.Errorf("%s: %w", shown(name), ErrTooLarge)
	}
	// Without O_NONBLOCK, opening a pipe that nobody writes to would wait for ever.
	file, err := os.OpenFile(absolute, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := readStream(ctx, shown(name), file)
	if err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(absolute); err == nil {
		absolute = target
	}
	return g.add(name, source{absolute: absolute, typed: g.Given == nil}, content)
}

func (g *gatherer) addFolder(ctx context.Context, absolute string) error {
	dir, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return err
	}
	top := dir
	name, inside := g.name(dir)
	if inside {
		top = g.root
	}
	found, err := git.Unignored(ctx, top, dir)
	if err != nil {
		return fmt.Errorf("list %s: %w", shown(name), err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, rel := range found {
		if full := path.Join(name, rel); g.Given != nil && g.hidden(full) {
			g.skip(schema.Skip{Path: full, Reason: reasonHidden})
		} else if g.wants(full, name) {
			if err := g.addFound(root, rel, full); err != nil {
				return err
			}
		}
	}
	if len(found) == 0 {
		g.warn(name, "has no file that git does not ignore")
	}
	return nil
}

// savedPatches makes one diff of files that are all patches.
func (r *resolver) savedPatches(s schema.Subject) (schema.Subject, bool, error) {
	var all patch.Patch
	var broken error
	for _, f := range s.Files {
		p, ok, err := asPatch(f.Text)
		if !ok && err == nil {
			return s, false, nil
		}
		if err != nil && broken == nil {
			broken = fmt.Errorf("%s: %w", shown(f.Path), err)
		}
		all.Files, all.Prose = append(all.Files, p.Files...), all.Prose+p.Prose
		all.BareMerges = append(all.BareMerges, p.BareMerges...)
	}
	diff := fromPatch(all, r.Rules)
	diff.Title, diff.Text = s.Title, paragraphs(s.Text, diff.Text)
	return diff, true, broken
}

// checkSomethingToReview refuses paths that hold no text, unless that is the recipe's own doing.
func checkSomethingToReview(s schema.Subject) error {
	switch {
	case slices.ContainsFunc(s.Files, func(f schema.File) bool { return strings.TrimSpace(f.Text) != "" }),
		slices.ContainsFunc(s.Skipped, ByRule):
		return nil
	case len(s.Skipped) > 0:
		return fmt.Errorf("there is no text to review in %s (%s: %s)", s.Title, shown(s.Skipped[0].Path), s.Skipped[0].Reason)
	case len(s.Files) > 0:
		return fmt.Errorf("there is no text to review in %s: it is empty", s.Title)
	}
	return fmt.Errorf("there is no file to review in %s: it is empty, or git ignores all of it; to review an ignored file, name it", s.Title)
}
