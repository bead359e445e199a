// Package host lets prr's own front ends give the runner a journal, a cache, a
// person to ask and a display. These travel in the context, as the standard
// library's network tracing does, so that none becomes public API.
package host

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"time"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/review/locate"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// Journal remembers a run's effects, so that running it again can answer from them.
// It is safe for concurrent use.
type Journal interface {
	Get(key string) (json.RawMessage, bool)
	Put(key string, value json.RawMessage) error
}

// Cache holds replies between runs. It is safe for concurrent use. A fault in it is a miss.
type Cache interface {
	Get(key string) (json.RawMessage, bool)
	Put(key string, value json.RawMessage)
}

// Script stands in for models, and for any command, question or edit that it has a result for.
type Script interface {
	// Mentions reports whether the script has a reply for a role.
	Mentions(role string) bool
	// Reply returns the reply to a role's nth call in a step, counted from 0, or ErrNoReply.
	// prose says that the call wants no JSON.
	Reply(step, role string, n int, prose bool) (providers.Reply, error)
	// Result reads the nth result of a step into a pointer, or returns ErrNoReply.
	Result(step, role string, n int, into any) error
}

// Answer is one thing that a run was told: a model's reply, a step's own result, or a failure.
type Answer struct {
	// Role is empty for a question or a command.
	Step, Role string
	Reply      string
	// JSON says that Reply was accepted as JSON, and MaxPrompt is the limit of the role's provider.
	JSON      bool
	MaxPrompt int
	// Result is a runner.Decision, Exit or Change.
	Result  any
	Failure string
}

var (
	// ErrNoReply means that a script has nothing for a call.
	ErrNoReply = errors.New("no scripted reply")
	// ErrNoAnswer means that nobody is there to answer a question.
	ErrNoAnswer = errors.New("nobody to answer")
)

// Host is what a front end adds to a run. Every field is optional.
type Host struct {
	// Begin is called once the run is sure to start, and may fill in ID, Journal and WorktreeDir.
	// That way a run that is refused leaves nothing behind.
	Begin func(*Host) error
	// ID and Started are those of the stored run.
	ID      string
	Started time.Time
	Journal Journal
	// Unsaved says that the journal will not outlive the run.
	Unsaved bool
	// Seats are those that a resumed run had; Begin finds the present ones here. The roles in Retry
	// get another try at the calls that they failed.
	Seats []schema.Seat
	Retry []string
	Cache Cache
	// Content identifies what a model that reads a folder would find there, or is "" if it cannot.
	Content func(ctx context.Context, dir string) string
	// Screen has already screened the subject.
	Screen *secret.Screen
	// Brief is the context and the ignore list, if they are not to be read from the working folder.
	Brief    *policy.Brief
	Warnings []string
	// WorktreeDir is a folder for this run alone, and Working hears where a model is about to write.
	WorktreeDir string
	Working     func(schema.Workspace) error
	// Claim reserves the working folder for this run's writing, and reports false if another run has it.
	Claim func() bool
	// InPlace lets a model write in the working folder itself. Only the person can ask for that, never a recipe.
	InPlace bool

	// Observe hears of progress, one event at a time. With Live, it hears what providers print.
	Observe func(Event)
	Live    bool
	// Ask puts a question to the person, or returns ErrNoAnswer. Edit lets them change a text.
	Ask  func(context.Context, schema.Question) (string, error)
	Edit func(ctx context.Context, text string) (string, error)

	Script Script
	// Sandbox makes the run a test: these files stand in for the working folder, and
	// whatever Script has nothing for gets the emptiest valid answer.
	Sandbox fs.FS
	// Reviewed, if set, stands in for the files that findings are checked against.
	Reviewed locate.Files
	// MaxPrompt gives scripted roles a provider's limit on the bytes of a prompt.
	MaxPrompt map[string]int
	// Answered hears all that a script would need to replay the run, one at a time, in a script's order.
	Answered func(Answer)
	// Ended receives the run's last scope, for a test's assertions.
	Ended func(values map[string]any)
}

type contextKey struct{}

// NewContext returns a context that carries h.
func NewContext(ctx context.Context, h Host) context.Context {
	return context.WithValue(ctx, contextKey{}, h)
}

// FromContext returns the host that ctx carries, or an empty one.
func FromContext(ctx context.Context) Host {
	h, _ := ctx.Value(contextKey{}).(Host)
	return h
}
