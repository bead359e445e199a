package report

import (
	"cmp"
	"slices"
	"strings"

	"example.com/prr/schema"
)

var stanceWords = map[schema.Stance]string{
	schema.Accept: "accepted", schema.Challenge: "challenged", schema.Duplicate: "marked a duplicate",
	schema.Concede: "conceded", schema.Defend: "defended", schema.Yield: "yielded", schema.Maintain: "maintained the challenge",
	schema.Uphold: "upheld", schema.Dismiss: "dismissed", schema.Undecided: "left it undecided",
}

// remark is something that a role did or said about an item.
type remark struct {
	Who, Did string
	Stance   schema.Stance
	Text     safe
	// reason is Text as it was given.
	reason string
}

func newRemark(r *schema.Result, said schema.Remark) remark {
	did := cmp.Or(stanceWords[said.Stance], string(said.Stance))
	if said.Severity != "" {
		did += ", rating it " + string(said.Severity)
	}
	return remark{roleTitle(r, said.Role), did, said.Stance, remarkText(said.Reason), said.Reason}
}

func remarkText(text string) safe {
	if text = strings.TrimSpace(text); isPhrase(text) {
		return inline(text)
	}
	return block(text)
}

func remarksOn(r *schema.Result, f schema.Finding, verbose bool) (remarks []remark, agreement string) {
	if verbose {
		return allRemarks(r, f), ""
	}
	return disagreement(r, f)
}

// allRemarks returns how the others who raised a finding put it, and then its whole thread.
func allRemarks(r *schema.Result, f schema.Finding) []remark {
	var remarks []remark
	for _, w := range f.Duplicates {
		gap := " "
		if !isPhrase(w.Detail) || !isPhrase(w.Fix) {
			gap = "\n\n"
		}
		text := join(gap, sentence(w.Title), w.Detail)
		if w.Fix != "" {
			text = join(gap, text, "Fix:", w.Fix)
		}
		remarks = append(remarks, remark{Who: sourceOf(r, schema.Finding{Tool: w.Tool, RaisedBy: w.RaisedBy}), Did: "also raised it", Text: remarkText(text)})
	}
	for _, said := range f.Thread {
		remarks = append(remarks, newRemark(r, said))
	}
	return remarks
}

func agrees(said schema.Remark) bool {
	return said.Severity == "" && slices.Contains([]schema.Stance{schema.Accept, schema.Duplicate, schema.Uphold}, said.Stance)
}

// disagreement returns the remarks that dispute a finding or decide a dispute, and one line for the rest.
func disagreement(r *schema.Result, f schema.Finding) (remarks []remark, agreement string) {
	disputed := slices.ContainsFunc(f.Thread, func(said schema.Remark) bool { return !agrees(said) })
	names := map[string][]string{}
	add := func(lead, name string) {
		if !slices.Contains(names[lead], name) {
			names[lead] = append(names[lead], name)
		}
	}
	const accepted, upheld = "Accepted by ", "Upheld by "
	for _, said := range f.Thread {
		switch {
		case !agrees(said) || disputed && said.Stance == schema.Uphold:
			remarks = append(remarks, newRemark(r, said))
		case said.Stance == schema.Uphold:
			add(upheld, roleTitle(r, said.Role))
		case said.Stance == schema.Accept:
			add(accepted, roleTitle(r, said.Role))
		}
	}
	for _, lead := range []string{accepted, upheld} {
		if len(names[lead]) > 0 {
			agreement = join(" ", agreement, lead+strings.Join(names[lead], ", ")+".")
		}
	}
	return remarks, agreement
}
