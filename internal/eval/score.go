package eval

import (
	"slices"
	"strings"

	"example.com/prr/internal/eval/stats"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/review/seating"
)

// Report is all that an evaluation measured. Every format is a function of it.
type Report struct {
	Version int    `json:"version"`
	Suite   string `json:"suite"`
	Repeat  int    `json:"repeat"`
	// Match is "model" or "place". Matcher names the model, and Matching is what it used.
	Match    string `json:"match"`
	Matcher  string `json:"matcher"`
	Matching Usage  `json:"matching"`
	// Unfinished counts the samples that are in no figure, and Sent the calls that were not stored before.
	Unfinished int `json:"unfinished"`
	Sent       int `json:"sent"`

	Arms        []Arm        `json:"arms"`
	Differences []Difference `json:"differences"`
	Cases       []Case       `json:"cases"`
	Samples     []Sample     `json:"samples"`
	Warnings    []string     `json:"warnings"`
}

// Case is a case of the suite.
type Case struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
	Clean  bool   `json:"clean"`
	Bugs   []Bug  `json:"bugs"`
}

// Bug is a known bug.
type Bug struct {
	What string `json:"what"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// Arm is the score of one recipe with one choice of providers. Its counts are totals over the
// finished samples, so with two repeats each bug is known twice.
type Arm struct {
	Name       string   `json:"name"`
	Recipe     string   `json:"recipe"`
	Provider   string   `json:"provider"`
	Models     []string `json:"models"`
	Reviews    int      `json:"reviews"`
	Unfinished int      `json:"unfinished"`
	Known      int      `json:"known"`
	Found      int      `json:"found"`
	Extra      int      `json:"extra"`
	// Clean counts the reviews of clean cases, and CleanBlocked those that failed the gate.
	Clean        int `json:"clean"`
	CleanBlocked int `json:"clean_blocked"`
	// Repeated counts the cases with several samples, and Flipped those that both passed and failed the gate.
	Repeated int `json:"repeated"`
	Flipped  int `json:"flipped"`
	Usage

	// Each estimate is nil where there is nothing to go by.
	FoundShare   *stats.Estimate `json:"found_share"`
	BlockedShare *stats.Estimate `json:"clean_blocked_share"`
	FlippedShare *stats.Estimate `json:"flipped_share"`
	PerReview    PerReview       `json:"per_review"`

	Roles []Contribution `json:"roles"`
	Steps []Contribution `json:"steps"`
}

// PerReview holds the means of one review.
type PerReview struct {
	Extra       *stats.Estimate `json:"extra"`
	Calls       *stats.Estimate `json:"calls"`
	PromptBytes *stats.Estimate `json:"prompt_bytes"`
	Tokens      *stats.Estimate `json:"tokens"`
	Cost        *stats.Estimate `json:"cost"`
	Seconds     *stats.Estimate `json:"seconds"`
}

// Difference is how much more of something a review by Arm has than one by Than, on the cases that both finished.
type Difference struct {
	Arm     string `json:"arm"`
	Than    string `json:"than"`
	Measure string `json:"measure"`
	Cases   int    `json:"cases"`
	stats.Estimate
	// P is the chance of as large a difference between equal arms.
	P           float64 `json:"p"`
	BeyondNoise bool    `json:"beyond_noise"`
}

const noiseLevel = 0.05

// byCase holds an arm's finished samples, for each case of the suite.
type byCase [][]Sample

// A measure gives a figure of a sample, if it has one.
type measure func(Sample) (value float64, has bool)

func bugsKnown(s Sample) (float64, bool)   { return float64(s.Known), s.Known > 0 }
func bugsFound(s Sample) (float64, bool)   { return float64(len(s.Found)), s.Known > 0 }
func extras(s Sample) (float64, bool)      { return float64(s.Extra), true }
func callsMade(s Sample) (float64, bool)   { return float64(s.Calls), true }
func promptBytes(s Sample) (float64, bool) { return float64(s.PromptBytes), true }
func seconds(s Sample) (float64, bool)     { return s.Seconds, true }

func tokens(s Sample) (float64, bool) {
	return float64(s.InputTokens + s.OutputTokens), true
}

func cost(s Sample) (float64, bool) {
	if s.Cost == nil {
		return 0, false
	}
	return *s.Cost, true
}

func cleanBlocked(s Sample) (float64, bool) { return float64(oneIf(s.Blocked)), s.Known == 0 }

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// mean is the mean over one case's samples, if there are some and all have the figure.
func (m measure) mean(samples []Sample) (mean float64, has bool) {
	for _, s := range samples {
		value, has := m(s)
		if !has {
			return 0, false
		}
		mean += value / float64(len(samples))
	}
	return mean, len(samples) > 0
}

func (b byCase) means(m measure) (means []float64) {
	for _, samples := range b {
		if mean, has := m.mean(samples); has {
			means = append(means, mean)
		}
	}
	return means
}

func (p *Plan) score(samples []Sample) *Report {
	r := &Report{
		Version: 1, Suite: p.suite.Path, Repeat: p.options.Repeat, Match: "model", Matching: Usage{Cost: new(0.0)},
		Differences: []Difference{}, Samples: samples, Warnings: slices.Clone(p.Estimate.Warnings),
	}
	if p.options.ByPlace {
		r.Match = "place"
	} else if p.Estimate.Matching != nil {
		r.Matcher = strings.Join(p.Estimate.Matching.Models, ", ")
	}
	place, screen := map[string]int{}, secret.New(seating.Keys(p.config.Specs))
	for i, c := range p.cases {
		bugs := []Bug{}
		for _, bug := range c.Bugs {
			bugs = append(bugs, Bug{screen.Text(bug.What), bug.File.Value, bug.Line})
		}
		r.Cases, place[c.Name.Value] = append(r.Cases, Case{c.Name.Value, c.head, c.Clean, bugs}), i
	}
	var all []byCase
	for i, a := range p.arms {
		scored := Arm{Name: a.name, Recipe: a.recipe.Name.Value, Provider: a.provider, Models: p.Estimate.Arms[i].Models}
		finished := make(byCase, len(p.cases))
		for _, s := range samples {
			if s.Arm != a.name {
				continue
			}
			r.Matching.add(usageOf(s.matching))
			for _, warning := range s.warnings {
				r.Warnings = appendNew(r.Warnings, a.name+": "+warning)
			}
			if s.Unfinished != "" {
				scored.Unfinished++
			} else {
				finished[place[s.Case]] = append(finished[place[s.Case]], s)
			}
		}
		if scored.measure(finished); scored.Estimated {
			r.Warnings = append(r.Warnings, a.name+": its tokens or cost are partly guessed from bytes")
		}
		for n, earlier := range all {
			r.Differences = append(r.Differences, compare(a.name, p.arms[n].name, finished, earlier)...)
		}
		r.Arms, r.Unfinished, all = append(r.Arms, scored), r.Unfinished+scored.Unfinished, append(all, finished)
	}
	return r
}

func (a *Arm) measure(finished byCase) {
	a.Cost = new(0.0)
	var flips []float64
	for _, samples := range finished {
		blocked := 0
		for _, s := range samples {
			a.Reviews, a.Known, a.Found, a.Extra = a.Reviews+1, a.Known+s.Known, a.Found+len(s.Found), a.Extra+s.Extra
			a.Clean, a.CleanBlocked = a.Clean+oneIf(s.Known == 0), a.CleanBlocked+oneIf(s.Known == 0 && s.Blocked)
			a.add(s.Usage)
			blocked += oneIf(s.Blocked)
		}
		if len(samples) > 1 {
			flipped := oneIf(blocked > 0 && blocked < len(samples))
			a.Repeated, a.Flipped, flips = a.Repeated+1, a.Flipped+flipped, append(flips, float64(flipped))
		}
	}
	shareOfCases := func(hits []float64) *stats.Estimate { return stats.Share(hits, slices.Repeat([]float64{1}, len(hits))) }
	a.FoundShare = stats.Share(finished.means(bugsFound), finished.means(bugsKnown))
	a.BlockedShare, a.FlippedShare = shareOfCases(finished.means(cleanBlocked)), shareOfCases(flips)
	each := func(m measure) *stats.Estimate { return stats.Amount(finished.means(m)) }
	a.PerReview = PerReview{Extra: each(extras), Calls: each(callsMade), PromptBytes: each(promptBytes), Seconds: each(seconds)}
	if a.InputTokens > 0 && !a.uncounted {
		a.PerReview.Tokens = each(tokens)
	}
	if a.Cost != nil {
		a.PerReview.Cost = each(cost)
	}
	all := slices.Concat(finished...)
	a.Roles, a.Steps = contributions(all, byRole), contributions(all, byStep)
}

func compare(name, than string, ours, theirs byCase) []Difference {
	var all []Difference
	for _, m := range []struct {
		name string
		of   measure
	}{{"found", bugsFound}, {"extra", extras}, {"clean_blocked", cleanBlocked}, {"calls", callsMade}, {"cost", cost}} {
		var differences []float64
		for i := range ours {
			a, weHave := m.of.mean(ours[i])
			if b, theyHave := m.of.mean(theirs[i]); weHave && theyHave {
				differences = append(differences, a-b)
			}
		}
		if len(differences) > 0 {
			p := stats.SignFlip(differences)
			all = append(all, Difference{name, than, m.name, len(differences), *stats.Mean(differences), p, p < noiseLevel})
		}
	}
	return all
}
