package mine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/prr/internal/repo/git"
)

// addClean adds old commits that no other commit mentions, and whose every line is still there.
func (m *miner) addClean(ctx context.Context, wanted int) error {
	head := m.log[0]
	present, err := m.repo.CommitEntries(ctx, head.ID)
	if err != nil {
		return err
	}
	mentioned := map[string]bool{}
	for _, c := range m.log {
		for _, reference := range referencesIn(m.mentions, c.Subject+"\n"+c.Body) {
			for _, other := range m.find(c, reference) {
				// A pull request's own merge, or another of its commits, says nothing against it.
				mentioned[other.ID] = mentioned[other.ID] || "#"+reference != m.numberOf(c)
			}
		}
	}
	tries := wanted * triesPerClean
	for _, c := range m.log {
		age := head.Committed.Sub(m.landed[c.ID].Committed)
		if wanted == 0 || tries == 0 {
			break
		}
		if age < cleanAge || len(c.Parents) != 1 || mentioned[c.ID] || m.caseOf(c) >= 0 || m.chore.MatchString(c.Subject) || m.reverts.MatchString(c.Body) {
			continue
		}
		tries--
		switch lasted, err := m.lasted(ctx, c, present); {
		case err != nil:
			return fmt.Errorf("read commit %.12s: %w", c.ID, err)
		case lasted:
			source := fmt.Sprintf("long-lived, with every line of its code still there after %.0f days, and no later commit that names it", age.Hours()/24)
			m.cases = append(m.cases, minedCase{Name: caseName(c), Commit: c.ID, Source: source, Clean: true})
			wanted--
		}
	}
	return nil
}

func (m *miner) lasted(ctx context.Context, c git.Logged, present map[string]git.TreeEntry) (bool, error) {
	brought, err := m.reviewable(ctx, c)
	if err != nil || brought.lines < minCleanLines || brought.size > maxCleanLines {
		return false, err
	}
	added := 0
	for _, f := range brought.files {
		if !f.adds {
			continue
		}
		if entry, there := present[f.path]; !there || entry.IsSubmodule() {
			return false, nil
		}
		then, thenErr := m.codeBy(ctx, c, c.ID, f.path)
		now, nowErr := m.codeBy(ctx, c, m.log[0].ID, f.path)
		if err := errors.Join(thenErr, nowErr); err != nil || now < then {
			return false, err
		}
		added += then
	}
	if added == 0 {
		return false, nil
	}
	// The search for bugs may have stopped short of a fix that only added to its lines.
	for _, later := range m.log[:m.place[c.ID]] {
		if len(later.Parents) != 1 || !m.looksLikeFix(later) {
			continue
		}
		fixed, err := m.changeOf(ctx, later)
		var bug minedBug
		if err == nil && slices.ContainsFunc(fixed.files, brought.meets) {
			bug, _, err = m.meeting(ctx, later, c)
		}
		if err != nil || bug.Line > 0 {
			return false, err
		}
	}
	return true, nil
}

// codeBy counts the lines of code that c wrote in a version of a file.
func (m *miner) codeBy(ctx context.Context, c git.Logged, version, path string) (int, error) {
	origins, err := m.repo.Blame(ctx, c.Parents[0], version, path)
	return len(slices.DeleteFunc(origins, func(o git.Origin) bool { return o.Commit != c.ID || !m.isCode(path, o.Text) })), err
}
