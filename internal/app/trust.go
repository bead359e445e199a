package app

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/library"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/subject"
)

// Powers is what a repository's policy does that needs the person's trust.
type Powers struct {
	// Does has one line for each power.
	Does []string
	// files holds the text of every file that the powers rest on. programs names the paths that are
	// run, whether or not files has them.
	files    map[string]string
	programs []string
}

// UntrustedError refuses a policy that the person has not agreed to.
type UntrustedError struct {
	Powers
	// Changed names the files that are new or changed since they were trusted.
	Changed []string
}

func (e *UntrustedError) Error() string {
	return e.Describe() + "\nRead them, then run `prr trust`, or pass --trust for this run alone."
}

// Describe says what the policy would do.
func (e *UntrustedError) Describe() string {
	return fmt.Sprintf("this repository's policy is not trusted as it stands:\n  %s\nNew or changed: %s.",
		strings.Join(e.Does, "\n  "), strings.Join(e.Changed, ", "))
}

// powers lists what needs trust in a config, which may be nil, and in those recipes that prr found in the repository.
func (p *Project) powers(config *Config, recipes ...*Recipe) Powers {
	powers := Powers{files: map[string]string{}}
	if config != nil {
		for _, setting := range policy.NeedsTrust(config.project.Config) {
			powers.Does = append(powers.Does, config.project.File+" "+setting)
			powers.files[config.project.File] = config.project.Text
		}
		layers := []policy.Layer{config.project}
		if p.policy.Ref != "" {
			layers = config.layers // whoever names a program, the branch must not supply it
		}
		for _, layer := range layers {
			for _, provider := range layer.Config.Providers {
				p.addPrograms(&powers, provider.Command, true)
			}
		}
	}
	for _, recipe := range recipes {
		found := maps.Clone(recipe.Files)
		maps.DeleteFunc(found, func(name, _ string) bool { return recipe.Origins[name] != library.OriginProject })
		if len(found) == 0 {
			continue
		}
		for _, effect := range recipe.Plan.Effects() {
			powers.Does = append(powers.Does, fmt.Sprintf("%s: %s", recipe.File, effect))
			maps.Copy(powers.files, found)
			p.addPrograms(&powers, effect.Argv, false)
		}
	}
	return powers
}

// addPrograms adds the repository's files that a command would run. A step's arguments count
// only if they are part of the policy, since the others may be the very files under review.
func (p *Project) addPrograms(powers *Powers, argv []string, everyWord bool) {
	for i, word := range argv {
		if !filepath.IsAbs(word) {
			word = filepath.Join(p.Root, word)
		}
		path, inside := p.inside(word)
		isProgram := i == 0 && strings.ContainsAny(argv[0], `/\`) || i > 0 && (everyWord || strings.HasPrefix(path, PolicyDir+"/"))
		if !inside || !isProgram {
			continue
		}
		if text, err := fs.ReadFile(p.Files, path); err == nil {
			powers.files[path], powers.programs = string(text), append(powers.programs, path)
		} else if subject.LooksLikePath(argv[i]) {
			powers.programs = append(powers.programs, path)
		}
	}
}

// authorize returns nil if the powers may be used. ask, if set, puts them to the person.
func (p *Project) authorize(powers Powers, ask func(*UntrustedError) (bool, error)) error {
	switch {
	case p.policy.Trust:
		return nil
	case p.policy.Ref != "":
		return p.checkPrograms(powers)
	case len(powers.Does) == 0:
		return nil
	}
	changed, err := policy.Trusted(p.key(), powers.files)
	if err != nil || len(changed) == 0 {
		return err
	}
	refusal := &UntrustedError{Powers: powers, Changed: changed}
	if ask == nil {
		return refusal
	}
	if agreed, err := ask(refusal); err != nil || !agreed {
		return cmp.Or(err, ErrDeclined)
	}
	return policy.Trust(p.key(), powers.files)
}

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

// Trust records the repository's whole policy, as it stands, as trusted, and returns what it may now do.
func (p *Project) Trust() (Powers, error) {
	config, err := p.Config()
	if err != nil {
		return Powers{}, err
	}
	var recipes []*Recipe
	for _, entry := range p.Library().List() {
		if entry.Origin == library.OriginBuiltin {
			continue
		}
		recipe, err := p.Load(entry.Name)
		if err == nil {
			recipes = append(recipes, recipe)
		} else if entry.Origin == library.OriginProject {
			return Powers{}, err
		}
	}
	powers := p.powers(config, recipes...)
	if len(powers.Does) == 0 {
		return powers, nil
	}
	return powers, policy.Trust(p.key(), powers.files)
}

// Distrust forgets all trust in the repository.
func (p *Project) Distrust() error { return policy.Revoke(p.key()) }

// digest identifies the files that the powers rest on.
func (powers Powers) digest() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", powers.files)))
}
