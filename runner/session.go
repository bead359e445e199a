package runner

import (
	"context"
	"encoding/json"
	"errors"

	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

// Session connects a run to the program around it. Every field is optional: with none, the run
// stores nothing, shows nothing and pauses at a question.
type Session struct {
	// ID names the run. It defaults to the time at which the run was prepared, with a number after the first run.
	ID string
	// Observe is given the run's progress, one event at a time. Live adds what providers print.
	Observe func(schema.Event)
	Live    bool
	// Ask puts a question to the user, or returns ErrNoAnswer. Edit lets them change a text.
	Ask  func(context.Context, schema.Question) (string, error)
	Edit func(ctx context.Context, text string) (string, error)

	// Journal stores the result of each call, command, question and edit. To resume a run, prepare
	// its Prepared.Options and run them with the same journal.
	Journal Journal
	// Retry names the roles whose failed calls are made again, even if later steps ran without them.
	Retry []string
	// NoCommands, if set, is the error of each command, and each test in a workspace, whose result is not in the journal.
	// It ends when the run enters a worktree.
	NoCommands error
	// Cache holds replies between runs. Editing a path in Unread does not make a reply stale.
	Cache  Cache
	Unread []string

	// Admit is asked before each call is sent. Its error ends the run, as a limit does.
	Admit func() error
	// Paid is told the cost of each request once it has ended, and of none that the journal or the cache answered.
	// Calls that run side by side tell it at the same time.
	Paid func(dollars float64)
	// Acts is told, when the run has ended, which step raised each finding and who took a stance on it.
	Acts func([]ledger.Act)

	// WorktreeDir is where the run makes a git worktree if it needs one; by default, in the temporary folder.
	WorktreeDir string
	// Private names folders, such as the journal's, that are never part of a model's changes.
	Private []string
	// InPlace lets a model write in the working folder itself. Only the user can ask for that, never a recipe.
	InPlace bool
	// Claim reserves the working folder for this run's edits, and reports false if another run has it.
	Claim func() bool
	// BeforeWrite is told where a model is about to write.
	BeforeWrite func(schema.Workspace) error

	// The rest serves recipe tests. Files replaces the files that findings are checked against,
	// Record is given all that a script needs to replay the run, in order, and Ended is given the
	// values that the recipe's expressions saw last.
	Files  *snapshot.Versions
	Record func(Recorded)
	Ended  func(values map[string]any)
}

// ErrNoAnswer is what Session.Ask returns when nobody is there to answer.
var ErrNoAnswer = errors.New("nobody to answer")

// Journal stores what a run has done so far. It must be safe for concurrent use. If it also has a method
// Keys() []string, which lists its keys in the order of writing, a run can resume under a later prr
// without repeating the calls whose prompts that version words differently.
type Journal interface {
	Get(key string) (json.RawMessage, bool)
	Put(key string, value json.RawMessage) error
}

// ExchangePrefix starts the journal key of every schema.Exchange.
const ExchangePrefix = "call/"

// Cache holds replies between runs. It must be safe for concurrent use. A fault in it is a miss.
type Cache interface {
	Get(key string) (json.RawMessage, bool)
	Put(key string, value json.RawMessage)
}
