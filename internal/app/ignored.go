package app

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/app/trust"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

// A sentFile is a file of the working folder that goes into prompts, whatever the subject.
type sentFile struct {
	// by is the file of the repository that chose it, and texts all that trust in that choice covers.
	by    string
	texts map[string]string
	// target is where it really is, from the top of the repository, and linked says that a link leads there.
	target string
	linked bool
}

// ignoredFileNeeds lists where the repository's files would send a file that git does not hold.
// A stranger's branch cannot have brought that, so it is the user's own: .env, say.
func (p *Project) ignoredFileNeeds(ctx context.Context, recipes []*Recipe) ([]trust.Need, error) {
	if p.Repo == nil || p.policy.Ref != "" {
		return nil, nil
	}
	sent := p.sentFiles(recipes)
	if len(sent) == 0 {
		return nil, nil
	}
	targets := make([]string, len(sent))
	for i, s := range sent {
		targets[i] = s.target
	}
	unignored, err := git.Unignored(ctx, p.Root, p.Root, targets...)
	var filtered []string
	if err == nil {
		filtered, err = p.Repo.Filtered(ctx, unignored)
	}
	var tracked map[string]git.TreeEntry
	if err == nil && slices.ContainsFunc(sent, func(s sentFile) bool { return s.linked }) {
		tracked, err = p.Repo.IndexEntries(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("check the files that the policy sends: %w", err)
	}
	var needs []trust.Need
	for _, s := range sent {
		// The branch that makes a link can edit .gitignore too, so a link must lead to a tracked file.
		why := "leaves out of the repository"
		if slices.Contains(filtered, s.target) {
			why = "filters before it commits it"
		} else if _, found := slices.BinarySearch(unignored, s.target); found && (!s.linked || tracked[s.target].ID != "") {
			continue
		}
		// The user agrees to the route, so an edit of their own file does not ask again.
		texts := map[string]string{s.by + " -> " + s.target: ""}
		maps.Copy(texts, s.texts)
		does := fmt.Sprintf("%s sends %s, which git %s", s.by, s.target, why)
		needs = append(needs, trust.Need{Source: s.by, Does: []string{does}, Texts: texts, Unlisted: true})
	}
	return needs, nil
}

// sentFiles lists what the repository's files choose to send, the policy's own files aside.
func (p *Project) sentFiles(recipes []*Recipe) []sentFile {
	var sent []sentFile
	locate := func(by string, texts map[string]string, file string) sentFile {
		target, _ := disk.Within(disk.Real(p.Root), disk.Real(filepath.Join(p.Root, file)))
		target = filepath.ToSlash(target)
		return sentFile{by, texts, target, target != file}
	}
	for _, page := range policy.Pages(p.Files) {
		sent = append(sent, locate(page, nil, page))
	}
	for _, recipe := range recipes {
		found := recipe.found()
		chosenHere := slices.DeleteFunc(slices.Clone(recipe.Context), func(entry schema.Name) bool {
			return recipe.Origins[entry.Pos.File] != library.OriginProject
		})
		files := slices.AppendSeq(policy.ContextFiles(p.Files, chosenHere), maps.Keys(found))
		slices.Sort(files)
		for _, file := range slices.Compact(files) {
			sent = append(sent, locate(recipe.File, found, file))
		}
		// The user's own recipe chooses a name, but the branch chooses where a link of that name leads.
		for _, file := range policy.ContextFiles(p.Files, recipe.Context) {
			if s := locate(file, nil, file); s.linked && !slices.Contains(files, file) {
				sent = append(sent, s)
			}
		}
	}
	return slices.DeleteFunc(sent, func(s sentFile) bool {
		return strings.HasPrefix(s.target, PolicyDir+"/") && (!s.linked || policy.IsData(s.target))
	})
}
