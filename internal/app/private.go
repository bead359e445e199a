package app

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

// privateFiles returns those files that a caller could not name: outside the repository, ignored by git or,
// outside git, hidden. Their names are absolute or start at the top. The result is never nil.
func (p *Project) privateFiles(ctx context.Context, names ...string) ([]string, error) {
	private := []string{}
	var targets []string
	for _, name := range names {
		target, inside := disk.Within(disk.Real(p.Root), disk.Real(disk.Absolute(p.Root, name)))
		if target = filepath.ToSlash(target); !inside || p.Repo == nil && strings.Contains("/"+target, "/.") {
			private = append(private, name)
		} else {
			targets = append(targets, target)
		}
	}
	ignored, err := p.ignored(ctx, targets...)
	if err != nil && !errors.Is(err, exec.ErrNotFound) { // with no git, nothing is ignored
		return nil, err
	}
	private = append(private, ignored...)
	slices.Sort(private)
	return slices.Compact(private), nil
}

// ignored returns those paths that their own repository, or one around it, leaves out. One that is gone counts, unless git tracks it.
func (p *Project) ignored(ctx context.Context, names ...string) (ignored []string, _ error) {
	byRepository := map[string][]string{}
	for _, name := range names {
		top := p.nestedTop(name)
		byRepository[top] = append(byRepository[top], strings.TrimPrefix(name, top+"/"))
	}
	for top, files := range byRepository {
		dir := filepath.Join(p.Root, top)
		listed, err := git.Unignored(ctx, dir, dir, files...)
		var around []string
		if top != "" && err == nil {
			around, err = p.ignored(ctx, top)
		}
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			_, found := slices.BinarySearch(listed, file)
			if len(around) > 0 || !found && !slices.ContainsFunc(listed, func(name string) bool { return strings.HasPrefix(name, file+"/") }) {
				ignored = append(ignored, path.Join(top, file))
			}
		}
	}
	return ignored, nil
}

// anyPrivate reports whether one of some files is private or has edits that git overlooks. It is true if git cannot tell.
func (p *Project) anyPrivate(ctx context.Context, names ...string) bool {
	private, err := p.privateFiles(ctx, names...)
	edited, editedErr := p.overlooked(ctx, names...)
	return err != nil || editedErr != nil || len(private)+len(edited) > 0
}

// privateByPath returns the private files that a recipe sends only because the user named it by its path.
func (p *Project) privateByPath(ctx context.Context, recipe *Recipe) []string {
	files := policy.ContextFiles(p.Files, recipe.contextsFrom(library.OriginPath)...)
	if !p.anyPrivate(ctx, files...) {
		files = nil // as most are, found without asking git about each
	}
	var outside []string
	for name, origin := range recipe.Origins {
		if origin != library.OriginPath {
			continue
		}
		if file, inside := p.inside(fileOf(name, origin)); inside {
			files = append(files, filepath.Join(p.Root, file))
		} else if name != recipe.File {
			outside = append(outside, name)
		}
	}
	files = slices.DeleteFunc(files, func(file string) bool { return !p.Withholds(ctx, file) })
	return slices.Sorted(slices.Values(append(files, outside...)))
}

// overlooked returns those files that have edits which git is told to overlook. Their names start at the top.
func (p *Project) overlooked(ctx context.Context, names ...string) (edited []string, _ error) {
	byRepository := map[string][]string{}
	for _, name := range names {
		if target := p.realPath(name); filepath.IsLocal(target) {
			top := p.nestedTop(target)
			byRepository[top] = append(byRepository[top], target)
		}
	}
	for top, files := range byRepository {
		repo := p.Repo
		if top != "" {
			repo, _ = git.Open(ctx, filepath.Join(p.Root, top)) // a leftover .git has no index
		}
		if repo == nil {
			continue
		}
		unwatched, err := repo.Unwatched(ctx)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if id := unwatched[strings.TrimPrefix(file, top+"/")].ID; id != "" {
				indexed, indexErr := repo.Blob(ctx, id)
				working, err := filetext.Read(os.DirFS(p.Root), file, filetext.MaxBytes)
				before, _ := indexed.Text()
				if now, _ := working.Text(); indexErr != nil || err != nil || now != before {
					edited = append(edited, file)
				}
			}
		}
	}
	return edited, nil
}

// privateSubject returns the private files that a run's subject was read from. typed are the paths that the user gave.
func (p *Project) privateSubject(ctx context.Context, o origin, typed []string) ([]string, error) {
	if o.Subject.Kind == schema.SubjectDiff && o.Subject.Base != "" {
		return []string{}, nil
	}
	var typedFiles []os.FileInfo
	for _, word := range typed {
		if info, err := os.Stat(disk.Absolute(p.Dir, word)); err == nil {
			typedFiles = append(typedFiles, info)
		}
	}
	var names, asTheyAre []string
	for _, file := range o.documents() {
		name, inside := p.inside(file)
		if !inside {
			name = file
		}
		names = append(names, name)
		// Of a file that was not typed, the subject has git's version.
		if info, _ := os.Stat(file); inside && slices.ContainsFunc(typedFiles, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			asTheyAre = append(asTheyAre, name)
		}
	}
	private, err := p.privateFiles(ctx, names...)
	edited, editedErr := p.overlooked(ctx, asTheyAre...)
	if err := errors.Join(err, editedErr); err != nil {
		return nil, err
	}
	return append(private, edited...), nil
}

// privateByRecord stands in for a run's Private where that was not stored.
func (p *Project) privateByRecord(ctx context.Context, o origin) ([]string, error) {
	// The first releases named saved patches only in the title. A name that is cut short there counts as gone, and so as private.
	s := o.Subject
	fromGit := s.Base+s.Head != "" || strings.HasPrefix(s.Title, "uncommitted changes in the working folder") // there may be no commit yet
	if s.Kind == schema.SubjectDiff && o.Patches == nil && !fromGit && s.Title != "patch" {
		for name := range strings.SplitSeq(s.Title, ", ") {
			o.Patches = append(o.Patches, disk.Absolute(p.Root, name))
		}
	}
	private, err := p.privateSubject(ctx, o, o.documents())
	for _, document := range o.Brief.Documents {
		if o.Policy.Ref == "" && !strings.HasPrefix(document.Name, PolicyDir+"/") && p.Withholds(ctx, document.Name) {
			private = append(private, document.Name)
		}
	}
	if !slices.ContainsFunc(p.Library().List(), func(entry library.Entry) bool { return entry.File == o.RecipeFile }) {
		if recipe, err := p.Load(disk.Absolute(p.Root, o.RecipeFile)); err == nil {
			private = append(private, p.privateByPath(ctx, recipe)...)
		}
	}
	return private, err
}
