package git

import "context"

// RemoteURL returns the address of the remote "origin", or "" if there is none.
func (r *Repo) RemoteURL(ctx context.Context) string {
	url, _ := r.git.text(ctx, "config", "--get", "remote.origin.url")
	return url
}
