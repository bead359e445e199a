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
	repo *git.Repo
	log  []git.Logged
	// byReference holds each commit's place in log, by the start of its id and by the number of its pull request.
	byReference map[string]int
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
	for _, c := range m.log {
		if len(m.cases) >= o.Cases-o.Cases/cleanShare {
			break
		}
		if err := m.follow(ctx, c); err != nil {
			return nil, 0, 0, fmt.Errorf("read commit %.12s: %w", c.ID, err)
		}
	}
	buggy = len(m.cases)
	if err := m.addClean(ctx, o.Cases/cleanShare); err != nil {
		return nil, 0, 0, err
	}
	if len(m.cases) == 0 {
		return nil, 0, 0, fmt.Errorf("no case was found in %s: no revert, no fix that leads to one commit, and no change that has lasted %.0f days; "+
			"deepen a shallow clone, raise --commits, or write the cases yourself", plaintext.Count(len(m.log), "commit"), cleanAge.Hours()/24)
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
	m := &miner{wording: newWording(), repo: repo, byReference: map[string]int{}}
	if m.log, err = repo.Log(ctx, head, commits); err != nil {
		return nil, err
	}
	if last := m.log[len(m.log)-1]; len(last.Parents) > 0 {
		m.oldest = last.Parents[0]
	}
	for i, c := range m.log {
		m.byReference[c.ID[:shortID]] = i
		if match := m.ownNumber.FindStringSubmatch(c.Subject); match != nil {
			m.byReference[match[1]+match[2]] = i
		} else if match := m.ownNumber.FindStringSubmatch(c.Body); match != nil && match[2] != "" {
			m.byReference[match[2]] = i
		}
	}
	return m, nil
}

// find returns the commit of the log that an id, the start of one or a pull request's number refers to.
func (m *miner) find(reference string) (git.Logged, bool) {
	if len(reference) < shortID || reference[0] == '#' {
		i, found := m.byReference["#"+strings.TrimPrefix(reference, "#")]
		return m.log[i], found
	}
	i, found := m.byReference[reference[:shortID]]
	return m.log[i], found && strings.HasPrefix(m.log[i].ID, reference)
}

// follow adds the case that a commit points to, if it is a revert or a fix.
func (m *miner) follow(ctx context.Context, c git.Logged) error {
	if len(c.Parents) != 1 {
		return nil
	}
	if match := m.reverts.FindStringSubmatch(c.Body); match != nil {
		culprit, found := m.find(match[1])
		if !found || m.reverts.MatchString(culprit.Body) || m.chore.MatchString(culprit.Subject) {
			return nil
		}
		source := fmt.Sprintf("reverted by %.12s", c.ID)
		if m.explanation(c) == "" {
			source += ", which gives no reason"
		}
		return m.addNamed(ctx, c, culprit, source, "Reverted by: ")
	}
	references := m.blamed(c)
	for _, reference := range references {
		if culprit, found := m.find(reference); found && culprit.ID != c.ID {
			return m.addNamed(ctx, c, culprit, fmt.Sprintf("named by the fix %.12s", c.ID), "Fixed by: ")
		}
	}
	// A fix that names a commit older than the log needs no guess.
	if !m.looksLikeFix(c) || slices.ContainsFunc(references, func(r string) bool { return len(r) >= shortID }) {
		return nil
	}
	return m.addBlamed(ctx, c)
}

// addNamed adds a commit that a later one names. The bug is placed where the two meet.
func (m *miner) addNamed(ctx context.Context, fix, culprit git.Logged, source, lead string) error {
	fixed, err := m.changeOf(ctx, fix)
	if err != nil || fixed.lines == 0 {
		return err
	}
	brought, err := m.reviewable(ctx, culprit)
	if err != nil || len(brought.files) == 0 {
		return err
	}
	bug := minedBug{What: m.describe(lead, fix)}
	if i := slices.IndexFunc(fixed.files, func(f fileChange) bool { return brought.has(f.oldPath) }); i >= 0 {
		bug.File = fixed.files[i].oldPath
	}
	if fixed.lines <= maxFixLines && len(culprit.Parents) > 0 {
		origins, err := m.origins(ctx, fix, fixed, culprit.Parents[0], false)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(origins, func(o git.Origin) bool { return o.Commit == culprit.ID }); i >= 0 {
			bug.File, bug.Line = origins[i].File, origins[i].Line
		}
	}
	m.add(culprit, source, bug)
	return nil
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
	culprit, found := m.find(first.Commit)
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
	if i := m.caseOf(culprit); i >= 0 {
		m.cases[i].Bugs, m.cases[i].Source = append(m.cases[i].Bugs, bug), m.cases[i].Source+"; "+source
	} else {
		m.cases = append(m.cases, minedCase{Name: caseName(culprit), Commit: culprit.ID, Source: source, Bugs: []minedBug{bug}})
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
	if errors.Is(err, git.ErrDiffTooLarge) || brought.lines > maxCaseLines {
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
