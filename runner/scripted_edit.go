package runner

import (
	"context"
	"errors"
	"fmt"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// scriptedEdits is what a script's edits say that they have changed.
type scriptedEdits struct {
	last Change
	// present holds each edited file, and says whether it still exists.
	present map[string]bool
}

// edit changes no file. In all else it is a call like a live one: it counts, has a prompt and can lose its role.
func (s scripted) edit(_ context.Context, f *Frame, e Edit) (change Change, err error) {
	r := f.run
	jobs, err := f.jobs([]Call{e.call()})
	if err == nil {
		err = r.admit()
	}
	if err != nil {
		return change, err
	}
	j := jobs[0]
	call := schema.CallInfo{Address: j.nextAddress(), Step: f.Step(), Role: e.Role, Provider: j.seat.Provider}
	r.emit(schema.Event{Kind: schema.CallEnded, Step: call.Step, Call: call, Exchange: &schema.Exchange{CallInfo: call, Prompt: j.prompt()}})
	err = s.result(f, e.Role, &change)
	switch _, failed := errors.AsType[*providers.Error](err); {
	case errors.Is(err, ErrNoReply) && r.Sandbox:
		change, err = r.edits.last, nil
		change.Text, change.Changed = "", false
	case errors.Is(err, ErrNoReply):
		err = fmt.Errorf("%w for %s/%s; add one to the replies file", err, f.Step(), e.Role)
	case failed:
		j.answer.Err = err
		f.lose(j)
	case err == nil:
		r.edits.note(&change)
		r.written = digest(change.Diff)
	}
	return change, err
}

// note takes in a change, and names its files from its diff if the script does not.
func (s *scriptedEdits) note(change *Change) {
	diff, _ := patch.Parse(change.Diff) // a script's diff may be any text
	named := change.Files != nil
	clear(s.present) // a change holds all that differs from the base
	for _, name := range change.Files {
		s.present[name] = true
	}
	for _, file := range diff.Files {
		if file.Status == patch.Renamed {
			s.present[file.OldPath] = false
		}
		if s.present[file.Path] = file.Status != patch.Deleted; !named {
			change.Files = appendNew(change.Files, []string{file.Path})
		}
	}
	s.last = *change
}
