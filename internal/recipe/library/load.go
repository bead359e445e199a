package library

import (
	"fmt"
	"reflect"
	"slices"

	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

// maxReported caps the mistakes that one merge reports. The rest show once those are fixed.
const maxReported = 200

// Loaded is a recipe, and where it came from.
type Loaded struct {
	Recipe *schema.Recipe
	// File is the name of the recipe's own file in Recipe.Files.
	File string
	// Origins gives, for each name in Recipe.Files, its source's Origin or OriginPath.
	Origins map[string]string
	// CanFail says that it has a fail-if, or a stop with fail.
	CanFail bool
	// Warnings holds what is doubtful in its files, but does not stop a run.
	Warnings schema.Problems
}

// Load reads a recipe by name or alias, or from a path on disk. Mistakes in it come as schema.Problems,
// together with as much of the recipe as could be read. That is nil if it, or one that it extends,
// could not be read at all.
func (l Library) Load(nameOrPath string) (*Loaded, error) {
	f, err := l.open(nameOrPath)
	if err != nil {
		return nil, err
	}
	return l.resolve(f)
}

// LoadInRepository is Load, but a file that is named by its path sees the recipes of its own repository first.
func (l Library) LoadInRepository(nameOrPath string) (*Loaded, error) {
	f, err := l.open(nameOrPath)
	if err != nil {
		return nil, err
	}
	if f.origin == OriginPath {
		l.Sources = append([]Source{{Origin: OriginProject, FS: f.root, Dir: RecipeDir, Label: f.label(".") + "/"}}, l.Sources...)
	}
	return l.resolve(f)
}

// LoadFrom is Load for a path inside a source's FS, from which all that it loads by path comes too.
func (l Library) LoadFrom(src Source, path string) (*Loaded, error) {
	f, err := src.open(path)
	if err != nil {
		return nil, err
	}
	return l.resolve(f)
}

// Parse reloads a recipe from its Resolved text. It reads no file.
func Parse(name, resolved string) (*schema.Recipe, error) {
	loaded, err := Library{}.resolve(file{name: name, text: resolved})
	if loaded == nil {
		return nil, err
	}
	return loaded.Recipe, err
}

// loader holds the state of loading one recipe.
type loader struct {
	library Library
	// files and texts hold all that was read, by the name in its positions.
	files    map[string]file
	texts    map[string]string
	problems schema.Problems
	// warnings are kept apart, since merging stops once there are too many problems.
	warnings schema.Problems
	// shared holds each commit that was fetched, by its address and id.
	shared map[string]Source
	// uses counts the use steps, and inline holds the recipe that each one's name stands for.
	uses   int
	inline map[*yamlfile.Node]*yamlfile.Node
}

func (l Library) resolve(f file) (*Loaded, error) {
	ld := &loader{
		library: l, files: map[string]file{}, texts: map[string]string{}, shared: map[string]Source{}, inline: map[*yamlfile.Node]*yamlfile.Node{},
	}
	f = ld.record(f)
	root := ld.flatten([]file{f})
	recipe := ld.recipe(root, f)
	problems := yamlfile.Annotate(slices.Concat(ld.problems, ld.warnings), ld.texts)
	if recipe == nil {
		return nil, problems.Err()
	}
	warnings := slices.DeleteFunc(slices.Clone(problems), func(p schema.Problem) bool { return !p.Warning })
	return &Loaded{Recipe: recipe, File: f.name, Origins: ld.origins(), CanFail: canFail(recipe, root), Warnings: warnings}, problems.Err()
}

func (ld *loader) origins() map[string]string {
	origins := map[string]string{}
	for name, read := range ld.files {
		origins[name] = read.origin
	}
	return origins
}

func (ld *loader) recipe(root *yamlfile.Node, f file) *schema.Recipe {
	if root == nil {
		return nil
	}
	recipe := ld.compose(root, []file{f})
	if recipe == nil {
		return nil
	}
	resolved, err := yamlfile.Encode(ld.whole(root))
	if err != nil {
		ld.report(root.Pos, "%v", err)
	}
	recipe.Resolved = string(resolved)
	ld.checkWhole(root.Pos, recipe.Resolved)
	return recipe
}

// decode reads a tree's {file:} texts, and then the tree. It returns nil if they pass the limits.
func (ld *loader) decode(tree yamlfile.Tree) *schema.Recipe {
	problems, ok := yamlfile.Include(tree.Root, reflect.TypeFor[schema.Recipe](), ld.readText)
	ld.problems = append(ld.problems, problems...)
	if !ok {
		return nil
	}
	recipe := &schema.Recipe{Files: ld.texts}
	ld.keep(tree.Decode(recipe))
	return recipe
}

func (ld *loader) parse(f file) *yamlfile.Node {
	root, problems := yamlfile.Parse(f.name, f.text)
	if root != nil {
		if refusal := yamlfile.Precheck(root, reflect.TypeFor[schema.Recipe]()); refusal != nil {
			root, problems = nil, refusal
		}
	}
	ld.keep(problems)
	if !root.Is(yamlfile.Mapping) || !ld.checkSteps(root) {
		return nil
	}
	root.Entries = slices.DeleteFunc(root.Entries, yamlfile.Entry.Free)
	return root
}

// readText reads a {file:}, relative to the file that wrote it.
func (ld *loader) readText(path schema.Name) (name, text string, err error) {
	f, err := ld.files[path.Pos.File].follow(path.Value)
	if err != nil {
		return "", "", err
	}
	f = ld.record(f)
	return f.name, f.text, nil
}

// record keeps a file under a name that no different file has, and returns it with that name.
func (ld *loader) record(f file) file {
	if ld.library.OnRead != nil {
		ld.library.OnRead(f.name)
	}
	for {
		other, taken := ld.files[f.name]
		if !taken || other.text == f.text && other.origin == f.origin {
			break
		}
		f.name += " (" + f.origin + ")"
	}
	ld.files[f.name], ld.texts[f.name] = f, f.text
	return f
}

func (ld *loader) report(pos schema.Pos, format string, args ...any) {
	if !ld.full() {
		ld.problems = append(ld.problems, schema.Problem{Pos: pos, Message: fmt.Sprintf(format, args...)})
	}
}

func (ld *loader) keep(problems schema.Problems) {
	if problems.Err() == nil {
		ld.warnings = append(ld.warnings, problems...)
	} else {
		ld.problems = append(ld.problems, problems...)
	}
}

func (ld *loader) full() bool { return len(ld.problems) >= maxReported }
