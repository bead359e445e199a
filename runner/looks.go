package runner

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/schema"
)

// lookLife is how long a look at the repository is relied on. It is short, since users keep editing while models read.
const lookLife = 500 * time.Millisecond

// looks holds the latest look at the repository. A look can take as long as all else that prr does for a call.
type looks struct {
	mu     sync.Mutex
	latest git.Hashes
	taken  time.Time
	// firstIndex is the index as it was first seen. A checkout keeps that one, whatever is staged later.
	firstIndex string
}

// forgetLooks comes before the run itself changes files. The looks under way must not see that change.
func (r *run) forgetLooks() {
	r.looking.Wait()
	r.looks = &looks{firstIndex: r.looks.firstIndex}
}

// readable lists the revisions that the job's model can read.
func (j *job) readable() []string {
	switch r := j.frame.run; {
	case j.access == schema.AccessNone:
		return nil
	case j.usesTools():
		return []string{r.revisionToRead()}
	case r.readsCheckout():
		return []string{git.Working, r.Subject.Head}
	}
	return []string{git.Working}
}

// identifyFiles changes whenever the revisions' files do. It is empty if that cannot be told.
func (r *run) identifyFiles(ctx context.Context, revisions []string) string {
	ids := make([]string, len(revisions))
	for i, revision := range revisions {
		if ids[i] = r.identifyRevision(ctx, revision); ids[i] == "" {
			return ""
		}
	}
	return fmt.Sprint(ids)
}

func (r *run) identifyRevision(ctx context.Context, revision string) string {
	switch revision {
	case git.Working:
		return r.look(ctx).Working
	case git.Index:
		return r.look(ctx).Index
	}
	return revision
}

// look returns a recent look, or takes one. What cannot be told is empty.
func (r *run) look(ctx context.Context) git.Hashes {
	l := r.looks
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.taken) <= lookLife {
		return l.latest
	}
	var err error
	if l.latest, err = snapshot.Identify(ctx, r.Dir, r.session.Unread); err != nil {
		r.Log.Debug("replies of roles that read files are not cached", "error", err)
	}
	if l.firstIndex = cmp.Or(l.firstIndex, l.latest.Index); l.latest.Index != l.firstIndex {
		l.latest.Index = ""
	}
	l.taken = time.Now()
	return l.latest
}
