package app

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/prr/internal/store"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// answered is what a journal holds of one step's questions.
type answered struct {
	// choices holds the answer at each address.
	choices map[string]string
	latest  string
	// loop is the outermost loop that the step lies in, or "".
	loop string
}

func answeredIn(journal *store.Journal) map[string]answered {
	all := map[string]answered{}
	for _, record := range journal.Records("ask/") {
		var decision runner.Decision
		if json.Unmarshal(record.Value, &decision) != nil {
			continue
		}
		// An address is PARENT/.../STEP/NUMBER. A parent is a loop, as ID.PASS, or a use, whose id starts those of its steps.
		address, _, _ := strings.Cut(strings.TrimPrefix(record.Key, "ask/"), "#")
		var step, prefix, loop string
		for element := range strings.SplitSeq(path.Dir(address), "/") {
			id, _, isPass := strings.Cut(element, ".")
			if step = prefix + id; !isPass {
				prefix = step + "."
			} else if loop == "" {
				loop = step
			}
		}
		choices := overlay(all[step].choices, map[string]string{address: decision.Choice})
		all[step] = answered{choices, decision.Choice, loop}
	}
	return all
}

// QuestionID tells a run's waiting question from the same step's question on another pass of a loop.
func QuestionID(run *store.Run, question *schema.Question) (string, error) {
	journal, err := run.Journal()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s-%d", question.Step, len(journal.Records("ask/"))+1), nil
}

// refuseChangedAnswers refuses a different answer to a step that will not ask again.
// The journal would replay the earlier answer, and the new one would go unused. last is nil if the run was killed.
func refuseChangedAnswers(id string, plan *runner.Plan, earlier map[string]answered, answers map[string][]string, last *schema.Result) error {
	for _, step := range slices.Sorted(maps.Keys(answers)) {
		before, found := earlier[step]
		waiting := last != nil && last.Question != nil && last.Question.Step == step
		looping := before.loop != "" && (last == nil || !plan.WentPast(before.loop, last.Steps))
		if found && !waiting && !looping && !slices.Contains(answers[step], before.latest) {
			return fmt.Errorf("step %s was already answered with %q, and is not waiting for another answer; to go on with that one: prr resume %s",
				step, before.latest, id)
		}
	}
	return nil
}

// dropUnusedAnswers lets new answers to a step take the place of those that were given ahead and are still unused.
func (s *Settings) dropUnusedAnswers(earlier map[string]answered, answers map[string][]string) {
	for step, stored := range s.Answers {
		if len(answers[step]) > 0 {
			s.Answers[step] = stored[:min(len(stored), len(earlier[step].choices))]
		}
	}
}

// answerWith has each answer serve one question that the journal does not hold.
func (e *execution) answerWith(answers map[string][]string) {
	left := maps.Clone(answers)
	e.session.Ask = func(ctx context.Context, q schema.Question) (string, error) {
		given := left[q.Step]
		if len(given) == 0 {
			return e.ask(ctx, q)
		}
		left[q.Step] = given[1:]
		return given[0], nil
	}
}
