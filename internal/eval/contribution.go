package eval

import (
	"cmp"
	"slices"
)

// Contribution is what one role or step did by itself, over an arm's finished samples.
type Contribution struct {
	// Name is "(ungrounded)" or "(ignored)" for what code dropped, and "(linters)" for what they raised.
	Name        string `json:"name"`
	Calls       int    `json:"calls"`
	PromptBytes int    `json:"prompt_bytes"`
	// Found counts the known bugs that no other raised, and Extra the extra findings.
	Found int `json:"found_alone"`
	Extra int `json:"extra_alone"`
	// FoundRemoved counts the known bugs that were raised, and went unreported because it dropped them.
	FoundRemoved int `json:"found_removed"`
	ExtraRemoved int `json:"extra_removed"`
}

// attribution says whose a call is, who raised a finding and who dropped it.
type attribution struct {
	caller   func(call) string
	raisers  func(Finding) []string
	droppers func(Finding) []string
}

var (
	byRole = attribution{func(c call) string { return c.Role }, raisingRoles, func(f Finding) []string { return f.DroppedBy }}
	byStep = attribution{
		func(c call) string { return c.Step }, func(f Finding) []string { return f.Steps },
		func(f Finding) []string { return []string{cmp.Or(f.DroppedIn, "("+string(f.Status)+")")} },
	}
)

func raisingRoles(f Finding) []string {
	if f.linted {
		return append(slices.Clone(f.Roles), "(linters)")
	}
	return f.Roles
}

func contributions(samples []Sample, by attribution) []Contribution {
	all := []Contribution{}
	of := func(name string) *Contribution {
		i := slices.IndexFunc(all, func(c Contribution) bool { return c.Name == name })
		if i < 0 {
			i, all = len(all), append(all, Contribution{Name: name})
		}
		return &all[i]
	}
	for _, s := range samples {
		for _, c := range s.calls {
			caller := of(by.caller(c))
			caller.Calls, caller.PromptBytes = caller.Calls+1, caller.PromptBytes+c.promptBytes
		}
		raisers, droppers := make([][]string, s.Known+1), make([][]string, s.Known+1)
		for _, f := range s.Findings {
			names, byBug := by.raisers(f), raisers
			if f.Status.Dropped() {
				names, byBug = by.droppers(f), droppers
			}
			for _, bug := range f.Bugs {
				for _, name := range names {
					byBug[bug] = appendNew(byBug[bug], name)
				}
			}
			for _, name := range names {
				if len(f.Bugs) == 0 && (len(names) == 1 || f.Status.Dropped()) {
					c := of(name)
					c.Extra, c.ExtraRemoved = c.Extra+oneIf(f.IsExtra()), c.ExtraRemoved+oneIf(!f.IsExtra())
				}
			}
		}
		for bug := 1; bug <= s.Known; bug++ {
			if len(raisers[bug]) == 1 {
				of(raisers[bug][0]).Found++
			}
			if !slices.Contains(s.Found, bug) {
				for _, name := range droppers[bug] {
					of(name).FoundRemoved++
				}
			}
		}
	}
	return all
}
