package runner

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/linter"
	"example.com/prr/schema"
)

// joinsWords matches the ways in which a template puts a list's items side by side.
var joinsWords = lazy.Regexp("\\bjoin\\s+[\"`] [\"`]|\\{\\{-?\\s*range\\b[^}]*\\}\\}(?:\\{\\{[^}]*\\}\\}|[^{\\s])*\\s|\\{\\{-?\\s*[$.\\w]+\\.files\\s*-?\\}\\}")

// Argument checks a text that becomes one argument of a command. Making one argument of many files
// is a mistake if strict is set, and otherwise a warning, since a shell may be meant to split it.
func (c *Checker) Argument(text schema.Text, strict bool) {
	for _, use := range c.template(text) {
		if root, _ := rootOf(use); (root == "subject" || root == "steps") && use.Path[len(use.Path)-1] == "files" &&
			use.Unfenced && joinsWords().MatchString(text.Source) && !strings.Contains(text.Source, "shellWord") {
			c.problem(schema.Expr(text), use.Offset, use.Length, !strict,
				`this makes one argument of all the files, which names none of them; in its place, write {files: "**"} or a narrower glob`)
			return
		}
	}
}

// List checks an expression that gives a list of strings.
func (c *Checker) List(source schema.Expr) {
	compiled := c.expr(source, schema.KindList)
	if compiled == nil {
		return
	}
	if item := compiled.Type().Elem; item == nil || item.Kind != schema.KindString {
		c.problem(source, 0, len(source.Source), false, "this must give a list of strings")
	}
	for _, use := range compiled.Uses() {
		if slices.Equal(use.Path, []string{"subject", "files"}) {
			c.problem(source, use.Offset, use.Length, true, `subject.files has deleted files and old names too; {files: "**"} gives those that are there`)
		}
	}
}

// List evaluates what Checker.List has checked.
func (f *Frame) List(source schema.Expr) (items []string, err error) {
	value, err := f.evalInput(source)
	values, _ := value.([]any)
	for _, item := range values {
		text, _ := item.(string)
		items = append(items, f.run.screen.Text(text))
	}
	return items, err
}

// Globs checks globs, which start at the top of the repository, for the files below a folder.
func (c *Checker) Globs(dir string, globs schema.Names) {
	for _, glob := range globs {
		if err := lang.CheckGlob(glob.Value); err != nil {
			c.Errorf(glob.Pos, "%v", err)
		} else if !reaches(glob.Value, path.Clean(dir)) {
			c.Errorf(glob.Pos, "this matches no file in %s: globs start at the repository's top, so write %q", dir, path.Join(dir, glob.Value))
		}
	}
}

// alternatives matches the first braces of a glob that have none within them.
var alternatives = lazy.Regexp(`\{[^{}]*\}`)

// reaches reports whether a glob can match a file below a folder. It assumes so of one with too many braces to try.
func reaches(glob, dir string) bool {
	const maxBraces = 4
	if dir == "." || strings.Count(glob, "{") > maxBraces {
		return true
	}
	if at := alternatives().FindStringIndex(glob); at != nil {
		return slices.ContainsFunc(strings.Split(glob[at[0]+1:at[1]-1], ","), func(one string) bool { return reaches(glob[:at[0]]+one+glob[at[1]:], dir) })
	}
	for folder := range strings.SplitSeq(dir, "/") {
		first, rest, more := strings.Cut(glob, "/")
		if glob = rest; first == "**" || !more || !doublestar.MatchUnvalidated(first, folder) {
			return first == "**"
		}
	}
	return true
}

// Files returns the subject's files below a folder that match a glob, less those that it deletes:
// their paths, and the arguments that name them from that folder. No argument can pass for an option.
func (f *Frame) Files(ctx context.Context, dir string, globs []string) (paths, arguments []string, err error) {
	s, err := f.subjectOfCommands(ctx)
	if err != nil {
		return nil, nil, err
	}
	target := f.run.realDir(dir)
	paths = slices.DeleteFunc(presentFiles(s), func(name string) bool { return !matchesBelow(dir, target, globs, name) })
	if key := f.nextKey("files", digest(paths...)); !f.run.Sandbox && !f.run.recall(key, &paths) {
		count := len(paths)
		if paths, err = f.regularFiles(paths); err != nil {
			return nil, nil, err
		}
		// What a linter's list lacks may be there on a resume.
		if len(paths) == count || !f.run.isLinter(f.Step()) {
			err = f.run.remember(key, paths)
		}
	}
	for _, name := range paths {
		relative, _ := relativeTo(target, name)
		arguments = append(arguments, "./"+relative)
	}
	return paths, arguments, err
}

// matchesBelow reports whether a file is below the target of a step's dir, and matches a glob by its real path or by way of that dir.
func matchesBelow(dir, target string, globs []string, name string) bool {
	relative, below := relativeTo(target, name)
	return below && slices.ContainsFunc(globs, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob, path.Join(dir, relative))
	})
}

// realDir follows the links in a step's dir, since a subject knows files by their real paths.
func (r *run) realDir(dir string) string {
	if target, inside := disk.Within(disk.Real(r.Dir), disk.Real(filepath.Join(r.Dir, dir))); inside && !r.Sandbox {
		return filepath.ToSlash(target)
	}
	return dir
}

// regularFiles leaves out submodules, and links, which may lead anywhere.
func (f *Frame) regularFiles(paths []string) (regular []string, err error) {
	r := f.run
	for _, name := range paths {
		info, err := os.Lstat(filepath.Join(r.Dir, name))
		if err != nil && r.isLinter(f.Step()) {
			continue // Lint reports it as unread
		}
		if err != nil || !filepath.IsLocal(name) {
			return nil, fmt.Errorf("commands read the working folder, which has no %q; check out what is reviewed", name)
		}
		if info.Mode().IsRegular() {
			regular = append(regular, name)
		}
	}
	return regular, nil
}

// CheckArgument refuses an argument that a recipe has worked out, if it is a file's name and could pass for an option.
// Unless it is an input as the user gave it, which that of a used recipe may not be, the name of any folder on the way to a file counts too.
func (f *Frame) CheckArgument(dir, word string, isInput bool) error {
	if !strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "@") {
		return nil
	}
	isWord := func(name string) bool {
		return strings.HasSuffix("/"+name, "/"+word) || (!isInput || f.in != nil) && strings.Contains("/"+name, "/"+word+"/") || strings.HasPrefix(word, name+" ")
	}
	if _, err := os.Lstat(filepath.Join(f.run.Dir, dir, word)); err == nil && !f.run.Sandbox || slices.ContainsFunc(subject.Paths(f.run.Subject), isWord) {
		return fmt.Errorf("the argument %q is a file's name, and would be taken for an option; pass files as {files: GLOB}", word)
	}
	return nil
}

// subjectOfCommands is the whole subject, even after a previous review. Once a model has edited files,
// it also has those, as they are in the working folder.
func (f *Frame) subjectOfCommands(ctx context.Context) (schema.Subject, error) {
	r := f.run
	switch {
	case r.result.Workspace != nil:
		return Do(ctx, f, "edited", r.written, func(ctx context.Context) (schema.Subject, error) {
			edited, err := git.Touched(ctx, *r.result.Workspace)
			files := f.files(ctx, schema.Subject{Kind: schema.SubjectFiles})
			return r.withEdited(edited, func(name string) (string, bool) {
				text, exists := files.Read(name, false)
				return text, exists && !strings.Contains(text, "\x00")
			}), err
		})
	case r.Sandbox && len(r.edits.present) > 0:
		return r.withEdited(slices.Collect(maps.Keys(r.edits.present)), func(name string) (string, bool) { return "", r.edits.present[name] }), nil
	}
	return r.Subject, nil
}

// withEdited returns the subject with whole files in place of those that a model has edited.
func (r *run) withEdited(edited []string, read func(name string) (text string, isText bool)) schema.Subject {
	s := r.Subject
	s.Head, s.Files = git.Working, slices.DeleteFunc(slices.Clone(s.Files), func(file schema.File) bool { return slices.Contains(edited, file.Path) })
	if s.Kind != schema.SubjectDiff {
		s.Kind = schema.SubjectFiles
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(edited))) {
		if text, isText := read(name); isText && !subject.Excluded(r.recipe.Subject, name) {
			if s.Kind == schema.SubjectDiff {
				text = patch.Addition(text)
			}
			s.Files = append(s.Files, schema.File{Path: name, Change: linter.Rewritten, Text: text})
		}
	}
	return s
}

// deletedFiles returns the paths that a subject deletes or renames, unless only their case changes.
func deletedFiles(s schema.Subject) (deleted []string) {
	present := presentFiles(s)
	for _, file := range s.Files {
		name := file.Path
		if strings.HasPrefix(file.Change, string(patch.Renamed)) && !strings.EqualFold(file.OldPath, name) {
			name = file.OldPath
		}
		if _, stays := slices.BinarySearch(present, name); !stays {
			deleted = append(deleted, name)
		}
	}
	return deleted
}

// presentFiles returns, sorted, the paths of the files that a subject shows and does not delete.
func presentFiles(s schema.Subject) []string {
	present := map[string]bool{}
	for _, file := range s.Files {
		if strings.HasPrefix(file.Change, string(patch.Renamed)) {
			delete(present, file.OldPath)
		}
		if present[file.Path] = true; strings.HasPrefix(file.Change, string(patch.Deleted)) {
			delete(present, file.Path)
		}
	}
	return slices.Sorted(maps.Keys(present))
}

// relativeTo returns a path as seen from a folder, and whether it is below that.
func relativeTo(dir, name string) (string, bool) {
	if dir = path.Clean(dir); dir == "." {
		return name, true
	}
	return strings.CutPrefix(name, dir+"/")
}
