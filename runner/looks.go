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
	latest snapshot.Look
	taken  time.Time
	// firstIndex is the index as it was first seen. A checkout keeps that one, whatever is staged later.
	firstIndex string
}

// forgetLooks comes before the run itself changes files. The looks under way must not see that change.
func (r *run) forgetLooks() {
	r.looking.Wait()
	r.looks = &looks{firstIndex: r.looks.firstIndex}
}

// expire comes after a command, which may have changed files.
func (l *looks) expire() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.taken = time.Time{}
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
	if revision != git.Working && revision != git.Index {
		return revision
	}
	hashes, err := r.look(ctx).Hashes()
	if err != nil {
		r.Log.Debug("replies of roles that read files are not cached", "error", err)
	}
	if revision == git.Working {
		return hashes.Working
	}
	r.looks.mu.Lock()
	defer r.looks.mu.Unlock()
	if r.looks.firstIndex = cmp.Or(r.looks.firstIndex, hashes.Index); hashes.Index != r.looks.firstIndex {
		return ""
	}
	return hashes.Index
}

// look returns a recent look, or takes one.
func (r *run) look(ctx context.Context) snapshot.Look {
	l := r.looks
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.taken) > lookLife {
		l.latest = snapshot.TakeLook(ctx, r.Dir, r.session.Unread)
		l.taken = time.Now()
	}
	return l.latest
}
