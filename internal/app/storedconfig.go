package app

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/prr/internal/app/trust"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/repo/git"
)

// configDigests returns an origin's Configs.
func (p *Project) configDigests(ctx context.Context, config *Config) trust.Digests {
	all := trust.Digests{}
	for _, layer := range config.layers {
		if layer.Text != "" {
			all[layer.File] = hashOfLayer(layer)
		}
	}
	named := config.named
	if named.File = p.policy.ConfigFile; named.File == "" { // it may be read from a commit now, and from the disk later
		return all
	}
	all[named.File] = hashOfLayer(named)
	// Naming a config needs no check. If its programs cannot be listed, a later command has to name it too.
	digests, _ := p.folder().Digests(ctx, layerNeeds(config, named))
	for name, sum := range digests[named.File] {
		if filepath.IsAbs(config.named.File) {
			all[named.File][name] = sum
		} else if text, err := fs.ReadFile(p.Files, name); err == nil { // the commit vouches only for its own version
			maps.Copy(all[named.File], trust.Hash(map[string]string{name: string(text)}))
		}
	}
	return all
}

func hashOfLayer(layer policy.Layer) map[string]string {
	return trust.Hash(map[string]string{layer.File: layer.Text})
}

// hasUsed reports whether a config is as the run last used it.
func (o *origin) hasUsed(layer policy.Layer) bool {
	return len(trust.Differences(o.Configs[layer.File], hashOfLayer(layer))) == 0
}

// processFile matches the names that mean another file in each process.
var processFile = regexp.MustCompile(`^/(dev/stdin$|dev/fd/|proc/self/)`)

// configAgain reads a stored run's config afresh, in a folder and under a policy. The run's --config
// holds unless this command has one.
func (p *Project) configAgain(ctx context.Context, folder *Project, o origin, under Policy) (*Project, *Config, error) {
	under.Trust, under.ConfigFile = p.policy.Trust, cmp.Or(p.policy.ConfigFile, o.Policy.ConfigFile)
	inherited := p.policy.ConfigFile == "" && under.ConfigFile != ""
	info, _ := os.Stat(under.ConfigFile) // reading it reports a failure
	if inherited && (processFile.MatchString(under.ConfigFile) || info != nil && info.Mode()&fs.ModeNamedPipe != 0) {
		return nil, nil, fmt.Errorf("the run read its config from %s, which cannot be read a second time; pass --config again", under.ConfigFile)
	}
	if p.policy.ConfigFile != "" && p.policy.Ref != "" && folder.Root != p.Root { // that folder cannot tell what this one's branch wrote
		if name, inside := p.inside(under.ConfigFile); inside && exists(p.Files, name) {
			under.ConfigFile = filepath.Join(folder.Root, name)
		} else if err := p.checkFiles(under.ConfigFile); err != nil {
			return nil, nil, err
		}
	}
	then, err := folder.UsePolicy(ctx, under, Target{})
	if err != nil {
		return nil, nil, err
	}
	config, err := then.Config()
	// A commit vouches for what it holds, but a caller can write a file that git does not track.
	if err == nil && inherited && (under.Ref == "" || p.caller != nil && filepath.IsAbs(config.named.File)) && !under.Trust && o.Configs != nil {
		err = then.checkInheritedConfig(ctx, o, config, p.caller != nil)
	}
	if p.caller != nil {
		err = then.Withhold(ctx, err) // that folder may not be the caller's
	}
	return then, config, err
}

// checkInheritedConfig refuses a --config that a branch, or a caller, may have changed since the user named it.
// p is where its programs will run.
func (p *Project) checkInheritedConfig(ctx context.Context, o origin, config *Config, byCaller bool) error {
	file := config.named.File
	if exposed, err := p.othersCanChange(ctx, file, byCaller); err != nil || !exposed {
		return err
	}
	needs := append(layerNeeds(config, config.named), trust.Need{Source: file, Texts: map[string]string{file: config.named.Text}})
	now, err := p.folder().Digests(ctx, needs)
	if changed := trust.Differences(o.Configs[file], now[file]); len(changed) > 0 {
		slices.Sort(changed)
		return fmt.Errorf("the run's --config, or what it runs, has changed: %s. Read the change, then pass --config %s again", strings.Join(changed, ", "), file)
	}
	return err
}

// othersCanChange reports whether a branch supplies a file, or a caller can write it, in any worktree of the repository.
func (p *Project) othersCanChange(ctx context.Context, file string, byCaller bool) (_ bool, err error) {
	worktrees := []*Project{p}
	for _, path := range []string{file, disk.Real(file)} {
		for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if !exists(os.DirFS(dir), ".git") {
				continue
			}
			// A repository that cannot be opened is not this one.
			if other, err := Open(ctx, dir); err == nil && other.key() == p.key() && other.Root != p.Root {
				worktrees = append(worktrees, other)
			}
		}
	}
	for _, worktree := range worktrees {
		var tracked map[string]git.TreeEntry
		if worktree.Repo != nil {
			if tracked, err = worktree.Repo.IndexEntries(ctx); err != nil {
				return false, err
			}
		}
		_, inside := worktree.inside(file)
		if name, err := worktree.folder().FromBranch(tracked, file); err != nil || name != "" || byCaller && inside {
			return true, err
		}
	}
	return false, nil
}

// checkChangedConfigsInCI is checkSources for the configs that a stored run has not used as they are now.
func (p *Project) checkChangedConfigsInCI(ctx context.Context, o origin, config *Config, recipe *Recipe) error {
	if !inCI() || p.policy.Trust || p.policy.Ref != "" {
		return nil
	}
	changed := slices.DeleteFunc(slices.Clone(config.layers), func(layer policy.Layer) bool {
		if o.Configs == nil { // the first releases stored only the name of --config
			return layer.File != p.policy.ConfigFile || layer.File == o.Policy.ConfigFile
		}
		return o.hasUsed(layer)
	})
	return p.checkLayersInCI(ctx, changed, nil, policy.Gated(recipe.Gate, o.Settings.FailOn))
}
