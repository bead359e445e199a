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
	"time"
	"unicode"
	"unicode/utf8"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/git"
)

const (
	maxPattern = 500
	maxMatches = 100
	// maxMatchLine is the most bytes shown of a matching line.
	maxMatchLine = 300
	// maxSearchTime bounds the reading of the files that git has picked. A bound on their number would tell how many it picked.
	maxSearchTime = 20 * time.Second
)

// search lets git pick the files that may match, which is fast. Git reads the stored bytes, so its choice must not
// show in the result: a line matches by its visible text alone, and git picks every file that has such a line.
func (b *Box) search(ctx context.Context, args arguments) (output, error) {
	if args.Pattern == "" || len(args.Pattern) > maxPattern {
		return output{}, fmt.Errorf("pattern must have 1 to %d bytes", maxPattern)
	}
	pattern, err := regexp.Compile(args.Pattern)
	if invalid, ok := errors.AsType[*syntax.Error](err); ok {
		err = fmt.Errorf("pattern is not valid: %s; put a backslash before punctuation that is meant as it stands", invalid.Code)
	}
	if err != nil {
		return output{}, err
	}
	names, outside, err := b.candidates(ctx, args.Pattern)
	if err != nil {
		return output{}, err
	}
	out := output{summary: "searched " + args.Path + " for " + args.Pattern}
	if args.Path == "." {
		out.summary = "searched for " + args.Pattern
	}
	// A file may show that a value in an earlier one is a secret, so the page is made until it teaches nothing.
	for known := -1; known != b.screen.Learned(); {
		known = b.screen.Learned()
		out.data, out.remark = b.matches(ctx, b.within(args.Path, slices.Clone(names)), pattern, args.room)
	}
	if out.data == "" && out.remark == "" {
		out.remark = fmt.Sprintf("No line matches. Files that read_file cannot show, such as those over %d MiB, are not searched.", filetext.MaxBytes>>20)
		err = b.checkScope(args.Path)
	}
	if count := len(b.within(args.Path, outside)); count > 0 {
		out.remark += fmt.Sprintf(" %d files outside the sparse checkout were not searched; read_file shows them.", count)
	}
	if strings.Contains(args.Pattern, "secret:") {
		out.remark += " The placeholder of a secret cannot be searched for; search for the text around it."
	}
	out.remark = strings.TrimSpace(out.remark)
	return out, cmp.Or(ctx.Err(), err)
}

// matches returns a page of the matching lines, and a remark if it may lack some.
func (b *Box) matches(ctx context.Context, names []string, pattern *regexp.Regexp, room int) (lines, remark string) {
	p, started := page{room: room}, time.Now()
	for _, name := range names {
		if time.Since(started) > maxSearchTime || ctx.Err() != nil || !b.addMatches(&p, name, pattern) {
			return p.text.String(), "The search stopped early, and there may be more. Give a narrower pattern or path."
		}
	}
	return p.text.String(), ""
}

// checkScope refuses a path with nothing to search, where "no match" would pass for evidence.
func (b *Box) checkScope(scope string) error {
	if scope == "." {
		return nil
	}
	names, err := b.files.List()
	if err != nil {
		return err
	}
	err = errors.New("no file is at that path, so nothing was searched; list_files shows what there is, and ** in a glob spans folders")
	for _, name := range b.within(scope, names) {
		if _, err = b.shown(name); err == nil {
			break
		}
	}
	return err
}

// spelledByte is how a byte that is not text is shown.
var spelledByte = regexp.MustCompile(`\x{FFFD}[0-9A-F]{2}`)

// visible blanks out what a shown line has and the stored one lacks. A pattern finds no letter there.
func visible(line string) string {
	blank := func(mark string) string { return strings.Repeat("\x00", len(mark)) }
	var pairs []string
	for _, placeholder := range secret.Placeholders(line) {
		pairs = append(pairs, placeholder, blank(placeholder))
	}
	if pairs != nil {
		line = strings.NewReplacer(pairs...).Replace(line)
	}
	return spelledByte.ReplaceAllStringFunc(line, blank)
}

// addMatches reports whether all of a file's matches fitted.
func (b *Box) addMatches(p *page, name string, pattern *regexp.Regexp) bool {
	text, err := b.shown(name)
	if err != nil || text == "" {
		return true // a file that cannot be shown has no matches
	}
	name = b.screen.Text(name)
	for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		at := pattern.FindStringIndex(visible(line))
		if at == nil {
			continue
		}
		if at[0] > 0 && at[1] > maxMatchLine {
			line = "[...] " + line[at[0]:]
		}
		if p.lines == maxMatches || !p.add(fmt.Sprintf("%s:%d:%s", name, i+1, clip(line, maxMatchLine))) {
			return false
		}
	}
	return true
}

// ungrepped is what git.Ungrepped returns.
type ungrepped struct{ names, outside []string }

// candidates returns, sorted, at least the files that match, and apart from them those outside a sparse checkout.
func (b *Box) candidates(ctx context.Context, pattern string) (names, outside []string, err error) {
	repo, err := b.repo()
	if errors.Is(err, git.ErrNoRepo) {
		names, err = b.files.List()
		return names, nil, err
	}
	parsed, parseErr := syntax.Parse(pattern, syntax.Perl)
	if err = errors.Join(err, parseErr); err != nil {
		return nil, nil, err
	}
	if b.ungrepped == nil {
		if names, outside, err = repo.Ungrepped(ctx, b.rev); err != nil {
			return nil, nil, err
		}
		b.ungrepped = &ungrepped{names, outside}
	}
	ignoreCase := false
	loose := loosen(parsed, &ignoreCase)
	names, err = repo.Grep(ctx, b.rev, loose, ignoreCase)
	return slices.Compact(slices.Sorted(slices.Values(append(names, b.ungrepped.names...)))), slices.Clone(b.ungrepped.outside), err
}

// loosen writes an expression that git understands, and that matches each line that re matches. It keeps
// the text that re requires, as far as git would find it, and is empty if there is none.
func loosen(re *syntax.Regexp, ignoreCase *bool) string {
	const anything = "(.|[^.])*" // to git, a dot does not match NUL
	var parts []string
	for _, sub := range re.Sub {
		parts = append(parts, loosen(sub, ignoreCase))
	}
	switch re.Op {
	case syntax.OpLiteral:
		folds := re.Flags&syntax.FoldCase != 0
		*ignoreCase = *ignoreCase || folds
		return strings.Join(strings.FieldsFunc(regexp.QuoteMeta(string(re.Rune)), func(r rune) bool {
			// Git folds only ASCII, and K and S each have a third form beyond it.
			return unicode.IsControl(r) || r == utf8.RuneError || r == '␀' || folds && (r >= utf8.RuneSelf || strings.ContainsRune("KSks", r))
		}), anything)
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), anything)
	case syntax.OpAlternate:
		if !slices.Contains(parts, "") {
			return "(" + strings.Join(parts, "|") + ")"
		}
	}
	return ""
}
