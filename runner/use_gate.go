package runner

import (
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

// concludeUse works out the outputs and the gate of a used recipe. stop says how a stop ended it, if one did.
func (f *Frame) concludeUse(stop Ending) (Ending, error) {
	if err := f.gateUnrunUses(); err != nil {
		return stop, err
	}
	end, err := f.decide(stop)
	if failures := end.messages("fail"); len(failures) > 0 {
		if end.Failed {
			failures = slices.Insert(failures, 0, end.Reason)
		}
		end.Failed, end.Reason = true, strings.Join(failures, " ")
	}
	return end, err
}

// messages returns those of the rules of one level that held.
func (e Ending) messages(level string) (messages []string) {
	for _, verdict := range e.verdicts {
		if verdict.Triggered && verdict.Level == level {
			messages = append(messages, strings.TrimSpace(verdict.Message))
		}
	}
	return messages
}

// uses returns a frame for each use step that is written in the frame's recipe.
func (f *Frame) uses() (frames []*Frame) {
	for _, s := range f.plan().steps {
		if s.used != nil && !s.adopted {
			frame := f.run.frameIn(f.in)
			frame.step = f.run.byID[f.in.stepID(s.ID.Value)]
			frames = append(frames, frame)
		}
	}
	return frames
}

// setEnding records how a use step ended, other than by running. Outputs that it lacks stay as they were.
func (f *Frame) setEnding(end Ending) {
	value := maps.Clone(f.valueOf(f.name()))
	before, _ := value["outputs"].(map[string]any)
	outputs := map[string]any{}
	maps.Copy(outputs, before)
	maps.Copy(outputs, end.Outputs)
	value["failed"], value["reason"], value["outputs"] = end.Failed, end.Reason, outputs
	setMember(f.vars(), "steps", f.name(), value)
	f.run.endings[f.Step()] = end
}

// addToSteps adds standing findings that no step of this invocation raised to the lists of those that may have.
func (f *Frame) addToSteps(findings []schema.Finding) {
	for _, s := range f.plan().steps {
		if !s.keepsFindings || s.adopted {
			continue
		}
		id, value := f.in.stepID(s.ID.Value), f.valueOf(s.ID.Value)
		list, _ := value["findings"].([]any)
		for _, finding := range findings {
			if f.run.mayHold(id, finding) && !slices.ContainsFunc(list, hasID(finding.ID)) {
				list = append(slices.Clip(list), f.in.value(f.run.withPast(finding)))
			}
		}
		s.setFindings(value, list)
	}
}

// mayHold is false of a linter, a use, or a dispatch that takes no other step, that is known not to have raised a finding.
// A dispatch also lists what linters raised.
func (r *run) mayHold(step string, finding schema.Finding) bool {
	if r.isLinter(step) {
		return slices.Contains(r.toolsOf(finding), step)
	}
	if r.byID[step].used != nil {
		return r.mayBeFrom(&invocation{step: step}, finding)
	}
	isMember := func(raised schema.Finding) bool { return slices.Contains(ledger.Members(finding), raised.ID) }
	return !r.byID[step].reads || len(r.byID[step].of) > 0 || r.carried(finding.ID) != nil || slices.ContainsFunc(r.toolsOf(finding), r.isLinter) ||
		slices.ContainsFunc(r.records, func(e *stepRecord) bool { return e.step == step && slices.ContainsFunc(e.view.Raised(), isMember) })
}

// setFindings puts a list of findings into the step's result, with the counts that follow from it.
func (s *planned) setFindings(result map[string]any, list []any) {
	result["findings"] = list
	if s.isTester() {
		countProofs(result, list)
	}
}

func hasID(id string) func(any) bool {
	return func(item any) bool {
		finding, _ := item.(map[string]any)
		return finding["id"] == id
	}
}

// warnOfUsedGates adds what the warn-if rules of used recipes said last.
func (r *run) warnOfUsedGates() {
	for _, s := range r.steps {
		for _, warning := range r.endings[s.ID.Value].messages("warn") {
			r.frame().Warn("step %s: %s", s.ID.Value, warning)
		}
	}
}
