package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/app/trust"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/seating"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// Trial makes a run one sample of an evaluation. It has the project's policy, but works in another
// checkout. It uses no cache, so that its replies are its own, and it stays out of the history.
type Trial struct {
	Checkout *git.Repo
	// Journal, Admit, Paid and Acts are as in runner.Session. Calls that failed before are tried again.
	Journal runner.Journal
	Admit   func() error
	Paid    func(dollars float64)
	Acts    func([]ledger.Act)
}

// Authorize makes Start's check of trust by itself, so that many runs ask the user only once.
func (p *Project) Authorize(ctx context.Context, request Request, ui UI) error {
	_, err := p.authorizeStart(ctx, request, ui.Trust)
	return err
}

// workplace returns where a request's subject is read and its providers work, and the config for that place.
func (p *Project) workplace(request Request) (*Project, *Config, error) {
	if request.Trial == nil {
		return p, request.Config, nil
	}
	for _, effect := range request.Recipe.Plan.Effects() {
		switch {
		case effect.Argv == nil:
			return nil, nil, fmt.Errorf("the recipe %s changes files (%s), so it cannot be evaluated", request.Recipe.Name.Value, effect)
		case !p.policy.Trust: // trust in today's scripts says nothing of another commit's
			return nil, nil, fmt.Errorf("the recipe %s would run a command on the code of each case (%s); pass --trust if you trust that code",
				request.Recipe.Name.Value, effect)
		}
	}
	there := *p
	there.Repo, there.Root, there.Dir = request.Trial.Checkout, request.Trial.Checkout.Root, request.Trial.Checkout.Root
	config, err := request.Config.forTrials()
	return &there, config, err
}

func (p *Project) trialConfig(measured Config) (*Config, error) {
	measured.Fallback = nil // or a stand-in's findings would count for the provider that is being measured
	config, err := measured.withScriptsFrom(p.Root)
	if err == nil && p.policy.Ref != "" && !p.policy.Trust {
		p.commit().RunFromCopy(config.Specs, measured.Providers, p.Files) // as they were checked, with no path quoted
	}
	return config, err
}

// withScriptsFrom gives full paths to the scripts that providers' commands name. Started in another
// checkout, a command would otherwise run that checkout's file of the same name. A folder after an option is no script.
func (c *Config) withScriptsFrom(root string) (_ *Config, err error) {
	fixed := *c
	fixed.Providers = slices.Clone(c.Providers)
	for i, provider := range fixed.Providers {
		fixed.Providers[i].Command = slices.Clone(provider.Command)
		for n, word := range provider.Command {
			path := filepath.Join(root, word)
			info, err := os.Stat(path)
			if err != nil || n == 0 || info.IsDir() && strings.HasPrefix(provider.Command[n-1], "-") || path == root || filepath.IsAbs(word) || !trust.IsPath(word) {
				continue
			}
			fixed.Providers[i].Command[n] = trust.AsArgument(path, provider.Command[:n])
		}
	}
	fixed.Specs, err = providers.CatalogIn(root, fixed.Providers)
	return &fixed, err
}

// checkTrialCommands refuses a seated provider or stand-in whose command, with its scripts made the user's, still names a file of the case.
func (p *Project) checkTrialCommands(request Request, seats []schema.Seat) error {
	if request.Trial == nil || p.policy.Trust {
		return nil
	}
	config, err := request.Config.forTrials()
	if err != nil {
		return err
	}
	mayPlay := map[string]bool{}
	for _, seat := range seats {
		mayPlay[seat.Provider] = true
	}
	for _, role := range request.Recipe.Roles {
		for _, standIn := range role.Fallback.Strings() {
			if _, allowed := config.within(request.Only, standIn); allowed {
				mayPlay[seating.ProviderOf(config.Specs, standIn)] = true
			}
		}
	}
	for _, provider := range config.Providers {
		if !mayPlay[provider.Name.Value] {
			continue
		}
		if name := trust.NamedIn(request.Trial.Checkout.Root, provider.Command); name != "" {
			return fmt.Errorf("the command of %s would use the case's own %s; give your script as an argument of its own, or pass --trust if you trust the case's code",
				provider.Name.Value, name)
		}
	}
	return nil
}

func (e *execution) useTrial(trial *Trial) {
	e.session.Journal, e.session.Admit, e.session.Paid, e.session.Acts = trial.Journal, trial.Admit, trial.Paid, trial.Acts
	for _, role := range e.recipe.Roles {
		e.session.Retry = append(e.session.Retry, role.Name.Value)
	}
}
