package runner

import (
	"context"

	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

// readsCheckout is false once a model has written, since its workspace is then what matters.
func (r *run) readsCheckout() bool { return r.checkout != nil && r.result.Workspace == nil }

// reviewedTree is a request's Tree: nil where the working folder is the one to read.
func (r *run) reviewedTree(access schema.Access) func(context.Context) (string, error) {
	if !r.readsCheckout() || access == schema.AccessWrite {
		return nil
	}
	return r.checkout.Current
}

func (r *run) removeCheckout() {
	if err := r.checkout.Remove(); err != nil {
		r.Log.Warn("the checkout was not removed", "error", err)
	}
}

// identifyFolders changes whenever a program would find something else in the working folder or
// the checkout. It is empty if that cannot be told.
func (r *run) identifyFolders(ctx context.Context) string {
	working := r.identifyContent(ctx)
	if working == "" || !r.readsCheckout() {
		return working
	}
	reviewed := r.Subject.Head
	if reviewed == git.Index {
		reviewed = identifyIndex(ctx, r.Dir)
	}
	if reviewed == "" {
		return ""
	}
	return working + " " + reviewed
}
