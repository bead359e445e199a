package app

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/prr/internal/base/proc"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
)

// checkSources keeps a branch from being judged by its own policy, under a commit's policy or in CI.
func (p *Project) checkSources(ctx context.Context, request Request, brief policy.Brief) error {
	recipe := request.Recipe
	onDisk := filesOnDisk(recipe.Origins)
	switch {
	case p.policy.Trust:
		return nil
	case p.policy.Ref != "":
		return p.commit().CheckFiles(ctx, onDisk...)
	case !inCI():
		return nil
	}
	hasPacks := len(brief.Documents) > 0 && (exists(p.Files, policy.ArchitectureFile) || exists(p.Files, PolicyDir+"/context"))
	if hasPacks || len(brief.Ignores) > 0 || len(recipe.found()) > 0 {
		return p.refuseInCI(PolicyDir + "/")
	}
	for _, name := range policy.ContextFiles(p.Files, policy.Contexts(recipe.Recipe)...) {
		if err := p.checkNamedInCI(nil, filepath.Join(p.Root, name)); err != nil {
			return err
		}
	}
	return p.checkLayersInCI(ctx, request.Config.layers, onDisk, policy.Gated(recipe.Gate, request.FailOn))
}

// checkOwnFiles refuses files on the disk that the branch supplied, under a commit's policy or in CI.
func (p *Project) checkOwnFiles(ctx context.Context, files ...string) error {
	switch {
	case p.policy.Trust, p.policy.Ref == "" && !inCI():
		return nil
	case p.policy.Ref != "":
		return p.checkFiles(files...)
	}
	return p.checkLayersInCI(ctx, nil, files, true)
}

// stopWarnings tells a job that the branch could rewrite a stop which fails it. That is no
// refusal, since many such stops, as in dev-review, are no verdict on the branch.
func (p *Project) stopWarnings(ctx context.Context, request Request) []string {
	if !inCI() || p.policy.Trust || p.policy.Ref != "" || !request.Recipe.canFail {
		return nil
	}
	if err := p.checkLayersInCI(ctx, request.Config.layers, filesOnDisk(request.Recipe.Origins), true); err != nil {
		return []string{"do not rely on this run to block a merge: " + err.Error()}
	}
	return nil
}

// filesOnDisk returns those of a recipe's files that were named by path, or are the user's.
func filesOnDisk(origins map[string]string) []string {
	var files []string
	for _, name := range slices.Sorted(maps.Keys(origins)) {
		if origin := origins[name]; origin == library.OriginPath || origin == library.OriginUser {
			files = append(files, fileOf(name, origin))
		}
	}
	return files
}

// checkLayersInCI refuses the configs, and the other files on the disk, that the branch may have written.
func (p *Project) checkLayersInCI(ctx context.Context, layers []policy.Layer, onDisk []string, gated bool) error {
	for _, layer := range layers {
		if layer.Text != "" && layer.File == configFile {
			return p.refuseInCI(PolicyDir + "/")
		} else if layer.Text != "" {
			onDisk = append(onDisk, layer.File)
		}
	}
	// A job may run any file that it names, but a gate's verdict must not come from the branch.
	var tracked map[string]git.TreeEntry
	if p.Repo != nil && len(onDisk) > 0 && gated {
		var err error
		if tracked, err = p.Repo.IndexEntries(ctx); err != nil {
			return err
		}
	}
	return p.checkNamedInCI(tracked, onDisk...)
}

// checkNamedInCI refuses, in CI, files that are named by path and are in the policy's folder or among tracked.
func (p *Project) checkNamedInCI(tracked map[string]git.TreeEntry, files ...string) error {
	if !inCI() || p.policy.Trust {
		return nil
	}
	name, err := p.folder().FromBranch(tracked, files...)
	if name != "" {
		return p.refuseInCI(name)
	}
	return err
}

func (p *Project) refuseInCI(name string) error {
	remedy := "Pass --base REF or --policy-ref REF to use that commit's policy, or --trust to use this one"
	if p.caller != nil {
		remedy = "Start the server with --policy-ref REF to use that commit's policy"
	}
	return fmt.Errorf("CI is set, and %s may have been written by the branch under review. %s", name, remedy)
}

func inCI() bool { return proc.InCI(os.Getenv) }
