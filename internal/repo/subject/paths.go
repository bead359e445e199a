package subject

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/repo/git"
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
	// named means that the file was an argument, and typed that the user chose this very file.
	named, typed bool
	// warning is about the encoding of the file's text.
	warning string
	// binary, if it has a Reason, is what becomes of the file unless a filter makes text of it, or less of it.
	binary schema.Skip
}

func (r *resolver) gatherInto(s *schema.Subject) *gatherer {
	return &gatherer{resolver: r, subject: s, seen: map[string]bool{}}
}

// wants reports whether a file is new and not excluded. It was found at or under the path top. A folder's name ends in a slash.
func (g *gatherer) wants(matched, top string) bool {
	name := strings.TrimSuffix(matched, "/")
	if g.seen[name] {
		return false
	}
	g.seen[name] = true
	reason := g.exclusionUnder(matched, top)
	if reason != "" {
		g.skip(schema.Skip{Path: name, Reason: reason})
	}
	return reason == ""
}

func (g *gatherer) exclusionUnder(name, top string) string {
	if filepath.IsAbs(name) { // outside the root, the folders above top are none of the recipe's
		name = strings.TrimPrefix(name, strings.TrimSuffix(path.Dir(top), "/"))
	}
	return exclusion(g.Rules, name)
}

func (g *gatherer) skip(skip schema.Skip) { g.subject.Skipped = append(g.subject.Skipped, skip) }

// add takes content that was read from disk.
func (g *gatherer) add(name string, from source, content filetext.Content) error {
	f := schema.File{Path: name}
	switch skip, ok := unreviewable(name, git.Stored{Content: content}); {
	case isBinary(skip), skip.Reason == reasonTooLarge:
		from.binary = skip
		g.binaries++
	case ok:
		g.skip(skip)
		return nil
	default:
		f.Text, from.warning = content.Text()
	}
	g.subject.Files, g.sources, g.bytes = append(g.subject.Files, f), append(g.sources, from), g.bytes+len(f.Text)
	if g.bytes > MaxBytes || len(g.subject.Files)-g.binaries > maxFiles {
		return checkLimits(*g.subject)
	}
	return nil
}

// addFound adds a file that prr came upon, at rel under root, or says why not.
func (g *gatherer) addFound(root *os.Root, rel, name string) error {
	content, isLink, err := git.ReadWorking(root, rel, filetext.MaxBytes)
	switch {
	case isLink:
		g.skip(schema.Skip{Path: name, Reason: "symbolic link"})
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
	g := r.gatherInto(&s)
	var names, folders, excludedPatches []string
	for _, arg := range args.paths {
		absolute := r.respelt(r.absolute(arg))
		info, err := os.Stat(absolute)
		typed := r.Given == nil
		if err == nil && typed {
			typed, err = r.checkLinks(ctx, arg)
		}
		if err == nil {
			err = r.checkNotLinkedAway(ctx, arg)
		}
		name, _ := r.name(absolute)
		names = append(names, name)
		from, excluded := source{absolute: absolute, named: true, typed: typed}, g.exclusionUnder(name, name) != ""
		switch {
		case err != nil:
		case info.IsDir():
			folders = append(folders, absolute) // after the files, which keep the rules of a typed one
		case slices.Contains(excludedPatches, name):
		case r.Given == nil && excluded && holdsPatch(absolute):
			if !typed {
				return s, fmt.Errorf("%s is an excluded patch behind a link in a repository; pipe it in, or type %s", shown(arg), shown(disk.Real(absolute)))
			}
			excludedPatches = append(excludedPatches, name) // the rules are for the paths inside it
			err = g.addTyped(ctx, from, name, info)
		case g.wants(name, name):
			err = g.addTyped(ctx, from, name, info)
		case excluded && info.Size() == 0:
			r.warn(name, "is empty and excluded; if it should hold a patch, check the command that writes it")
		}
		if err != nil {
			return s, err
		}
	}
	for _, folder := range folders {
		if err := g.addFolder(ctx, folder); err != nil {
			return s, err
		}
	}
	if err := cmp.Or(g.applyFilters(ctx), checkLimits(s)); err != nil {
		return s, err
	}
	s.Skipped = slices.DeleteFunc(s.Skipped, func(skip schema.Skip) bool { // a submodule that is named beside its parent is read
		return skip.Reason == reasonNested && slices.Contains(names, skip.Path) &&
			slices.ContainsFunc(s.Files, func(f schema.File) bool { return under(f.Path, skip.Path) })
	})
	s.Title = plaintext.Line(strings.Join(names, ", "), maxTitle)
	if len(folders) == 0 {
		if diff, ok, err := r.savedPatches(s); ok {
			return diff, err
		}
	}
	r.warnOfUnreadPatch(s.Files, names, excludedPatches)
	if err := checkSomethingToReview(s); err != nil { // an empty patch is an error even in an excluded folder
		return s, err
	}
	return s, g.dropPatches(excludedPatches)
}

// dropPatches skips the excluded files that were read as patches, once the subject has turned out to be no diff.
func (g *gatherer) dropPatches(names []string) error {
	s := g.subject
	for _, name := range names {
		s.Files = slices.DeleteFunc(s.Files, func(f schema.File) bool { return f.Path == name })
		s.Skipped = slices.DeleteFunc(s.Skipped, func(skip schema.Skip) bool { return skip.Path == name })
		g.skip(schema.Skip{Path: name, Reason: g.exclusionUnder(name, name)})
		if len(s.Files) == 0 {
			return fmt.Errorf("there is nothing to review in %s: an excluded file is read only if every path holds a patch; check the command that writes it", s.Title)
		}
		g.warn(name, "is excluded, and is not read as a patch unless every path holds one")
	}
	return nil
}

// addTyped adds a file that was named. It may be anywhere, as large as a subject, or a pipe as in <(git diff).
func (g *gatherer) addTyped(ctx context.Context, from source, name string, info fs.FileInfo) error {
	opened := from.absolute // a pipe has no real path
	if from.absolute = g.respelt(disk.Real(opened)); info.Size() > MaxBytes {
		start := startOf(from.absolute, filetext.SampleBytes)
		if skip, _ := unreviewable(name, git.Stored{Content: start}); skip.Reason == reasonBinary {
			return g.add(name, from, start)
		}
		return fmt.Errorf("%s: %w", shown(name), ErrTooLarge)
	}
	content, err := readStream(ctx, shown(name), func() (io.ReadCloser, error) { return os.Open(opened) })
	if err != nil {
		return err
	}
	return g.add(name, from, content)
}

func (g *gatherer) addFolder(ctx context.Context, absolute string) error {
	dir, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return err
	}
	dir = g.respelt(dir)
	top := dir
	name, inside := g.name(dir)
	if inside {
		top = g.root
	}
	found, err := git.ListFolder(ctx, top, dir)
	if err != nil {
		return fmt.Errorf("list %s: %w", shown(name), err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, entry := range found {
		full, _ := relative(g.root, filepath.Join(dir, entry.Name))
		switch {
		case g.Given != nil && g.hidden(full):
			g.skip(schema.Skip{Path: full, Reason: reasonHidden})
		case !g.wants(asMatched(full, entry), name):
		case entry.Kind == git.Nested:
			g.skip(schema.Skip{Path: full, Reason: reasonNested})
		case entry.Kind == git.Unopened:
			g.skip(unreadable(full, errors.New("git cannot open the folder")))
		case entry.Kind == git.NotCheckedOut:
			g.skip(unreadable(full, errors.New("it is not checked out")))
		default:
			if err := g.addFound(root, entry.Name, full); err != nil {
				return err
			}
		}
	}
	if len(found) == 0 {
		g.warn(name, "has no file that git does not ignore")
	}
	return nil
}

// asMatched returns an entry's name as exclusions take it: with a slash at the end if it is a folder.
func asMatched(name string, entry git.Listed) string {
	if entry.Kind == git.Nested || entry.Kind == git.Unopened {
		return name + "/"
	}
	return name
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
