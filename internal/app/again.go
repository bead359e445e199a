package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"example.com/prr/internal/app/trust"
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
