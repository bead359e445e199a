package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// ErrUnknownRevision means that a name is not a commit of this repository.
	ErrUnknownRevision = errors.New("no such commit")
	// ErrNoDefaultBranch means that no branch stands out as the main one.
	ErrNoDefaultBranch = errors.New("cannot tell which branch is the default; name one, as in --base origin/main")
	// ErrUnrelated means that two complete histories share no commit.
	ErrUnrelated = errors.New("no commit in common")
)

// commitID returns "" for a name that is no commit.
func (r *Repo) commitID(ctx context.Context, rev string) (string, error) {
	ids, err := r.commitIDs(ctx, rev)
	return ids[0], err
}

// commitIDs returns an id or "" for each name. The names go in on stdin, where they cannot be options.
func (r *Repo) commitIDs(ctx context.Context, revs ...string) ([]string, error) {
	ids := make([]string, len(revs))
	if slices.ContainsFunc(revs, func(rev string) bool { return rev == "" || rev[0] == '-' || strings.ContainsAny(rev, "\x00\r\n") }) {
		return ids, nil
	}
	var lines strings.Builder
	for _, rev := range revs {
		if !strings.HasPrefix(rev, ":/") { // all that follows is a pattern, and only a commit can match it
			rev += "^{commit}"
		}
		lines.WriteString(rev + "\n")
	}
	out, err := r.git.input(lines.String()).text(ctx, "cat-file", "--batch-check=%(objectname)")
	for i, line := range strings.SplitN(out, "\n", len(revs)) {
		if !strings.Contains(line, " ") { // "NAME missing" or "NAME ambiguous"
			ids[i] = line
		}
	}
	return ids, err
}

// Resolve returns the id of the commit that rev names. A name that fits two commits is refused:
// git would take the tag, and whoever can push a branch can push a tag named origin/main.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	name, steps := rev, ""
	if i := strings.IndexAny(rev, "~^"); i >= 0 {
		name, steps = rev[:i], rev[i:]
	}
	meanings, err := r.meanings(ctx, name)
	if err != nil {
		return "", err
	}
	revs := []string{rev}
	for _, meaning := range meanings {
		revs = append(revs, meaning+steps)
	}
	ids, err := r.commitIDs(ctx, revs...)
	if err != nil {
		return "", err
	}
	// For a full name that is not there, git takes a tag or a branch that is so named.
	if ids[0] != "" && strings.HasPrefix(name, "refs/") && slices.ContainsFunc(ids[1:], func(id string) bool { return id != "" }) {
		if err := r.git.do(ctx, "show-ref", "--verify", "--quiet", name); !saidNo(err) {
			return ids[0], err
		}
		ids[0] = ""
	}
	if ids[0] == "" {
		return "", fmt.Errorf("%w: %q%s", ErrUnknownRevision, rev, r.advice(ctx, rev, name))
	}
	for i, meaning := range meanings {
		if id := ids[i+1]; id == "" || id == ids[0] || rev == ids[0] { // nothing outranks a full id
			continue
		}
		// Git finds a commit for any name that ends as `git describe` does, though there is no such ref.
		if strings.HasPrefix(meaning, "refs/") && saidNo(r.git.do(ctx, "show-ref", "--verify", "--quiet", meaning)) {
			continue
		}
		return "", fmt.Errorf("%q is ambiguous: a tag or branch of that name hides %s; write the full name of the one that you mean", rev, revs[i+1])
	}
	return ids[0], nil
}

// meanings lists the refs and objects that a tag of this name would hide or, for a full name, the refs that git would take in its absence.
func (r *Repo) meanings(ctx context.Context, name string) ([]string, error) {
	// Git prints no shorter id, and a branch named 1234 would fit some commit of any long history.
	const shortestID, fullID = 7, 40
	if strings.HasPrefix(name, ":/") || strings.Contains(name, "@{") {
		return nil, nil // no tag can hide a search, an upstream or a reflog
	}
	refs := []string{"refs/remotes/" + name, "refs/heads/" + name, "refs/remotes/" + name + "/HEAD"}
	if strings.HasPrefix(name, "refs/") {
		return append(refs, "refs/tags/"+name, "refs/"+name), nil
	}
	if len(name) < shortestID || len(name) == fullID || strings.Trim(name, "0123456789abcdefABCDEF") != "" {
		return refs, nil
	}
	objects, err := r.git.text(ctx, "rev-parse", "--disambiguate="+name)
	return append(refs, strings.Fields(objects)...), err
}

// IsRevision reports whether a word names a commit.
func (r *Repo) IsRevision(ctx context.Context, word string) bool {
	id, err := r.commitID(ctx, word)
	return err == nil && id != ""
}

// HeadCommit returns the commit that is checked out, or "" on a branch that has none yet.
func (r *Repo) HeadCommit(ctx context.Context) (string, error) { return r.commitID(ctx, "HEAD") }

// advice says how to get a revision that is not there. name is rev less its steps, such as ~1.
func (r *Repo) advice(ctx context.Context, rev, name string) string {
	plainName := regexp.MustCompile(`^[\pL\w][\pL\pM\w./+@-]*$`).MatchString(name) && !regexp.MustCompile(`^([0-9a-f]{7,}|(.*/)?HEAD)$`).MatchString(name)
	switch {
	case strings.Contains(rev, ".."):
		return "; give one revision, not a range: --base A reviews A...HEAD"
	case r.IsRevision(ctx, "origin/"+rev):
		return fmt.Sprintf("; did you mean %q?", "origin/"+rev)
	case r.isShallow() && plainName:
		return "; this clone is shallow, so run " + r.fetchAdvice(ctx, name)
	case r.isShallow():
		return "; " + unshallow
	}
	return ""
}

// fetchAdvice gives the command that brings a ref into a shallow clone.
func (r *Repo) fetchAdvice(ctx context.Context, ref string) string {
	remote, branch := "origin", strings.TrimPrefix(strings.TrimPrefix(ref, "refs/remotes/"), "refs/heads/")
	if strings.HasPrefix(branch, "refs/") {
		return fmt.Sprintf("`git fetch --unshallow origin +%s:%[1]s`", ref)
	}
	remotes, _ := r.git.text(ctx, "remote") // with none known, the advice is for origin
	if first, rest, ok := strings.Cut(branch, "/"); ok && (first == remote || slices.Contains(strings.Fields(remotes), first)) {
		remote, branch = first, rest
	}
	return fmt.Sprintf("`git fetch --unshallow %s +refs/heads/%s:refs/remotes/%[1]s/%[2]s` and name %[1]s/%[2]s (for a tag, name refs/tags/%[2]s)", remote, branch)
}

const unshallow = "this clone is shallow, so run `git fetch --unshallow` (with actions/checkout, set fetch-depth: 0)"

// ErrBaseInDoubt means that git found a merge base, but a shallow clone may hide a later one.
var ErrBaseInDoubt = errors.New("the merge base may not have been fetched: " + unshallow)

// MergeBase returns the commit at which the histories of two commits, given by id, part.
// With ErrBaseInDoubt it returns git's answer too, which is usually right.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	id, err := r.git.text(ctx, "merge-base", "--end-of-options", a, b)
	switch {
	case saidNo(err) && r.isShallow():
		return "", errors.New("the merge base was not fetched: " + unshallow)
	case saidNo(err):
		return "", ErrUnrelated
	case err == nil && id != a && id != b && r.isShallow():
		return id, r.checkFetchedTo(ctx, a, b)
	case err != nil:
		return "", err
	}
	return id, nil
}

// checkFetchedTo fails if a shallow clone may hide a later merge base than the one that git finds: that is,
// if one side's own history is cut at a commit that is recent enough to descend from one of the other's.
func (r *Repo) checkFetchedTo(ctx context.Context, a, b string) error {
	edge, readErr := os.ReadFile(filepath.Join(r.CommonDir, "shallow"))
	out, err := r.git.text(ctx, "rev-list", "--left-right", "--timestamp", "--end-of-options", a+"..."+b, "--")
	if err = errors.Join(readErr, err); err != nil {
		return err
	}
	oldest, latestCut := map[rune]int64{'<': math.MaxInt64, '>': math.MaxInt64}, map[rune]int64{'<': -1, '>': -1}
	for line := range strings.Lines(out) {
		var date int64
		var side rune
		var id string
		if _, err := fmt.Sscanf(line, "%d %c%s", &date, &side, &id); err != nil {
			return fmt.Errorf("read git's list of commits at %q: %w", line, err)
		}
		oldest[side] = min(oldest[side], date)
		if bytes.Contains(edge, []byte(id)) {
			latestCut[side] = max(latestCut[side], date)
		}
	}
	if latestCut['<'] >= oldest['>'] || latestCut['>'] >= oldest['<'] {
		return ErrBaseInDoubt
	}
	return nil
}

// Parent returns the first parent of a commit, given by id, or "" if it is a first commit, and the first line of its message.
func (r *Repo) Parent(ctx context.Context, id string) (parent, summary string, err error) {
	// At the edge of a shallow clone git hides the parents, but the commit itself still names them.
	raw, err := r.git.text(ctx, "cat-file", "commit", id)
	if err != nil {
		return "", "", err
	}
	header, message, _ := strings.Cut(raw, "\n\n")
	summary, _, _ = strings.Cut(message, "\n")
	_, afterTree, _ := strings.Cut(header, "\n")
	line, _, _ := strings.Cut(afterTree, "\n")
	parent, hasParent := strings.CutPrefix(line, "parent ") // git counts no such line further down
	if !hasParent {
		return "", summary, nil
	}
	switch found, err := r.commitID(ctx, parent); {
	case err != nil:
		return "", "", err
	case found != "" && found == parent:
		return parent, summary, nil
	case r.isShallow():
		return "", "", fmt.Errorf("the parent of %.12s was not fetched: this clone is shallow, so run `git fetch --deepen=1`", id)
	}
	return "", "", fmt.Errorf("the parent of %.12s is not a commit of this repository; run `git fsck`", id)
}

// Messages returns the whole messages of the commits that head has and base, if given, lacks, newest first.
// A negative most sets no limit.
func (r *Repo) Messages(ctx context.Context, base, head string, most int) ([]string, error) {
	args := []string{"log", "-z", "--format=%B", "--encoding=UTF-8", "--no-show-signature", "--no-notes", fmt.Sprint("--max-count=", most), "--end-of-options", head}
	if base != "" {
		args = append(args, "^"+base)
	}
	return r.git.records(ctx, append(args, "--")...)
}

// CurrentBranch returns the branch that is checked out, or "" if HEAD is detached.
func (r *Repo) CurrentBranch(ctx context.Context) (string, error) {
	ref, err := r.git.text(ctx, "symbolic-ref", "--quiet", "HEAD")
	if saidNo(err) {
		return "", nil
	}
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// usualDefaults lists, best first, the refs under a prefix that may be the default branch.
func usualDefaults(prefix string) []string {
	return []string{prefix + "HEAD", prefix + "main", prefix + "master", prefix + "trunk", prefix + "develop"}
}

// DefaultBranch returns the branch that work is merged into, such as "origin/main" or "master". In
// a fork, that is upstream's if it already has more of HEAD's history than origin's has.
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	origin, upstream, local := usualDefaults("refs/remotes/origin/"), usualDefaults("refs/remotes/upstream/"), usualDefaults("refs/heads/")[1:]
	wanted := slices.Concat(origin[:1], upstream[:1], origin[1:], local, upstream[1:])
	// :short lengthens a name that a tag would otherwise shadow.
	format := "--format=%(refname) %(if)%(symref)%(then)%(symref:short)%(else)%(refname:short)%(end)"
	out, err := r.git.text(ctx, slices.Concat([]string{"for-each-ref", format}, wanted)...)
	if err != nil {
		return "", err
	}
	found := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		ref, name, _ := strings.Cut(line, " ")
		found[ref] = name
	}
	first := func(refs []string) string {
		if i := slices.IndexFunc(refs, func(ref string) bool { return found[ref] != "" }); i >= 0 {
			return refs[i]
		}
		return ""
	}
	if usual := first(wanted); usual != "" {
		// An older git makes no upstream/HEAD, but the branch is likely to have the name that it has in the fork.
		forked := first(slices.Insert(upstream, 1, "refs/remotes/upstream/"+path.Base(found[usual])))
		if forked != "" && forked != usual && r.commitsSince(ctx, forked) < r.commitsSince(ctx, usual) {
			return found[forked], nil
		}
		return found[usual], nil
	}
	if name, err := r.git.text(ctx, "config", "--get", "init.defaultBranch"); err == nil && r.IsRevision(ctx, name) {
		return name, nil
	}
	if r.isShallow() {
		return "", fmt.Errorf("%w; this clone is shallow, so first run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`", ErrNoDefaultBranch)
	}
	return "", ErrNoDefaultBranch
}

// commitsSince counts the commits of HEAD that a ref lacks. If git cannot tell, the count is the largest.
func (r *Repo) commitsSince(ctx context.Context, ref string) int {
	out, _ := r.git.text(ctx, "rev-list", "--count", ref+"..HEAD", "--")
	if count, err := strconv.Atoi(out); err == nil {
		return count
	}
	return math.MaxInt
}
