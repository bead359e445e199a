package app

import (
	"encoding/json"
	"fmt"
	"time"

	"example.com/prr/internal/app/trust"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/review/memory"
	"example.com/prr/internal/store"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

const originVersion = 1

// origin is all that a run started from. It is stored once, and resuming needs nothing else but the providers.
type origin struct {
	Version int `json:"version"`
	// Recipe is the resolved recipe, and RecipeFile what it was called.
	RecipeFile string         `json:"recipe_file"`
	Recipe     string         `json:"recipe"`
	Subject    schema.Subject `json:"subject"`
	Brief      policy.Brief   `json:"brief"`
	Settings   Settings       `json:"terms"`
	Replies    *Replies       `json:"replies"`
	Warnings   []string       `json:"warnings"`
	Root       string         `json:"root"`
	Policy     Policy         `json:"policy"`
	// Patches names the files that a diff was read from, or narrowed to.
	Patches []string `json:"patches,omitempty"`
	// Unread names the files that no cached reply depends on.
	Unread []string `json:"unread"`
	// Trusted identifies all that the run was allowed to do. The first releases stored only TrustedConfig.
	Trusted       trust.Digests `json:"trusted"`
	TrustedConfig string        `json:"trusted_config,omitempty"`
	Started       time.Time     `json:"started"`
	// TrustedAt is set if a resume was given --trust.
	TrustedAt time.Time `json:"-"`
	// FoundFiles has the digests of the recipe's files that prr found in the repository, and NamedFiles of those
	// there that were named by path. Sends is what the stored context needs. The first releases stored none of these.
	FoundFiles map[string]string `json:"found_files"`
	NamedFiles map[string]string `json:"named_files,omitempty"`
	Sends      []trust.Need      `json:"sends,omitempty"`
	// Private names the files of the subject, or of a recipe named by path, that a caller could not name. It is nil in a run of the first releases.
	Private []string `json:"private"`
	// Configs identifies each config as the run last used it, with the programs of --config.
	Configs trust.Digests `json:"configs"`
	// PullHead is set if the run has effects on a pull request's files. CheckedOut is the commit that had them.
	PullHead   string `json:"pull_head,omitempty"`
	CheckedOut string `json:"checked_out,omitempty"`
	// StrangerBase is the base of a fork's pull request that a job with secrets reviewed.
	StrangerBase string `json:"stranger_base,omitempty"`
	// The rest is set in a run that builds on a previous review.
	Previous *schema.Memory  `json:"previous,omitempty"`
	Recall   *memory.Recall  `json:"recall,omitempty"`
	Waivers  []schema.Waiver `json:"waivers,omitempty"`
	Disputes []schema.Reply  `json:"disputes,omitempty"`
}

// fillFrom takes what the runner has read and chosen, and hides the secrets in all that came from the user.
func (o *origin) fillFrom(prepared *runner.Prepared) error {
	options := prepared.Options()
	o.Subject, o.Brief, o.Warnings = options.Subject, options.Earlier.Brief, options.Warnings
	o.Settings.Inputs, o.Settings.Answers, o.Settings.Seats = options.Inputs, options.Answers, options.Earlier.Seats
	o.Recall, o.Waivers, o.Disputes = options.Earlier.Recall, options.Waivers, options.Disputes
	if o.Replies != nil {
		o.Replies = &Replies{Name: o.Replies.Name, Text: screenYAML(prepared, o.Replies.Text)}
		prepared.HideSecrets(&o.Replies.Name)
	}
	o.Recipe = screenYAML(prepared, o.Recipe)
	// The runner still reads the memory that it was given, so a copy is screened.
	encoded, err := json.Marshal(o.Previous)
	if o.Previous = nil; err == nil {
		err = json.Unmarshal(encoded, &o.Previous)
	}
	prepared.HideSecrets(&o.Previous)
	return err
}

// screenYAML hides secrets value by value, since a placeholder may need quotes where its secret did not.
func screenYAML(prepared *runner.Prepared, text string) string {
	screened := text
	if prepared.HideSecrets(&screened); screened == text {
		return text
	}
	root, problems := yamlfile.Parse("", text)
	if problems.Err() != nil {
		return screened // whoever reads it reports them
	}
	prepared.HideSecrets(&root)
	encoded, err := yamlfile.Encode(root)
	if err != nil {
		return screened
	}
	return string(encoded)
}

// amendment is what resuming has changed in an origin, beside its settings.
type amendment struct {
	ConfigFile string        `json:"config_file"`
	Configs    trust.Digests `json:"configs"`
	Trusted    trust.Digests `json:"trusted"`
	TrustedAt  time.Time     `json:"trusted_at"`
}

// amend applies what a run's journal says of its resumes.
func (o *origin) amend(journal *store.Journal) error {
	if encoded, found := journal.Get(settingsKey); found {
		o.Settings = Settings{}
		if err := json.Unmarshal(encoded, &o.Settings); err != nil {
			return err
		}
	}
	if encoded, found := journal.Get(amendmentKey); found {
		var a amendment
		if err := json.Unmarshal(encoded, &a); err != nil {
			return err
		}
		o.Policy.ConfigFile, o.Configs, o.Trusted, o.TrustedAt = a.ConfigFile, a.Configs, a.Trusted, a.TrustedAt
	}
	return nil
}

func readOrigin(run *store.Run) (o origin, err error) {
	data, err := run.Start()
	if err != nil {
		return o, err
	}
	err = json.Unmarshal(data, &o)
	if o.Version > originVersion {
		err = disk.ErrNewer
	}
	if err != nil {
		return o, fmt.Errorf("run %s: %w", run.ID, err)
	}
	return o, nil
}

func (o origin) recipe() (*Recipe, error) { return parse("stored:"+o.RecipeFile, o.Recipe) }
