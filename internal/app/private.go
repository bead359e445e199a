package app

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

// A sending is a file of the working folder that the policy puts in prompts.
type sending struct {
	// by is the file of the policy that asks for it, and restsOn the texts that trust in it would cover.
	by      string
	restsOn map[string]string
	// target is where the file really is, from the top of the repository.
	target string
}

// addPrivateFiles adds the power to send files that git ignores, or keeps for itself. A stranger's
// branch cannot have brought them, so they are the person's own: .env, say.
func (p *Project) addPrivateFiles(ctx context.Context, powers *Powers, recipes ...*Recipe) error {
	if p.Repo == nil || p.policy.Ref != "" {
		return nil
	}
	sendings := p.sendings(recipes)
	if len(sendings) == 0 {
		return nil
	}
	targets := make([]string, len(sendings))
	for i, s := range sendings {
		targets[i] = s.target
	}
	unignored, err := git.Unignored(ctx, p.Root, p.Root, targets...)
	if err != nil {
		return fmt.Errorf("check the files that the policy sends: %w", err)
	}
	for _, s := range sendings {
		if _, found := slices.BinarySearch(unignored, s.target); !found {
			powers.Does = append(powers.Does, fmt.Sprintf("%s sends %s, which git leaves out of the repository", s.by, s.target))
			maps.Copy(powers.files, s.restsOn)
			// The person agrees to the route, so an edit of their own file does not ask again.
			powers.files[s.by+" -> "+s.target] = ""
		}
	}
	return nil
}

// sendings lists what the policy sends from outside its own folder, for any subject.
func (p *Project) sendings(recipes []*Recipe) []sending {
	var sendings []sending
	add := func(by string, restsOn map[string]string, file string) {
		target, _ := disk.Within(disk.Real(p.Root), disk.Real(filepath.Join(p.Root, file)))
		if target = filepath.ToSlash(target); !strings.HasPrefix(target, PolicyDir+"/") {
			sendings = append(sendings, sending{by, restsOn, target})
		}
	}
	for _, page := range policy.Pages(p.Files) {
		add(page, nil, page)
	}
	for _, recipe := range recipes {
		found := recipe.found()
		context := slices.DeleteFunc(slices.Clone(recipe.Context), func(entry schema.Name) bool {
			return recipe.Origins[entry.Pos.File] != library.OriginProject
		})
		files := slices.AppendSeq(policy.ContextFiles(p.Files, context), maps.Keys(found))
		slices.Sort(files)
		for _, file := range slices.Compact(files) {
			add(recipe.File, found, file)
		}
	}
	return sendings
}
