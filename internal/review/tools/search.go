package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"example.com/prr/internal/repo/git"
)

const (
	maxPattern = 500
	maxMatches = 100
	// maxMatchLine is the most bytes shown of a matching line.
	maxMatchLine = 300
	// maxOpened bounds the files that one search reads after git has picked them.
	maxOpened = 1000
)

// search lets git pick the files that may match, which is fast. The lines come from the files as
// read_file shows them, so a search can neither show nor confirm what that would hide.
func (b *Box) search(ctx context.Context, args arguments) (output, error) {
	if args.Pattern == "" || len(args.Pattern) > maxPattern {
		return output{}, fmt.Errorf("pattern must have 1 to %d bytes", maxPattern)
	}
	pattern, err := regexp.Compile(args.Pattern)
	if err != nil {
		return output{}, fmt.Errorf("%w; put a backslash before punctuation that is meant as it stands", err)
	}
	names, err := b.candidates(ctx, args.Pattern)
	if err != nil {
		return output{}, err
	}
	out := output{summary: "searched " + args.Path + " for " + args.Pattern}
	if args.Path == "." {
		out.summary = "searched for " + args.Pattern
	}
	p := page{room: args.room}
	for i, name := range within(args.Path, names) {
		if i == maxOpened || ctx.Err() != nil || !b.addMatches(&p, name, pattern) {
			out.remark = "The search stopped early, and there may be more. Give a narrower pattern or path."
			break
		}
	}
	if out.data = p.text.String(); out.data == "" && out.remark == "" {
		out.remark, err = "No line matches.", b.checkScope(args.Path)
	}
	return out, cmp.Or(ctx.Err(), err)
}

// checkScope refuses a path with nothing to search, where "no match" would pass for evidence.
func (b *Box) checkScope(scope string) error {
	if scope == "." {
		return nil
	}
	names, err := b.files.List()
	switch names = within(scope, names); {
	case err != nil:
	case len(names) == 0:
		err = fmt.Errorf("no file is at %s, so nothing was searched; list_files shows what there is, and ** in a glob spans folders", scope)
	case len(names) == 1:
		_, err = b.shown(names[0])
	}
	return err
}

// addMatches reports whether all of a file's matches fitted.
func (b *Box) addMatches(p *page, name string, pattern *regexp.Regexp) bool {
	text, err := b.files.Read(name)
	if err != nil || !slices.ContainsFunc(strings.Split(text, "\n"), pattern.MatchString) {
		return true // a file that cannot be shown has no matches
	}
	name = b.screen.Text(name)
	for i, line := range strings.Split(strings.TrimSuffix(b.screen.Text(text), "\n"), "\n") {
		at := pattern.FindStringIndex(line)
		if at == nil {
			continue
		}
		if at[1] > maxMatchLine {
			line = "[...] " + line[at[0]:]
		}
		if p.lines == maxMatches || !p.add(fmt.Sprintf("%s:%d:%s", name, i+1, clip(line, maxMatchLine))) {
			return false
		}
	}
	return true
}

// candidates returns, sorted, at least the files that match.
func (b *Box) candidates(ctx context.Context, pattern string) ([]string, error) {
	repo, err := b.repo()
	if errors.Is(err, git.ErrNoRepo) {
		return b.files.List()
	}
	parsed, parseErr := syntax.Parse(pattern, syntax.Perl)
	if err = errors.Join(err, parseErr); err != nil {
		return nil, err
	}
	ignoreCase := false
	loose := loosen(parsed, &ignoreCase)
	tracked, err := repo.Grep(ctx, b.rev, loose, ignoreCase)
	if err != nil {
		return nil, err
	}
	untracked, err := b.untracked()
	return slices.Compact(slices.Sorted(slices.Values(append(tracked, untracked...)))), err
}

// loosen writes an expression that git understands, and that matches each line that re matches. It keeps
// the ASCII text that re requires, and is empty if there is none.
func loosen(re *syntax.Regexp, ignoreCase *bool) string {
	var parts []string
	for _, sub := range re.Sub {
		parts = append(parts, loosen(sub, ignoreCase))
	}
	switch re.Op {
	case syntax.OpLiteral:
		*ignoreCase = *ignoreCase || re.Flags&syntax.FoldCase != 0
		return strings.Join(strings.FieldsFunc(regexp.QuoteMeta(string(re.Rune)), func(r rune) bool { return r < ' ' || r > '~' }), ".*")
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ".*")
	case syntax.OpAlternate:
		if !slices.Contains(parts, "") {
			return "(" + strings.Join(parts, "|") + ")"
		}
	}
	return ""
}
