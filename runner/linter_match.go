package runner

import (
	"cmp"
	"slices"
	"strings"

	"example.com/prr/internal/review/anchor"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

// maxDrift is how far an edit of a finding's own line may take it from the place of what replaced that line.
const maxDrift = 3

// matchCarried returns the carried finding that each of a linter's findings is, by its index, and the rest.
// The surest matches come first, so that a deleted line's waiver does not pass to its neighbour.
func (r *run) matchCarried(result linted, earlier []schema.Finding) (matched map[int]schema.Finding, rest []schema.Finding) {
	matched = map[int]schema.Finding{}
	edited := func(e schema.Finding) bool { return r.carried(e.ID).Edited }
	unmoved := func(e, now schema.Finding) bool {
		if r.result.Workspace != nil && len(e.Code) > 0 {
			return hasCodeOf(e, now)
		}
		return e.Line == now.Line && !edited(e)
	}
	for _, is := range []func(e, now schema.Finding) bool{
		func(e, now schema.Finding) bool {
			return sameRule(e, now) && e.Title == now.Title && e.Detail == now.Detail && unmoved(e, now)
		},
		func(e, now schema.Finding) bool { return sameReport(e, now) && unmoved(e, now) },
		func(e, now schema.Finding) bool {
			return sameReport(e, now) && e.Line == now.Line && !e.History.Closed()
		},
		func(e, now schema.Finding) bool {
			return sameReport(e, now) && edited(e) && !e.History.Closed() && max(e.Line-now.Line, now.Line-e.Line) <= maxDrift
		},
		// An excuse does not outlast an edit of its line, since other code may have taken that place.
		func(e, now schema.Finding) bool {
			return sameReport(e, now) && e.Line == now.Line && !memory.Excused(e)
		},
		// Nor does it outlast a new message, which an open finding does.
		func(e, now schema.Finding) bool {
			return sameRule(e, now) && unmoved(e, now) && !e.History.Closed() && now.Severity.Rank() >= lintersRank(*r.carried(e.ID))
		},
	} {
		for i, now := range result.Findings {
			if _, taken := matched[i]; taken {
				continue
			}
			// Where prr cannot read the line, only its number keeps an excuse from covering the whole file.
			fits := func(e schema.Finding) bool {
				return is(e, now) && (!memory.Excused(e) || r.carried(e.ID).Linted.Line == result.LostLines[i])
			}
			if j := slices.IndexFunc(earlier, fits); j >= 0 {
				matched[i] = earlier[j]
				earlier = slices.Delete(earlier, j, j+1)
			}
		}
	}
	return matched, earlier
}

func sameRule(a, b schema.Finding) bool { return a.File == b.File && a.Category == b.Category }

// sameReport compares details only where a title does not hold the whole message, since they also have the rule's link.
func sameReport(was, now schema.Finding) bool {
	return sameRule(was, now) && memory.SameTitle(was, now) && (!strings.HasSuffix(now.Title, "…") || memory.SameDetail(was, now))
}

func lintersRank(c memory.Carried) int { return cmp.Or(c.Linted.Severity, c.Severity).Rank() }

// isAtPlaceOf reports whether a finding has a carried one's rule, and is on its line, which is as it was.
func isAtPlaceOf(c memory.Carried, now schema.Finding) bool {
	return !c.Edited && c.File == now.File && c.Line == now.Line && c.Category == now.Category
}

// isAtMember reports whether a finding is where one was that another linter or file added to a carried group.
func isAtMember(c memory.Carried, w schema.Wording, now schema.Finding) bool {
	return isApart(c, w) && w.File == now.File && w.Line == now.Line
}

// isApart reports whether checking a group's first finding again says nothing of one of its members.
func isApart(c memory.Carried, w schema.Wording) bool {
	return w.Tool != "" && (w.Tool != c.Tool || w.File != c.File)
}

// hasCodeOf reports whether a finding is on an earlier one's line, wherever a model's edit has moved that.
func hasCodeOf(earlier, now schema.Finding) bool {
	lines := map[int]string{}
	for _, line := range now.Code {
		lines[line.Number] = line.Text
	}
	line, found := anchor.Occurrence(earlier, lines)
	return found && line == now.Line
}
