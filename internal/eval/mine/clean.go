package mine

import (
	"context"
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
		for _, reference := range m.mentions.FindAllString(c.Subject+"\n"+c.Body, -1) {
			if other, found := m.find(reference); found && other.ID != c.ID {
				mentioned[other.ID] = true
			}
		}
	}
	tries := wanted * triesPerClean
	for _, c := range m.log {
		age := head.Committed.Sub(c.Committed)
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
	if err != nil || brought.lines < minCleanLines || brought.lines > maxCleanLines {
		return false, err
	}
	added := 0
	for _, f := range brought.files {
		if entry, there := present[f.path]; !there || entry.IsSubmodule() {
			return false, nil
		}
		origins, err := m.repo.Blame(ctx, c.Parents[0], m.log[0].ID, f.path)
		if err != nil || len(slices.DeleteFunc(origins, func(o git.Origin) bool { return o.Commit != c.ID })) < f.added {
			return false, err
		}
		added += f.added
	}
	return added > 0, nil
}
