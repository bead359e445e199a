// Package suite reads the file of cases that prr eval scores recipes on.
package suite

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

// File is a suite.
type File struct {
	Version int    `yaml:"version,required" min:"1" max:"1" doc:"The version of the suite format."`
	Cases   []Case `yaml:"cases,required" doc:"The changes to review, each with what is known to be wrong with it."`

	// Path is the file's name as it was given.
	Path string `yaml:"-"`
	text string
}

// Case is one thing to review.
type Case struct {
	Pos    schema.Pos   `yaml:",pos"`
	Name   schema.Name  `yaml:"name,required" doc:"What reports call the case. No reviewer sees it."`
	Repo   schema.Name  `yaml:"repo" doc:"The path of a clone, from the suite's folder. Unless set, the repository in which prr is run."`
	Commit schema.Name  `yaml:"commit" doc:"The commit to review or, with files, to read them at."`
	Base   schema.Name  `yaml:"base" doc:"With head, in place of commit: what head is compared with, from their merge base."`
	Head   schema.Name  `yaml:"head" doc:"The last commit of the change."`
	Files  schema.Names `yaml:"files" doc:"Files or folders to review whole, in place of the commit's diff."`
	Bugs   []Bug        `yaml:"bugs" doc:"The known bugs."`
	Clean  bool         `yaml:"clean" doc:"In place of bugs: the case has no known bug, so a gate should pass it."`
	Source string       `yaml:"source" doc:"How the case was found."`
}

// Bug is a known defect of a case.
type Bug struct {
	Pos  schema.Pos  `yaml:",pos"`
	What string      `yaml:"what,required" doc:"What goes wrong, and when."`
	File schema.Name `yaml:"file" doc:"The file at fault, from the top of the repository."`
	Line int         `yaml:"line" min:"1" doc:"The line at fault, in the case's version of the file."`
}

// Parse reads a suite. Its error is schema.Problems.
func Parse(name string, data []byte) (*File, error) {
	f := &File{}
	problems := yamlfile.Decode(name, data, f)
	f.Path = name
	f.text, _ = yamlfile.Text(data) // Decode has reported it
	// A value that could not be read is left empty, and would be reported again as missing.
	if problems.Err() == nil {
		problems = append(problems, f.check()...)
	}
	return f, f.Err(problems)
}

// Err returns problems that lie in the suite as an error that quotes their lines, or nil.
func (f *File) Err(problems schema.Problems) error {
	return yamlfile.Annotate(problems, map[string]string{f.Path: f.text}).Err()
}

// Problem returns a mistake at a place.
func Problem(pos schema.Pos, format string, args ...any) schema.Problem {
	return schema.Problem{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

func (f *File) check() schema.Problems {
	if len(f.Cases) == 0 {
		return schema.Problems{Problem(schema.Pos{File: f.Path}, "the suite has no cases")}
	}
	var problems schema.Problems
	seen := map[string]bool{}
	for i := range f.Cases {
		c := &f.Cases[i]
		if seen[c.Name.Value] {
			problems = append(problems, Problem(c.Name.Pos, "another case is already named %q", c.Name.Value))
		}
		seen[c.Name.Value] = true
		problems = slices.Concat(problems, c.check(), c.cleanPaths())
	}
	return problems
}

func (c *Case) check() schema.Problems {
	var problems schema.Problems
	refuse := func(wrong bool, pos schema.Pos, message string) {
		if wrong {
			problems = append(problems, schema.Problem{Pos: pos, Message: message})
		}
	}
	commit, base, head := c.Commit.Value != "", c.Base.Value != "", c.Head.Value != ""
	refuse(commit == (base || head) || base != head, c.Pos, "a case needs either commit, or both base and head")
	refuse(len(c.Files) > 0 && base && head && !commit, c.Pos, "files are reviewed whole, at one commit; write commit in place of base and head")
	refuse(c.Clean == (len(c.Bugs) > 0), c.Pos, `a case needs either bugs, or "clean: true"`)
	for _, bug := range c.Bugs {
		refuse(strings.TrimSpace(bug.What) == "", bug.Pos, "what is empty; say what goes wrong")
		refuse(bug.Line > 0 && bug.File.Value == "", bug.Pos, "a bug with a line needs a file")
	}
	return problems
}

// cleanPaths spells each path as git and findings do.
func (c *Case) cleanPaths() schema.Problems {
	var problems schema.Problems
	clean := func(name *schema.Name) {
		if name.Value = path.Clean(strings.ReplaceAll(name.Value, `\`, "/")); !filepath.IsLocal(name.Value) {
			problems = append(problems, Problem(name.Pos, "%q is outside the repository; write the path from its top", name.Value))
		}
	}
	for i := range c.Files {
		clean(&c.Files[i])
	}
	for i := range c.Bugs {
		if c.Bugs[i].File.Value != "" {
			clean(&c.Bugs[i].File)
		}
	}
	return problems
}
