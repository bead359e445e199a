package runner

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

// joinsWords matches the ways in which a template puts a list's items side by side.
var joinsWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("\\bjoin\\s+[\"`] [\"`]|\\brange\\b|\\{\\{-?\\s*[$.\\w]+\\.files\\s*-?\\}\\}")
})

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
	value, err := f.eval(source)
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
		base, rest := doublestar.SplitPattern(glob.Value)
		_, inside := relativeTo(dir, base+"/")
		_, above := relativeTo(base, path.Clean(dir)+"/")
		if err := lang.CheckGlob(glob.Value); err != nil {
			c.Errorf(glob.Pos, "%v", err)
		} else if !inside && (!above || !strings.Contains(rest, "/") && !strings.Contains(rest, "**")) {
			c.Errorf(glob.Pos, "this matches no file in %s: globs start at the repository's top, so write %q", dir, path.Join(dir, glob.Value))
		}
	}
}

// Files returns the subject's files below a folder that match a glob, less those that it deletes:
// their paths, and the arguments that name them from that folder. No argument can pass for an option.
func (f *Frame) Files(ctx context.Context, dir string, globs []string) (paths, arguments []string, err error) {
	s, err := f.subjectOfCommands(ctx)
	if err != nil {
		return nil, nil, err
	}
	paths = slices.DeleteFunc(presentFiles(s), func(name string) bool {
		_, below := relativeTo(dir, name)
		return !below || !slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
	})
	if key := f.nextKey("files", digest(paths...)); !f.run.Sandbox && !f.run.recall(key, &paths) {
		if paths, err = f.run.regularFiles(paths); err != nil {
			return nil, nil, err
		}
		err = f.run.remember(key, paths)
	}
	for _, name := range paths {
		relative, _ := relativeTo(dir, name)
		arguments = append(arguments, "./"+relative)
	}
	return paths, arguments, err
}

// regularFiles leaves out submodules, and links, which may lead anywhere.
func (r *run) regularFiles(paths []string) (regular []string, err error) {
	for _, name := range paths {
		info, err := os.Lstat(filepath.Join(r.Dir, name))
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
func (f *Frame) CheckArgument(word string) error {
	if !strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "@") {
		return nil
	}
	isWord := func(name string) bool {
		return strings.Contains("/"+name+"/", "/"+word+"/") || strings.HasPrefix(word, name+" ")
	}
	if _, err := os.Lstat(filepath.Join(f.run.Dir, word)); err == nil && !f.run.Sandbox || slices.ContainsFunc(subject.Paths(f.run.Subject), isWord) {
		return fmt.Errorf("the argument %q is a file's name, and would be taken for an option; pass files as {files: GLOB}", word)
	}
	return nil
}

// subjectOfCommands is the whole subject, even after a previous review. Once a model has edited files,
// it is the files that either has changed, as they are in the working folder.
func (f *Frame) subjectOfCommands(ctx context.Context) (schema.Subject, error) {
	r := f.run
	if r.result.Workspace == nil {
		return r.Subject, nil
	}
	return Do(ctx, f, "edited", r.written, func(ctx context.Context) (schema.Subject, error) {
		_, edited, err := git.Committed(ctx, *r.result.Workspace)
		s := schema.Subject{Kind: schema.SubjectFiles}
		files := f.files(ctx, s)
		for _, name := range slices.Compact(slices.Sorted(slices.Values(append(edited, presentFiles(r.Subject)...)))) {
			if text, exists := files.Read(name, false); exists {
				s.Files = append(s.Files, schema.File{Path: name, Text: text})
			}
		}
		return s, err
	})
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
