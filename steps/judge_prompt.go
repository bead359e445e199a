package steps

import (
	"fmt"
	"slices"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/reply"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

const (
	rulingRules = "Rule on each finding from the subject itself, not from who said it or how surely: uphold it if the failure is real, " +
		"dismiss it if you can say why it is not, call it a duplicate if it is the same fault as the finding that you name in same_as, " +
		"or leave it undecided. A finding that only one reviewer raised may be the one that matters. Two findings are duplicates " +
		"only if one fix would end both. Reviewers rate the same fault differently, so set the severity of each finding that you uphold " +
		"or call a duplicate yourself, by its consequence alone; doubt is a reason to leave it undecided, never to lower it. " +
		"Add a finding of your own only for a real fault that everyone has missed."
	extractionRules = "Weigh what the reviewers said against the subject. Give each distinct point that holds up as one finding, " +
		"and name in its sources each reviewer who raised it unprompted."
	noFindingsRules = "The reviewers have no findings for you to rule on, so leave responses empty. " +
		"Add a finding of your own only for a real fault that they have missed."
	summaryRules = "You have ruled on these findings in several calls. Now write one summary of the whole. " +
		"Use responses only to mark a duplicate or to correct a ruling."
)

// judgeState is a judge step under way. It writes the judge's prompts.
type judgeState struct {
	frame        *runner.Frame
	record       runner.Record
	role         string
	area         runner.Area
	instructions string
	anonymizer   anonymizer
	batcher      *batcher
	// fieldRoom is the bytes that the step's fields add to the reply format.
	fieldRoom int
	// unmatched holds the ids of the findings that each keeps from the judge.
	unmatched []string
	// shortened holds the turns that the last prompt had no room for in full.
	shortened []schema.Turn
}

func (s *judgeState) describe(f schema.Finding) string {
	text := s.anonymizer.finding(f, s.batcher.listRoom())
	if len(ledger.Challengers(f)) > 0 && !slices.Contains(s.record.Heard, f.ID) {
		text += "\nNote from prr: its author had no chance to defend it, so silence is no concession."
	}
	if f.Status == schema.Ignored {
		text += "\nNote from prr: as it stands the policy drops it, so leave it out of your summary and fields unless your ruling changes it."
	}
	return text
}

// singleRequest asks for everything in one call. There is at most one batch.
func (s *judgeState) singleRequest(batches []batch, fields []schema.Field) request {
	b, rules := batch{subject: wholeOf(s.batcher.parts)}, noFindingsRules
	if len(batches) > 0 {
		b, rules = batches[0], s.andExtract(rulingRules)
	} else if s.record.Prose || !s.record.Structured {
		rules = extractionRules + " Leave responses empty."
	}
	if len(batches) == 0 || s.record.Prose || !s.batcher.cited {
		b.subject = s.wholeOr(b.subject)
	}
	findings := fenceAll("findings", b.findings, s.describe)
	return request{
		role: s.role, shown: b.findings, subject: b.subject,
		body: []string{s.prose(s.record.Turns, len(b.subject)+len(findings)), findings, s.instructions, rules},
		form: reply.Form{Kind: reply.Judge, Fields: fields, Sources: s.record.Prose},
	}
}

// wholeOr returns the whole subject if it fits. Otherwise it warns, and returns what stands in for it.
func (s *judgeState) wholeOr(some string) string {
	if len(s.batcher.parts) <= 1 {
		return wholeOf(s.batcher.parts)
	}
	s.frame.Warn("the subject is too large for one prompt, so step %s summed up without all of it", s.frame.Step())
	return some
}

// andExtract adds to the rules for findings those for the prose beside them, if there is any.
func (s *judgeState) andExtract(rules string) string {
	if !s.record.Prose {
		return rules
	}
	return prompt.Join(rules, "Some reviewers answered in prose, and their points are not among the findings yet. "+extractionRules)
}

// batchRequest asks for rulings on one batch, with the results of steps such as commands as evidence.
func (s *judgeState) batchRequest(b batch) request {
	findings := fenceAll("findings", b.findings, s.describe)
	results := slices.DeleteFunc(slices.Clone(s.record.Turns), func(turn schema.Turn) bool { return turn.Role != "" })
	return request{
		role: s.role, shown: b.findings, form: reply.Form{Kind: reply.Judge},
		subject: b.subject, body: []string{s.prose(results, len(b.subject)+len(findings)), findings, s.instructions, rulingRules},
	}
}

// summaryRequest asks for one summary of several batches. If not every headline fits, the worst go first.
func (s *judgeState) summaryRequest(summaries schema.Turn, fields []schema.Field, hasRuled bool) request {
	asked := request{role: s.role, form: reply.Form{Kind: reply.Judge, Fields: fields, Sources: s.record.Prose}}
	rules := summaryRules
	if !hasRuled {
		rules = "No finding is yours to rule on. Write one summary of the whole."
	}
	if s.record.Prose || !hasRuled {
		asked.subject = s.wholeOr(tooLargeToShow)
	}
	// The last third is for what the reviewers said in prose.
	share := s.roomBeside(len(asked.subject)) / 3
	standing, _ := ledger.Order(s.area.Keep(s.record.Findings))
	var lines []string
	used := 0
	for _, f := range standing {
		line, mayRule := fmt.Sprintf("%s: %s", headline(f), f.Status), !slices.Contains(s.unmatched, f.ID)
		if !mayRule {
			line += ", and not yours to rule on"
		}
		if used += len(line) + len("\n\n"); used > share {
			lines = append(lines, fmt.Sprintf("[%d more left out]", len(standing)-len(lines)))
			break
		}
		if lines = append(lines, line); mayRule {
			asked.shown = append(asked.shown, f)
		}
	}
	if used > share || len(summaries.Text) > max(share, 0) {
		s.frame.Warn("step %s summed up from only some of its findings or notes, since its provider takes no more", s.frame.Step())
	}
	record := prompt.Join(prompt.Fence("your summaries so far", prompt.Fit(summaries.Text, share)), prompt.Fence("the findings that stand", prompt.Join(lines...)))
	asked.body = []string{s.prose(s.record.Turns, len(asked.subject)+len(record)), record, s.instructions, s.andExtract(rules)}
	return asked
}

// roomBeside returns the bytes that a prompt has left beside the instructions and used more.
func (s *judgeState) roomBeside(used int) int {
	room, _ := s.frame.Room(s.role)
	return room - used - len(s.instructions) - instructionRoom - s.fieldRoom
}

// prose returns those of the turns that the judge may hear, in what room the rest of a prompt leaves.
func (s *judgeState) prose(turns []schema.Turn, used int) (text string) {
	text, s.shortened = s.anonymizer.turns(s.frame, heardIn(s.area, turns), maxChars, s.roomBeside(used))
	return text
}
