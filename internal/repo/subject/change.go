package subject

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// These are words of File.Change that asPatchFile reads back.
const (
	modeChange   = "mode %o to %o"
	wordsRecoded = "line endings or encoding changed"
	wordsProgram = "executable"
)

// addChanges puts each changed file in either Files or Skipped.
func addChanges(s *schema.Subject, changes []git.FileDiff, rules schema.SubjectRules) {
	seen, skipped := map[string]int{}, map[schema.Skip]bool{}
	add := func(skip schema.Skip) {
		if !skipped[skip] {
			s.Skipped, skipped[skip] = append(s.Skipped, skip), true
		}
	}
	for _, c := range changes {
		if skip := skipChange(c, rules); skip.Reason != "" {
			add(skip)
			if c.Status == patch.Renamed {
				add(schema.Skip{Path: c.OldPath, Reason: cmp.Or(exclusion(rules, c.OldPath), "renamed to "+shown(c.Path))})
			}
			continue
		}
		change := Describe(c)
		// A series of patches can change a file several times.
		seen[c.Path]++
		if seen[c.Path] > 1 {
			change += fmt.Sprintf(", change %d to this file", seen[c.Path])
		}
		c.OldPath = cmp.Or(secondNames(c.File)...) // areas and rules count both names
		s.Files = append(s.Files, schema.File{Path: c.Path, OldPath: c.OldPath, Change: change, Text: c.Hunks})
	}
}

// secondNames returns each name of a file besides its Path, once.
func secondNames(f patch.File) []string {
	names := slices.DeleteFunc(slices.Clone(f.OtherPaths), func(name string) bool { return !filepath.IsLocal(name) })
	if f.OldPath != "" {
		names = append(names, f.OldPath)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// skipChange has no Reason if the change can be shown.
func skipChange(c git.FileDiff, rules schema.SubjectRules) schema.Skip {
	skip := schema.Skip{Path: c.Path, Reason: changeExclusion(rules, c.File)}
	isExcluded := func(name string) bool { return Excluded(rules, name) }
	names := slices.Concat(c.OtherPaths, c.FullPaths)
	included, excluded := slices.IndexFunc(c.OtherPaths, func(name string) bool { return !isExcluded(name) }), slices.IndexFunc(names, isExcluded)
	switch {
	case skip.Reason != "" && included >= 0:
		skip.Reason, skip.Gap = "excluded, but the patch also names it "+shown(names[included])+", which is not", true
	case skip.Reason != "":
	case excluded >= 0:
		skip.Reason, skip.Gap = "the patch also names it "+shown(names[excluded])+", which is excluded", true
	case len(secondNames(c.File)) > 1:
		skip.Reason, skip.Gap = "the patch gives it more than two names; make it again with git diff", true
	case c.Status == patch.Unmerged:
		skip.Reason, skip.Gap = "has a merge conflict; resolve it and stage the file", true
	case c.Status == patch.OneSided:
		skip.Reason, skip.Gap = "the patch names it and leaves out its content; use diff -N", true
	case c.Omitted:
		skip.Reason, skip.Gap = "the patch names it and leaves out its content", true
	case c.OldPath != "" && Excluded(rules, c.OldPath) && !isSubmodule(c.File):
		skip.Reason, skip.Gap = "comes from an excluded file, and the patch leaves out its content; use git diff --no-renames", true
	case isSubmodule(c.File):
		skip.Reason = reasonSubmodule
	case c.Disguised:
		skip.Reason, skip.Gap = reasonDisguised, true
	case c.Binary:
		skip.Reason = reasonBinary
	case c.TooLarge && c.Status != patch.Deleted:
		skip.Reason, skip.Gap = reasonTooLarge, true
	case c.LFS || leavesLFSPointer(c.Hunks):
		return lfsSkip(c.Path)
	}
	return skip
}

func leavesLFSPointer(hunks string) bool {
	if !strings.Contains(hunks, "oid sha256:") {
		return false
	}
	var after strings.Builder
	for _, h := range patch.Hunks(hunks) {
		for _, line := range h.Lines {
			if line.Op != patch.Removed {
				after.WriteString(line.Text + "\n")
			}
		}
	}
	return git.IsLFSPointer(after.String())
}

// Describe says in a few words what a diff does to a file.
func Describe(c git.FileDiff) string {
	words := []string{string(c.Status)}
	if c.Is(patch.ModeSymlink) {
		words = append(words, "symbolic link")
	}
	if c.OldMode != 0 && c.NewMode != 0 && c.OldMode != c.NewMode {
		words = append(words, fmt.Sprintf(modeChange, c.OldMode, c.NewMode))
	}
	if (c.Status == patch.Created || c.Status == patch.Deleted) && c.Is(patch.ModeExecutable) {
		words = append(words, wordsProgram)
	}
	if c.Recoded {
		words = append(words, wordsRecoded)
	}
	if c.TooLarge {
		words = append(words, "too large to show")
	}
	return strings.Join(words, ", ")
}

// IsLink reports whether a diff's file is a symbolic link.
func IsLink(f schema.File) bool { return asPatchFile(f).Is(patch.ModeSymlink) }

// asPatchFile is the reverse of addChanges, for one file.
func asPatchFile(f schema.File) patch.File {
	words := strings.Split(f.Change, ", ")
	p := patch.File{Path: f.Path, Status: cmp.Or(patch.Status(words[0]), patch.Modified), Hunks: f.Text}
	if p.Status == patch.Renamed || p.Status == patch.Copied {
		p.OldPath = f.OldPath
	}
	for _, word := range words[1:] {
		switch word {
		case "symbolic link":
			p.OldMode, p.NewMode = patch.ModeSymlink, patch.ModeSymlink
		case wordsProgram:
			p.OldMode, p.NewMode = patch.ModeExecutable, patch.ModeExecutable
		case wordsRecoded:
			p.Recoded = true
		}
		_, _ = fmt.Sscanf(word, modeChange, &p.OldMode, &p.NewMode) // other words leave the modes alone
	}
	return p
}
