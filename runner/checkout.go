package runner

import (
	"context"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/schema"
)

// readsCheckout is false once a model has written, since its workspace is then what matters.
func (r *run) readsCheckout() bool { return r.checkout != nil && r.result.Workspace == nil }

// reviewedTree is a request's Tree: nil where the working folder is the one to read.
func (r *run) reviewedTree(access schema.Access) func(context.Context) (string, error) {
	if !r.readsCheckout() || access == schema.AccessWrite {
		return nil
	}
	return func(ctx context.Context) (string, error) {
		if r.Subject.Head == git.Index && r.session.Cache != nil {
			// A call that reads nothing can cause the checkout too, so it notes the first index.
			r.looking.Go(func() { r.identifyRevision(context.WithoutCancel(ctx), git.Index) })
		}
		return r.checkout.Current(ctx, func() snapshot.Look { return r.look(ctx) })
	}
}

func (r *run) removeCheckout() {
	if err := r.checkout.Remove(); err != nil {
		r.Log.Warn("the checkout was not removed", "error", err)
	}
}
