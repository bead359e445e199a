// Package mine drafts a suite from a repository's history, with no model.
package mine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/repo/git"
)

// Options bounds the search: it reads the newest Commits, and stops at Cases.
type Options struct{ Commits, Cases int }

const (
	// maxCaseLines leaves out commits that are too large to be one review, such as an import.
	maxCaseLines = 1500
	// A larger fix changes much besides the lines at fault, so that their blame says little.
	maxFixLines, maxFixFiles = 40, 2
	// A clean case has from minCleanLines to maxCleanLines, and has lasted cleanAge.
	minCleanLines, maxCleanLines = 5, 200
	cleanAge                     = 180 * 24 * time.Hour
	// One in cleanShare of the cases is clean, and each may take so many tries to find.
	cleanShare, triesPerClean = 4, 50
	shortID, maxNameChars     = 7, 32
)

const header = `# Drafted by prr eval --mine, from commit messages and blame. Read each case against its source:
# remove those that are wrong, and reword each "what" to say what goes wrong.
`

// minedCase is a case as the suite spells it.
type minedCase struct {
	Name   string     `yaml:"name"`
	Commit string     `yaml:"commit"`
	Source string     `yaml:"source"`
	Clean  bool       `yaml:"clean,omitempty"`
	Bugs   []minedBug `yaml:"bugs,omitempty"`
}

type minedBug struct {
	What string `yaml:"what"`
	File string `yaml:"file,omitempty"`
	Line int    `yaml:"line,omitempty"`
}

type miner struct {
	wording
	index
	repo *git.Repo
	log  []git.Logged
	// changes holds what changeOf has read, by commit.
	changes map[string]change
	// oldest is where blame stops, or empty if the log has the whole history.
	oldest string
	cases  []minedCase
}

// Suite returns the text of a suite file, and its numbers of cases with bugs and of clean ones.
func Suite(ctx context.Context, repo *git.Repo, o Options) (text []byte, buggy, clean int, err error) {
	m, err := newMiner(ctx, repo, o.Commits)
	if err != nil {
		return nil, 0, 0, err
	}
	quota := o.Cases - o.Cases/cleanShare
	for _, c := range m.log {
		if len(m.cases) >= quota {
			break
		}
		if err := m.follow(ctx, c); err != nil {
			return nil, 0, 0, fmt.Errorf("read commit %.12s: %w", c.ID, err)
		}
	}
	buggy = min(len(m.cases), quota) // the last fix may have named several
	m.cases = m.cases[:buggy]
	if err := m.addClean(ctx, o.Cases/cleanShare); err != nil {
		return nil, 0, 0, err
	}
	if len(m.cases) == 0 {
		return nil, 0, 0, fmt.Errorf("no case was found in %s; deepen a shallow clone, raise --commits or --cases, or write the cases yourself",
			plaintext.Count(len(m.log), "commit"))
	}
	text, err = yamlfile.Encode(struct {
		Version int         `yaml:"version"`
		Cases   []minedCase `yaml:"cases"`
	}{1, m.cases})
	return append([]byte(header), text...), buggy, len(m.cases) - buggy, err
}

func newMiner(ctx context.Context, repo *git.Repo, commits int) (*miner, error) {
	head, err := repo.HeadCommit(ctx)
	if err != nil || head == "" {
		return nil, errors.Join(err, errors.New("this repository has no commit to mine"))
	}
	m := &miner{wording: newWording(), repo: repo, changes: map[string]change{}}
	if m.log, err = repo.Log(ctx, head, commits); err != nil {
		return nil, err
	}
	if last := m.log[len(m.log)-1]; len(last.Parents) > 0 {
		m.oldest = last.Parents[0]
	}
	m.index = newIndex(m.log, m.wording)
	return m, nil
}

// follow adds the cases that a commit points to, if it is a revert or a fix.
func (m *miner) follow(ctx context.Context, c git.Logged) error {
	if len(c.Parents) != 1 {
		return nil
	}
	// A squashed commit may also quote a revert of something in its own branch.
	reverted := referencesIn(m.reverts, c.Body)
	if len(reverted) > 0 && strings.HasPrefix(c.Subject, "Revert") || slices.ContainsFunc(reverted, func(r string) bool { return len(m.find(c, r)) > 0 }) {
		source := fmt.Sprintf("reverted by %.12s", c.ID)
		if m.explanation(c) == "" {
			source += ", which gives no reason"
		}
		_, err := m.addNamed(ctx, c, reverted, source, "Reverted by: ", func(culprit git.Logged) bool {
			return m.reverts.MatchString(culprit.Body) || m.chore.MatchString(culprit.Subject)
		})
		return err
	}
	references := m.blamed(c)
	added, err := m.addNamed(ctx, c, references, fmt.Sprintf("named by the fix %.12s", c.ID), "Fixed by: ", func(git.Logged) bool { return false })
	// A fix that names a commit needs no guess, even if that is older than the log. Digits alone may be a tracker's number.
	if err != nil || added || !m.looksLikeFix(c) || strings.ContainsAny(strings.Join(references, ""), "abcdef") {
		return err
	}
	return m.addBlamed(ctx, c)
}

// addNamed adds the commits that a later one names. A number may be an issue's or another project's, so its commit
// must share a file with the fix. Among several commits, blame decides.
func (m *miner) addNamed(ctx context.Context, fix git.Logged, references []string, source, lead string, skip func(git.Logged) bool) (added bool, err error) {
	for _, reference := range references {
		culprits := m.find(fix, reference)
		several := len(culprits) > 1
		for _, culprit := range slices.DeleteFunc(culprits, skip) {
			bug, usable, err := m.meeting(ctx, fix, culprit)
			if err != nil {
				return false, err
			}
			if usable && (isID(reference) || bug.File != "") && (!several || bug.Line > 0) {
				bug.What, added = m.describe(lead, fix), true
				m.add(culprit, source, bug)
			}
		}
	}
	return added, nil
}

// meeting places a bug where a fix and its culprit meet, if they do.
func (m *miner) meeting(ctx context.Context, fix, culprit git.Logged) (bug minedBug, usable bool, err error) {
	fixed, err := m.changeOf(ctx, fix)
	if err != nil || len(fixed.files) == 0 {
		return bug, false, err
	}
	brought, err := m.reviewable(ctx, culprit)
	if err != nil || len(brought.files) == 0 {
		return bug, false, err
	}
	if i := slices.IndexFunc(fixed.files, brought.meets); i >= 0 {
		bug.File = fixed.files[i].oldPath
	}
	if fixed.lines <= maxFixLines && len(culprit.Parents) > 0 {
		var origins []git.Origin
		origins, err = m.origins(ctx, fix, fixed, culprit.Parents[0], false)
		if i := slices.IndexFunc(origins, func(o git.Origin) bool { return o.Commit == culprit.ID }); i >= 0 {
			bug.File, bug.Line = origins[i].File, origins[i].Line
		}
	}
	return bug, true, err
}

// addBlamed adds the commit that wrote all the lines that a small fix removed. Where it removed none, those beside its additions decide.
func (m *miner) addBlamed(ctx context.Context, fix git.Logged) error {
	fixed, err := m.changeOf(ctx, fix)
	if err != nil || fixed.lines > maxFixLines || len(fixed.files) > maxFixFiles {
		return err
	}
	removes := slices.ContainsFunc(fixed.files, func(f fileChange) bool { return !f.onlyAdds })
	origins, err := m.origins(ctx, fix, fixed, m.oldest, removes)
	if err != nil || len(origins) == 0 {
		return err
	}
	first := origins[0]
	at, found := m.place[first.Commit]
	culprit := m.log[at]
	if !found || m.reshuffle.MatchString(culprit.Subject) || slices.ContainsFunc(origins, func(o git.Origin) bool { return o.Commit != first.Commit }) {
		return nil
	}
	brought, err := m.reviewable(ctx, culprit)
	if err == nil && len(brought.files) > 0 && !brought.inherited(origins) {
		m.add(culprit, fmt.Sprintf("blame of the lines that the fix %.12s changed", fix.ID), minedBug{m.describe("Fixed by: ", fix), first.File, first.Line})
	}
	return err
}

func (m *miner) add(culprit git.Logged, source string, bug minedBug) {
	if i := m.caseOf(culprit); i < 0 {
		m.cases = append(m.cases, minedCase{Name: caseName(culprit), Commit: culprit.ID, Source: source, Bugs: []minedBug{bug}})
	} else if !slices.Contains(m.cases[i].Bugs, bug) {
		m.cases[i].Bugs, m.cases[i].Source = append(m.cases[i].Bugs, bug), m.cases[i].Source+"; "+source
	}
}

// reviewable is changeOf, but empty for a merge, for the edge of a shallow clone and for a commit that is too large.
func (m *miner) reviewable(ctx context.Context, c git.Logged) (change, error) {
	if len(c.Parents) == 0 {
		if _, _, cut := m.repo.Parent(ctx, c.ID); cut != nil {
			return change{}, ctx.Err()
		}
	}
	if len(c.Parents) > 1 {
		return change{}, nil
	}
	brought, err := m.changeOf(ctx, c)
	if brought.size > maxCaseLines {
		return change{}, nil
	}
	return brought, err
}

func (m *miner) caseOf(c git.Logged) int {
	return slices.IndexFunc(m.cases, func(known minedCase) bool { return known.Commit == c.ID })
}

// caseName is the start of a commit's id and the first words of its subject.
func caseName(c git.Logged) string {
	name := c.ID[:shortID+1]
	for _, word := range strings.FieldsFunc(strings.ToLower(c.Subject), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }) {
		if len(name)+len(word) >= maxNameChars {
			break
		}
		name += "-" + word
	}
	return name
}
