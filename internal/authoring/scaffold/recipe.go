package scaffold

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/prr/internal/app"
	"example.com/prr/internal/authoring/formats"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/recipe/yamlfile"
)

// Request is a recipe to write.
type Request struct {
	Name string
	// From is the name or the path of the recipe to start from. Copy takes all its text, in place of extending it.
	From string
	Copy bool
}

// New writes a recipe and its test into the project, and reports whether the test passes.
func New(ctx context.Context, project *app.Project, r Request) (files []File, passes bool, err error) {
	if !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`).MatchString(r.Name) {
		return nil, false, fmt.Errorf("a recipe's name is one word of letters, digits, - and _; %q is not", r.Name)
	}
	root, err := os.OpenRoot(project.Root)
	if err != nil {
		return nil, false, err
	}
	defer root.Close()
	if taken := takenFile(root, r.Name); taken != "" {
		return nil, false, fmt.Errorf("%s is there already; choose another name, or remove it", taken)
	}
	base, err := project.Load(r.From)
	if err != nil {
		return nil, false, err
	}
	text, err := r.recipeText(project, base)
	if err != nil {
		return nil, false, err
	}
	test, passes := r.testText(ctx, project, base)
	if files, err = schemas("recipe", "test"); err != nil {
		return nil, false, err
	}
	files, err = write(root, append([]File{
		{Path: path.Join(recipeDir, r.Name+".yaml"), Purpose: "the recipe", text: withSchema("recipe", text)},
		{Path: path.Join(recipeDir, r.Name+".test.yaml"), Purpose: "its test", text: withSchema("test", test)},
	}, files...))
	return files, passes, err
}

// withSchema points editors at a schema, and at no other.
func withSchema(format, text string) []byte {
	const directive = "# yaml-language-server:"
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool { return strings.HasPrefix(line, directive) })
	return fmt.Appendf(nil, "%s $schema=../schemas/%s\n%s", directive, formats.FileName(format), strings.Join(lines, ""))
}

// entry writes one key and its value as YAML.
func entry(key string, value any) string {
	text, _ := yamlfile.Encode(map[string]any{key: value}) // plain values always encode
	return string(text)
}

func (r Request) recipeText(project *app.Project, base *app.Recipe) (string, error) {
	head := entry("name", r.Name)
	var examples []string
	command := regexp.MustCompile(`\bprr (run )?` + regexp.QuoteMeta(base.Name.Value) + `( |$)`)
	for _, example := range base.Examples {
		if command.MatchString(example) {
			examples = append(examples, command.ReplaceAllString(example, "prr run "+r.Name+"$2"))
		}
	}
	if len(base.Examples) > 0 {
		head += entry("examples", examples)
	}
	if r.Copy {
		return copyOf(base, head)
	}
	from := r.From
	switch base.Origins[base.File] {
	case library.OriginProject: // not by an alias, which the new recipe's name may hide
		from = strings.TrimSuffix(path.Base(base.File), path.Ext(base.File))
	case library.OriginPath:
		var err error
		if from, err = fromRecipeDir(project, from); err != nil {
			return "", err
		}
	}
	return "version: 1\n" + head + entry("extends", from) + fmt.Sprintf(advice, r.Name), nil
}

const advice = `
# Write only what differs. Mappings merge by key and steps by id, gate rules add up, and null deletes.
# To see what you inherit: prr explain %s --format yaml
#
# gate:
#   - fail-if: any(findings, .rank >= high)
#     message: Fix the high-severity findings, or ignore them with a reason.
`

func fromRecipeDir(project *app.Project, file string) (string, error) {
	file = disk.Absolute(project.Dir, file)
	resolved, err := filepath.EvalSymlinks(file)
	if err != nil {
		return "", err
	}
	if _, inside := disk.Within(project.Root, resolved); !inside {
		return "", fmt.Errorf("%s is outside the repository, where a recipe cannot extend it; add --copy", file)
	}
	relative, err := filepath.Rel(filepath.Join(project.Root, recipeDir), resolved)
	return filepath.ToSlash(relative), err
}

// ownKeys say what a recipe is called, so a copy does not take them.
var ownKeys = []string{"name", "aliases", "examples"}

// copyOf keeps a recipe's comments and layout where it is one file, and else takes its resolved form.
func copyOf(base *app.Recipe, head string) (string, error) {
	if text := renamed(base.Files[base.File], head); len(base.Files) == 1 {
		if _, err := library.Parse("copy", text); err == nil {
			return text, nil
		}
	}
	for name := range base.Files {
		// Of a shared recipe's files, only context is still known by name once it is resolved.
		if strings.HasPrefix(name, library.SharedLabel) && strings.Contains(base.Resolved, name) {
			return "", fmt.Errorf("%s has context from another repository, which a copy would lose; leave out --copy", base.File)
		}
	}
	root, problems := yamlfile.Parse(base.File, base.Resolved)
	if root == nil {
		return "", problems
	}
	text := head
	for _, e := range root.Entries {
		if slices.Contains(ownKeys, e.Key.Value) {
			continue
		}
		encoded, err := yamlfile.Encode(&yamlfile.Node{Kind: yamlfile.Mapping, Entries: []yamlfile.Entry{e}})
		if err != nil {
			return "", err
		}
		text += string(encoded)
	}
	return text, nil
}

// renamed puts head in place of the lines of ownKeys. The result must be checked: YAML has many layouts.
func renamed(text, head string) string {
	var out strings.Builder
	dropping := false
	for line := range strings.Lines(text) {
		key, _, _ := strings.Cut(line, ":")
		isGap := strings.IndexAny(line, "#\r\n") == 0
		if strings.IndexAny(line, " -") != 0 && !isGap {
			dropping = slices.Contains(ownKeys, key)
		}
		if key == "name" {
			out.WriteString(head)
			head = ""
		} else if !dropping || isGap {
			out.WriteString(line)
		}
	}
	if head != "" {
		return ""
	}
	return out.String()
}
