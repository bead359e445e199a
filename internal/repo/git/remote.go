package git

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// RemoteURL returns the address of the remote "origin", or "" if there is none.
func (r *Repo) RemoteURL(ctx context.Context) string {
	all, _ := r.git.text(ctx, "config", "--get-all", "remote.origin.url")
	first, _, _ := strings.Cut(all, "\n") // git fetches from the first
	return first
}

// Source is a repository to fetch from, over HTTP, with the password to give there.
type Source struct{ URL, User, Password string }

// Complete fetches what the clone lacks of some commits and their history: from origin or, failing
// that, from source. It changes no branch.
func (r *Repo) Complete(ctx context.Context, source Source, commits ...string) error {
	isID := regexp.MustCompile(`^[0-9a-f]{40,64}$`).MatchString
	if slices.ContainsFunc(commits, func(commit string) bool { return !isID(commit) }) {
		return fmt.Errorf("%w: %q", ErrUnknownRevision, commits)
	}
	if ids, err := r.commitIDs(ctx, commits...); err != nil || !r.isShallow() && !slices.Contains(ids, "") {
		return err
	}
	fetch := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"}
	if r.isShallow() {
		fetch = append(fetch, "--unshallow")
	}
	_, err := r.git.remote(ctx, historyTime, slices.Concat(fetch, []string{"--", "origin"}, commits)...)
	if err == nil || source.URL == "" {
		return err
	}
	// In the environment, the password is in no list of processes. The empty header clears one that the checkout left.
	header := "http." + source.URL + ".extraHeader"
	git := r.git.withConfig(header, "", "http.followRedirects", "false",
		header, "Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte(source.User+":"+source.Password)))
	if _, second := git.remote(ctx, historyTime, slices.Concat(fetch, []string{"--", source.URL}, commits)...); second != nil {
		return errors.Join(err, second)
	}
	return nil
}

// withConfig adds settings, as keys and values in turn, to those in the environment.
func (r runner) withConfig(pairs ...string) runner {
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for pair := range slices.Chunk(pairs, 2) {
		r = r.with(fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, pair[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, pair[1]))
		n++
	}
	return r.with(fmt.Sprintf("GIT_CONFIG_COUNT=%d", n))
}

// Parents returns the parents that a commit names, even at the edge of a shallow clone, or none if it is not here.
func (r *Repo) Parents(ctx context.Context, rev string) (parents []string) {
	id, _ := r.commitID(ctx, rev)
	if id == "" {
		return nil
	}
	raw, _ := r.git.text(ctx, "cat-file", "commit", id)
	header, _, _ := strings.Cut(raw, "\n\n")
	for _, line := range strings.Split(header, "\n")[1:] { // git counts only those right after the tree
		parent, ok := strings.CutPrefix(line, "parent ")
		if !ok {
			break
		}
		parents = append(parents, parent)
	}
	return parents
}
