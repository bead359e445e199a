package app

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
)

// checkPrograms refuses to run the branch's copy of a program that the policy's commit vouches for.
func (p *Project) checkPrograms(powers Powers) error {
	working := library.Folder(p.Root)
	for _, path := range powers.programs {
		vouched, known := powers.files[path]
		if !known {
			if p.branchSupplies(path) {
				return fmt.Errorf("the policy of %s runs %s, which only this branch has. Have a person review it, and merge it first", p.policy.Ref, path)
			}
			continue
		}
		if text, err := fs.ReadFile(working, path); err != nil || string(text) != vouched {
			return fmt.Errorf("the policy of %[1]s runs %[2]s, and this branch has changed it. "+
				"Have a person review that change; `git checkout %[1]s -- %[2]s` in the job reviews the rest", p.policy.Ref, path)
		}
	}
	return nil
}

// checkCI keeps a job from being judged by the policy of the branch that it is judging.
func (p *Project) checkCI(config *Config, recipe *Recipe, brief policy.Brief) error {
	if !inCI() || p.policy.Ref != "" || p.policy.Trust {
		return nil
	}
	hasPacks := len(brief.Documents) > 0 && (exists(p.Files, policy.ArchitectureFile) || exists(p.Files, PolicyDir+"/context"))
	if config.project.Text != "" || hasPacks || len(brief.Ignores) > 0 || slices.Contains(slices.Collect(maps.Values(recipe.Origins)), library.OriginProject) {
		remedy := "Pass --base REF or --policy-ref REF to use that commit's policy, or --trust to use this one"
		if p.caller != nil {
			remedy = "Start the server with --policy-ref REF to use that commit's policy"
		}
		return fmt.Errorf("CI is set, and %s/ may have been written by the branch under review. %s", PolicyDir, remedy)
	}
	return nil
}

// branchSupplies reports whether the branch has committed a file at a path, or a link on the way
// to it, as opposed to the job having made one. In doubt, it has.
func (p *Project) branchSupplies(name string) bool {
	head, err := p.head()
	if err != nil {
		return true
	}
	dir := "."
	for element := range strings.SplitSeq(name, "/") {
		entries, err := fs.ReadDir(head, dir)
		i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == element })
		if i < 0 {
			// Some file systems ignore case.
			return err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), element) })
		}
		if !entries[i].IsDir() {
			return true
		}
		dir = path.Join(dir, element)
	}
	return false
}

func inCI() bool {
	value := strings.ToLower(os.Getenv("CI"))
	return value != "" && value != "false" && value != "0"
}
