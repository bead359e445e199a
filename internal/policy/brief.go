// Package policy reads what a repository and its user have set up before a run: context for the
// reviewers, findings to ignore, configuration, and which of it the user trusts.
//
// A root is an fs.FS at the top of the repository that follows no link out of it: an os.Root's, or a commit.
package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/schema"
)

// The files of a policy, from the top of the repository.
const (
	ArchitectureFile = ".prr/architecture.md"
	ConfigFile       = ".prr/config.yaml"
	IgnoreFile       = ".prr/ignore.yaml"
	packDir          = ".prr/context"
)

// Context goes into every prompt, so it must leave room for the subject.
const maxContextBytes, maxContextFiles = 512 << 10, 500

// Document is one piece of context.
type Document struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Brief is the context and the ignored findings that a repository supplies for one subject.
type Brief struct {
	Documents []Document `json:"documents"`
	// HouseRules are AGENTS.md and CLAUDE.md files, and Messages those of the commits under review.
	HouseRules []Document `json:"house_rules,omitempty"`
	Messages   string     `json:"messages,omitempty"`
	Ignores    []Ignore   `json:"ignores"`
	Warnings   []string   `json:"warnings"`
	// Roles has an entry for each role with paths or context of its own.
	Roles []RoleBrief `json:"roles,omitempty"`
	// RulesDigest covers the house rules before they are cut. It is empty if there are none.
	RulesDigest string `json:"rules_digest,omitempty"`
	// Secrets holds the kind of each secret that was hidden before the run was stored.
	Secrets []string `json:"secrets,omitempty"`
}

// LoadBrief reads the architecture page, the context packs that the subject's paths and text
// trigger, the recipe's context and the ignores that hold today. Mistakes come as schema.Problems;
// those in the recipe have no Source yet.
func LoadBrief(root fs.FS, context schema.Names, paths []string, text string, today time.Time) (Brief, error) {
	l := loader{root: root}
	l.pages(newSubject(paths, text))
	for _, entry := range context {
		l.context(entry)
	}
	brief := Brief{Documents: l.documents}
	for _, ignore := range l.ignores() {
		if ignore.expired(today) {
			l.warn(schema.Pos{File: IgnoreFile}, "the entry for %s ran out on %s and no longer applies; renew or remove it", ignore.label(), ignore.Until)
		} else {
			brief.Ignores = append(brief.Ignores, ignore)
		}
	}
	if err := l.problems.Err(); err != nil {
		return Brief{}, err
	}
	for _, p := range l.problems {
		brief.Warnings = append(brief.Warnings, fmt.Sprintf("%s: %s", p.Pos, p.Message))
	}
	return brief, nil
}

// Lint returns the mistakes in the architecture page, the context packs and the ignore file.
func Lint(root fs.FS) schema.Problems {
	l := loader{root: root}
	l.pages(newSubject(nil, ""))
	l.ignores()
	return l.problems
}

// LintContext returns the mistakes in a recipe's context. They have no Source yet.
func LintContext(root fs.FS, contexts ...schema.Names) (problems schema.Problems) {
	for _, context := range contexts {
		l := loader{root: root}
		l.pages(newSubject(nil, ""))
		l.problems = nil // the pages count towards the limit, but their mistakes are for Lint
		for _, entry := range context {
			l.context(entry)
		}
		problems = appendNew(problems, l.problems)
	}
	return problems
}

// Pages names the architecture page and the context packs that a brief may hold, whatever its subject.
func Pages(root fs.FS) []string {
	l := loader{root: root, namesOnly: true}
	l.architecture()
	pages := l.added
	for _, p := range l.packs() {
		pages = append(pages, p.file)
	}
	return pages
}

// ContextFiles names the files that a recipe's context may add to a brief. No limit ends
// the list, since a brief may leave out some of them, and so have room for more.
func ContextFiles(root fs.FS, contexts ...schema.Names) (files []string) {
	for _, context := range contexts {
		l := loader{root: root, namesOnly: true}
		for _, entry := range context {
			l.context(entry)
		}
		files = appendNew(files, l.added)
	}
	return files
}

// A loader reads files and collects their problems.
type loader struct {
	root      fs.FS
	problems  schema.Problems
	documents []Document
	// added lists the files behind documents, and size counts their bytes.
	added []string
	size  int
	// namesOnly keeps no text, and has no limits: a git filter may store far less than a file holds.
	namesOnly bool
}

func (l *loader) fail(pos schema.Pos, format string, args ...any) {
	l.problems = append(l.problems, schema.Problem{Pos: pos, Message: fmt.Sprintf(format, args...)})
}

func (l *loader) warn(pos schema.Pos, format string, args ...any) {
	l.problems = append(l.problems, schema.Problem{Pos: pos, Message: fmt.Sprintf(format, args...), Warning: true})
}

func (l *loader) full() bool {
	return !l.namesOnly && (l.size > maxContextBytes || len(l.added) > maxContextFiles)
}

func (l *loader) add(pos schema.Pos, file string, d Document) {
	if l.full() || slices.Contains(l.added, file) {
		return
	}
	if l.namesOnly {
		d.Text = ""
	}
	l.documents, l.added, l.size = append(l.documents, d), append(l.added, file), l.size+len(d.Text)
	if l.full() {
		l.fail(pos, "with %s the context passes its limit of %d KiB or %d files; it goes into every prompt, so name less",
			file, maxContextBytes>>10, maxContextFiles)
	}
}

// pages adds the architecture page, and the packs that apply to a subject.
func (l *loader) pages(s subject) {
	l.architecture()
	for _, p := range l.packs() {
		if p.appliesTo(s) {
			l.add(schema.Pos{File: p.file}, p.file, p.Document)
		}
	}
}

func (l *loader) architecture() {
	if _, err := fs.Stat(l.root, ArchitectureFile); !absent(l.root, ArchitectureFile, err) {
		l.contextFile(schema.Pos{File: ArchitectureFile}, ArchitectureFile)
	}
}

// withoutOpeningComment drops the comment that a page starts with. It is for the page's writers.
func withoutOpeningComment(text string) string {
	_, rest, closed := strings.Cut(text, "-->")
	if !closed || !strings.HasPrefix(strings.TrimSpace(text), "<!--") {
		return text
	}
	return strings.TrimLeft(rest, "\n")
}

// text reads a file of context, or reports at pos why it cannot.
func (l *loader) text(pos schema.Pos, file string) (string, bool) {
	content, err := filetext.Read(l.root, file, maxContextBytes)
	switch {
	case err != nil:
		l.fail(pos, "%s", unreadable(l.root, file, err))
	case content.Binary():
		l.warn(pos, "%s is not text, and is left out of the context", file)
	case !content.Whole() && !l.namesOnly:
		l.fail(pos, "%s is larger than %d KiB, the limit of all context", file, maxContextBytes>>10)
	default:
		text, warning := content.Text()
		if warning != "" {
			l.warn(pos, "%s %s", file, warning)
		}
		return text, true
	}
	return "", false
}

// absent reports whether err means that there is no such file, rather than a link that leads nowhere.
func absent(root fs.FS, file string, err error) bool {
	return errors.Is(err, fs.ErrNotExist) && brokenLink(root, file) == ""
}

// brokenLink returns the symbolic link, on the way to file, that cannot be followed within root, or "".
func brokenLink(root fs.FS, file string) string {
	for name := file; name != "."; name = path.Dir(name) {
		if _, err := fs.Stat(root, name); err == nil {
			return ""
		}
		// A folder that cannot be listed may be the link, and comes next.
		entries, _ := fs.ReadDir(root, path.Dir(name))
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == path.Base(name) && e.Type() == fs.ModeSymlink }) {
			return name
		}
	}
	return ""
}

// NoFile starts the message for a file of context that is missing.
const NoFile = "there is no file"

// unreadable describes a failure to read a file, in the same words for the disk and for a commit.
func unreadable(root fs.FS, file string, err error) string {
	if link := brokenLink(root, file); link != "" {
		return fmt.Sprintf("%s is a symbolic link that leads out of the repository, or to nothing", link)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Sprintf("%s %s; paths start at the top of the repository", NoFile, file)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Sprintf("cannot read %s: %v", file, err)
}
