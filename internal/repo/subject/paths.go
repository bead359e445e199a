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
	// sources holds, for each of the subject's files, the absolute path at which it was read.
	sources []string
}

func (r *resolver) gatherInto(s *schema.Subject) *gatherer {
	return &gatherer{resolver: r, subject: s, seen: map[string]bool{}}
}

// wants reports whether a file is new and not excluded.
func (g *gatherer) wants(name string) bool {
	if g.seen[name] {
		return false
	}
	g.seen[name] = true
	reason := exclusion(g.Rules, name)
	if reason != "" {
		g.skip(schema.Skip{Path: name, Reason: reason})
	}
	return reason == ""
}

func (g *gatherer) skip(skip schema.Skip) { g.subject.Skipped = append(g.subject.Skipped, skip) }

// add takes content that was read at a path on disk.
func (g *gatherer) add(name, absolute string, content filetext.Content) error {
	if skip, ok := unreviewable(name, git.Stored{Content: content}); ok {
		g.skip(skip)
		return nil
	}
	text, warning := content.Text()
	g.warn(name, warning)
	g.subject.Files = append(g.subject.Files, schema.File{Path: name, Text: text})
	g.sources, g.bytes = append(g.sources, absolute), g.bytes+len(text)
	if g.bytes > maxBytes || len(g.subject.Files) > maxFiles {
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
		return g.add(name, filepath.Join(root.Name(), rel), content)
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
		case g.wants(name):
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
	return s, r.checkSomethingToReview(s)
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
	return g.add(name, absolute, content)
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
		} else if g.wants(full) {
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
func (r *resolver) checkSomethingToReview(s schema.Subject) error {
	switch {
	case slices.ContainsFunc(s.Files, func(f schema.File) bool { return strings.TrimSpace(f.Text) != "" }),
		slices.ContainsFunc(s.Skipped, func(skip schema.Skip) bool { return exclusion(r.Rules, skip.Path) != "" }):
		return nil
	case len(s.Skipped) > 0:
		return fmt.Errorf("there is no text to review in %s (%s: %s)", s.Title, shown(s.Skipped[0].Path), s.Skipped[0].Reason)
	case len(s.Files) > 0:
		return fmt.Errorf("there is no text to review in %s: it is empty", s.Title)
	}
	return fmt.Errorf("there is no file to review in %s: it is empty, or git ignores all of it; to review an ignored file, name it", s.Title)
}
