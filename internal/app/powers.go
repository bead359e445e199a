package app

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/repo/subject"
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
			for _, provider := range layer.Providers {
				p.addPrograms(&powers, provider.Command, true)
			}
		}
	}
	for _, recipe := range recipes {
		found := recipe.found()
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

// digest identifies the files that the powers rest on.
func (powers Powers) digest() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", powers.files)))
}
