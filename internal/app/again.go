package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/prr/internal/app/trust"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
	"example.com/prr/runner"
)

// noteChecks adds to a new run's origin what prepareAgain needs to repeat the checks of its start.
func (p *Project) noteChecks(ctx context.Context, o *origin, request Request) (err error) {
	if request.Trial != nil {
		return nil
	}
	recipe, named := request.Recipe, map[string]string{}
	for name, from := range recipe.Origins {
		if file, inside := p.inside(fileOf(name, from)); inside && from == library.OriginPath {
			named[file] = recipe.Files[name]
		}
	}
	o.FoundFiles, o.NamedFiles = trust.Hash(recipe.found()), trust.Hash(named)
	o.Configs = p.configDigests(ctx, request.Config)
	pull := request.Target.Pull
	if pull != nil && pull.Stranger {
		o.StrangerBase = pull.Base
	}
	if pull != nil && len(recipe.Plan.Effects()) > 0 {
		o.PullHead = pull.Head
		if o.CheckedOut, err = p.Repo.HeadCommit(ctx); err != nil {
			return err
		}
	}
	o.Private, _ = p.privateSubject(ctx, *o, request.Target.Words) // left nil, it is worked out when a caller needs it
	o.Private = append(o.Private, p.privateByPath(ctx, recipe)...)
	o.Sends, err = p.ignoredFileNeeds(ctx, []*Recipe{recipe})
	for i, need := range o.Sends {
		o.Sends[i].Hashes = trust.Hash(need.Texts)
	}
	return err
}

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

// prepareAgain prepares a stored run, in the folder that it started in, with the checks of a new one.
func (p *Project) prepareAgain(ctx context.Context, o origin, recipe *Recipe, changes Settings, ui UI) (*execution, error) {
	if err := p.Permit(recipe); err != nil {
		return nil, err
	}
	byCaller := p.caller != nil
	if byCaller && o.Settings.AllowSecrets {
		return nil, errors.New("that run was started with --allow-secrets, so only the user can resume or refine it; start a new review")
	}
	if byCaller && (p.policy.Ref == "" || o.Policy.Commit != p.policy.Commit) {
		o.dropRef()
	}
	there, err := Open(ctx, o.Root)
	if err != nil {
		return nil, fmt.Errorf("the run was started in %s: %w", o.Root, err)
	}
	there.caller = p.caller
	under := o.Policy
	if p.policy.Ref != "" && p.policy.Ref != under.Ref {
		// That commit has the say on the config, but cannot vouch for a recipe or a context from the working folder.
		if under.Ref == "" {
			there.policy.Trust = p.policy.Trust
			if _, err := there.authorizeStored(ctx, o, nil, recipe, byCaller, ui.Trust); err != nil {
				return nil, err
			}
		}
		under = p.policy
	}
	then, config, err := p.configAgain(ctx, there, o, under)
	if err != nil {
		return nil, err
	}
	if err := then.checkChangedConfigsInCI(ctx, o, config, recipe); err != nil {
		return nil, err
	}
	allowed, err := then.authorizeStored(ctx, o, config, recipe, byCaller, ui.Trust)
	if err != nil {
		return nil, err
	}
	if err := then.guardPull(ctx, o, config); err != nil {
		return nil, err
	}
	// A caller can write a stand-in into the repository's config, which needs no trust.
	if own := config.project; under.Ref == "" && len(own.Fallback) > 0 && !o.hasUsed(own) {
		if err := p.checkSubjectForCaller(ctx, o); err != nil {
			return nil, err
		}
	}
	if under.Ref == o.Policy.Ref {
		o.Policy.ConfigFile, o.Configs = then.policy.ConfigFile, then.configDigests(ctx, config)
		if p.policy.Trust {
			o.Trusted, o.TrustedAt = allowed, time.Now()
		}
	}
	o.Settings.update(changes, config)
	if under.Ref == "" && len(changes.Only) == 0 && len(o.Settings.Seats) > 0 && o.Replies == nil {
		o.Warnings = append(o.Warnings, config.keepSeats(recipe.Recipe, o.Settings)...)
	}
	return then.newExecution(ctx, o, &runner.Earlier{Brief: o.Brief, Seats: o.Settings.Seats, Recall: o.Recall}, recipe, config, ui)
}

func hashOfLayer(layer policy.Layer) map[string]string {
	return trust.Hash(map[string]string{layer.File: layer.Text})
}

// hasUsed reports whether a config is as the run last used it.
func (o *origin) hasUsed(layer policy.Layer) bool {
	return len(trust.Differences(o.Configs[layer.File], hashOfLayer(layer))) == 0
}

// dropRef makes a run's recipe need the trust of one from the working folder, since a ref that the
// user named for one command is not lent to a caller.
func (o *origin) dropRef() {
	if o.Policy.Ref == "" {
		return
	}
	label, found := o.Policy.Ref+":", maps.Clone(o.FoundFiles)
	clear(found)
	for name, hash := range o.FoundFiles {
		found[strings.TrimPrefix(name, label)] = hash
	}
	o.RecipeFile, o.FoundFiles, o.Policy.Ref, o.Policy.Commit = strings.TrimPrefix(o.RecipeFile, label), found, "", ""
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

// holdToPull keeps a resumed run's effects from other code than its pull request's.
func (e *execution) holdToPull(ctx context.Context) error {
	workspace := e.stored.Workspace
	if e.origin.PullHead == "" {
		return nil
	}
	if workspace != nil && workspace.Branch != "" && !workspace.Worktree {
		e.session.NoCommands = git.CheckBranch(ctx, *workspace)
		return nil
	}
	if e.project.Repo == nil {
		return fmt.Errorf("%s is no longer a git repository", e.project.Root)
	}
	if head, err := e.project.Repo.HeadCommit(ctx); err != nil || head == e.origin.CheckedOut {
		return err
	}
	err := e.project.checkCheckedOut(ctx, &Pull{Head: e.origin.PullHead})
	for _, effect := range e.recipe.Plan.Effects() {
		if err != nil && effect.Argv == nil && workspace == nil {
			return fmt.Errorf("%s: %w", effect, err)
		}
	}
	e.session.NoCommands = err // they may all be in the journal, or run in the run's worktree
	return nil
}
