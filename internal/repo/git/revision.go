package git

import (
	"context"
	"errors"
	"fmt"
	"math"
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
	out, err := r.git.input(strings.Join(revs, "^{commit}\n")+"^{commit}\n").text(ctx, "cat-file", "--batch-check=%(objectname)")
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
	names := []string{rev, "refs/remotes/" + rev, "refs/heads/" + rev}
	if strings.Contains(rev, "@{") {
		names = names[:1] // only a branch has an upstream or a reflog, so no tag can hide it
	}
	ids, err := r.commitIDs(ctx, names...)
	if err != nil {
		return "", err
	}
	if ids[0] == "" {
		return "", fmt.Errorf("%w: %q%s", ErrUnknownRevision, rev, r.advice(ctx, rev))
	}
	for i, id := range ids {
		// Nothing outranks a full name or a full id.
		if id != "" && id != ids[0] && rev != ids[0] && !strings.HasPrefix(rev, "refs/") {
			return "", fmt.Errorf("%q is ambiguous: a tag or branch of that name hides %s; write the full name of the one that you mean", rev, names[i])
		}
	}
	return ids[0], nil
}

// IsRevision reports whether a word names a commit.
func (r *Repo) IsRevision(ctx context.Context, word string) bool {
	id, err := r.commitID(ctx, word)
	return err == nil && id != ""
}

// HeadCommit returns the commit that is checked out, or "" on a branch that has none yet.
func (r *Repo) HeadCommit(ctx context.Context) (string, error) { return r.commitID(ctx, "HEAD") }

// advice says how to get a revision that is not there.
func (r *Repo) advice(ctx context.Context, rev string) string {
	plainName := regexp.MustCompile(`^\w[\w./-]*$`).MatchString(rev) && !regexp.MustCompile(`^([0-9a-f]{7,}|(.*/)?HEAD)$`).MatchString(rev)
	switch {
	case strings.Contains(rev, ".."):
		return "; give one revision, not a range: --base A reviews A...HEAD"
	case r.IsRevision(ctx, "origin/"+rev):
		return fmt.Sprintf("; did you mean %q?", "origin/"+rev)
	case r.isShallow() && plainName:
		return "; this clone is shallow, so run " + r.fetchAdvice(ctx, rev)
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
	return fmt.Sprintf("`git fetch --unshallow %s +%s:refs/remotes/%[1]s/%[2]s` and name %[1]s/%[2]s", remote, branch)
}

const unshallow = "this clone is shallow, so run `git fetch --unshallow` (with actions/checkout, set fetch-depth: 0)"

// MergeBase returns the commit at which the histories of two commits, given by id, part.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	id, err := r.git.text(ctx, "merge-base", "--end-of-options", a, b)
	switch {
	case saidNo(err) && r.isShallow():
		return "", errors.New("the merge base was not fetched: " + unshallow)
	case saidNo(err):
		return "", ErrUnrelated
	}
	return id, err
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
	_, parent, _ = strings.Cut(header, "\nparent ")
	parent, _, _ = strings.Cut(parent, "\n")
	if parent != "" && r.isShallow() && !r.IsRevision(ctx, parent) {
		return "", "", fmt.Errorf("the parent of %.12s was not fetched: this clone is shallow, so run `git fetch --deepen=1`", id)
	}
	return parent, summary, nil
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
	if usual, forked := first(wanted), first(upstream); usual != "" {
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
