package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/app/trust"
	"example.com/prr/internal/recipe/library"
)

// UntrustedError refuses a policy that the user has not agreed to.
type UntrustedError struct {
	// Does says what the policy would do, and Changed names the files that are new or changed since they were trusted.
	Does, Changed []string
}

func (e *UntrustedError) Error() string {
	return e.Describe() + "\nRead them, then run `prr trust`, or pass --trust for this run alone."
}

// Describe says what the policy would do.
func (e *UntrustedError) Describe() string {
	return fmt.Sprintf("this repository's policy is not trusted as it stands:\n  %s\n"+
		"Trust covers %s/ and the programs that it names, not what those load or build: that is whatever is checked out.\nNew or changed: %s.",
		strings.Join(e.Does, "\n  "), PolicyDir, strings.Join(e.Changed, ", "))
}

// askTrust puts a refusal to the user, who may agree after all. It is nil where nobody can be asked.
type askTrust = func(*UntrustedError) (bool, error)

func (p *Project) folder() trust.Folder { return trust.Folder{Root: p.Root, Dir: p.Dir, Repo: p.Repo} }

func (p *Project) commit() trust.Commit {
	return trust.Commit{Folder: p.folder(), Ref: p.policy.Ref, ID: p.policy.Commit}
}

// authorizeStart checks all that a new run needs, and returns what was allowed, to be stored with the run.
func (p *Project) authorizeStart(ctx context.Context, request Request, ask askTrust) (trust.Digests, error) {
	config := request.Config
	if request.Replies != nil {
		config = nil // no provider will be started
	}
	needs, err := p.needs(ctx, config, request.Inputs, request.Recipe)
	if err != nil {
		return nil, err
	}
	if p.caller != nil {
		chosen, err := p.inputNeeds(ctx, request.Recipe, request.Inputs)
		if err != nil {
			return nil, err
		}
		needs = append(needs, chosen...)
	}
	return p.authorize(ctx, needs, nil, ask)
}

// authorizeStored checks a stored run again before it goes on, and returns what was allowed. Its recipe and
// context are the stored ones, but the scripts and the config, which may be nil, are read afresh.
func (p *Project) authorizeStored(ctx context.Context, o origin, config *Config, recipe *Recipe, byCaller bool, ask askTrust) (trust.Digests, error) {
	// What the user allowed for one run is not lent to a caller.
	lapsed := byCaller || trust.RevokedSince(p.key(), cmp.Or(o.TrustedAt, o.Started))
	needs := slices.Concat(o.Sends, p.storedStepsNeeds(o, recipe, byCaller, lapsed))
	if byCaller {
		chosen, err := p.inputNeeds(ctx, recipe, o.Settings.Inputs)
		if err != nil {
			return nil, err
		}
		needs = append(needs, chosen...)
	}
	if config != nil && o.Replies == nil {
		needs = append(p.configNeeds(config), needs...)
	}
	return p.authorize(ctx, needs, func(source string, now map[string]string) bool {
		switch {
		case lapsed:
			return false
		case o.Trusted == nil:
			return config != nil && source == config.project.File && o.TrustedConfig == p.wholeDigest(config, now)
		}
		return len(trust.Differences(o.Trusted[source], now)) == 0
	}, ask)
}

// storedStepsNeeds returns the need of a stored recipe's effects, if they have one.
func (p *Project) storedStepsNeeds(o origin, recipe *Recipe, byCaller, lapsed bool) []trust.Need {
	need := p.stepsNeed(o.RecipeFile, recipe, o.Settings.Inputs)
	if o.FoundFiles[o.RecipeFile] != "" || strings.HasPrefix(o.RecipeFile, o.Policy.Ref+":") {
		for i := range need.Commands { // the repository's, however this command spells its policy
			need.Commands[i].Own = false
		}
	}
	need.Unlisted, need.Hashes = true, map[string]string{}
	maps.Copy(need.Hashes, o.FoundFiles)
	if byCaller { // for whom a recipe that was named by its path needs trust too
		maps.Copy(need.Hashes, o.NamedFiles)
	}
	needed := len(need.Hashes) > 0 || p.policy.Ref != ""
	if o.FoundFiles == nil { // the first releases did not store where a recipe came from
		name, inside := p.inside(o.RecipeFile)
		text, err := fs.ReadFile(p.Files, name)
		inRepository := inside && err == nil
		needed = needed || strings.HasPrefix(o.RecipeFile, PolicyDir+"/") || strings.Contains(o.Recipe, PolicyDir+"/") || byCaller && inRepository
		if lapsed && inRepository {
			need.Texts = map[string]string{name: string(text)}
		} else if lapsed && strings.HasPrefix(o.RecipeFile, PolicyDir+"/") {
			need.Texts = map[string]string{o.RecipeFile: o.Recipe}
		}
	}
	if !needed || len(need.Does) == 0 {
		return nil
	}
	return []trust.Need{need}
}

// wholeDigest identifies a config and its programs as origin.TrustedConfig does.
func (p *Project) wholeDigest(config *Config, files map[string]string) string {
	texts := map[string]string{}
	for name := range files {
		text, _ := fs.ReadFile(p.Files, name) // one that cannot be read matches nothing
		texts[name] = string(text)
	}
	texts[config.project.File] = config.project.Text
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", texts)))
}

// authorize returns no error if the needs are met: by the policy's commit, by --trust, by allowed,
// which may be nil, by the user's record, or by their answer.
func (p *Project) authorize(ctx context.Context, needs []trust.Need, allowed func(source string, now map[string]string) bool, ask askTrust) (trust.Digests, error) {
	if p.policy.Ref != "" {
		if p.policy.Trust {
			return trust.Digests{}, nil
		}
		var commands []trust.Command
		for _, need := range needs {
			commands = append(commands, need.Commands...)
		}
		return trust.Digests{}, p.commit().CheckCommands(ctx, commands)
	}
	now, err := p.folder().Digests(ctx, needs)
	if err != nil || p.policy.Trust {
		return now, err
	}
	open := slices.DeleteFunc(slices.Clone(needs), func(need trust.Need) bool {
		return len(now[need.Source]) == 0 || allowed != nil && allowed(need.Source, now[need.Source])
	})
	if len(open) == 0 {
		return now, nil
	}
	changed, err := trust.Changed(p.key(), open, now)
	if err != nil || len(changed) == 0 {
		return now, err
	}
	refusal := &UntrustedError{Does: describeNeeds(needs), Changed: changed}
	if ask == nil {
		return nil, refusal
	}
	if agreed, err := ask(refusal); err != nil || !agreed {
		return nil, cmp.Or(err, ErrDeclined)
	}
	return now, trust.Agree(p.key(), now)
}

func describeNeeds(needs []trust.Need) []string {
	var lines []string
	for _, need := range needs {
		for _, line := range need.Does {
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// Trust records the repository's whole policy, as it stands, as trusted, and returns what it may now do.
func (p *Project) Trust(ctx context.Context) ([]string, error) {
	config, err := p.Config()
	if err != nil {
		return nil, err
	}
	var fetches []string
	trusting := *p
	trusting.policy.Trust = true
	trusting.fetch = func(address, commit string) (fs.FS, error) {
		if line := fmt.Sprintf("fetch commit %.12s of %q", commit, address); !slices.Contains(fetches, line) {
			fetches = append(fetches, line)
		}
		return p.fetch(address, commit)
	}
	var recipes []*Recipe
	for _, entry := range p.Library().List() { // a built-in one may extend the project's
		recipe, err := trusting.Load(entry.Name)
		if err == nil {
			recipes = append(recipes, recipe)
		} else if entry.Origin == library.OriginProject {
			return nil, err
		}
	}
	needs, err := p.needs(ctx, config, nil, recipes...)
	if err != nil {
		return fetches, err
	}
	for _, recipe := range recipes { // for inputNeeds, since nobody can be asked through a caller
		if recipe.Origins[recipe.File] == library.OriginUser && takesInputs(recipe) {
			needs = append(needs, p.stepsNeed(recipe.File, recipe, nil))
		}
	}
	now, err := p.folder().Digests(ctx, needs)
	if err != nil {
		return nil, err
	}
	return append(fetches, describeNeeds(needs)...), trust.AgreeToAll(p.key(), now)
}

// Distrust forgets all trust in the repository.
func (p *Project) Distrust() error { return trust.Revoke(p.key()) }
