package app

import (
	"context"
	_ "embed" // for the two recipes below
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/output/pick"
	"example.com/prr/internal/output/report"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

var (
	//go:embed refine.yaml
	refineRecipe string
	//go:embed apply.yaml
	applyRecipe string
)

// maxRecalled is how many characters of a review its roles are shown again.
const maxRecalled = 30_000

const filesMayDiffer = "\n\nAny files that you can read now may lack the change that the report is about, or have been edited since, so they cannot refute it."

// Refine puts a question to some of a review's roles, or to all, and adds the answers to the stored run.
// Of settings, it takes the choices of provider, MaxCost and Timeout.
func (p *Project) Refine(ctx context.Context, r *Review, question string, roles []string, settings Settings, ui UI) (*Review, error) {
	if strings.TrimSpace(question) == "" {
		return nil, errors.New("the question is empty")
	}
	o, err := r.readOrigin()
	if err != nil {
		return nil, err
	}
	if err := p.checkSubjectForCaller(ctx, o); err != nil {
		return nil, err
	}
	if p.caller != nil {
		settings.MaxCost, settings.Timeout = o.Settings.MaxCost, o.Settings.Timeout
	}
	o.Warnings = nil
	o.Previous, o.Recall, o.Waivers, o.Disputes = nil, nil, nil, nil
	stored, err := library.Parse(o.RecipeFile, o.Recipe)
	if err != nil {
		return nil, err
	}
	recipe, pins, err := followUpRecipe(&o, stored, r.Result.Seats, roles)
	if err != nil {
		return nil, err
	}
	recalled, cut, err := recallReport(r.Result)
	if err != nil {
		return nil, err
	}
	if cut {
		o.Warnings = append(o.Warnings, fmt.Sprintf("the roles see only the first %d characters of the report; quote a later finding in your question", maxRecalled))
	}
	inputs := map[string][]string{"follow_up_review": {severityStandard(stored.Severity) + recalled}, "follow_up_question": {question}}
	maps.Copy(inputs, o.Settings.Inputs)
	if r.Result.Workspace != nil || o.Subject.Head == git.Working || o.Subject.Head == git.Index {
		inputs["follow_up_question"] = []string{question + filesMayDiffer}
	}
	if o.Replies != nil {
		o.Replies, o.Settings.Seats = nil, nil
	}
	o.Settings.Roles = pins
	o.Settings = Settings{Inputs: inputs, AllowSecrets: o.Settings.AllowSecrets, Seats: o.Settings.Seats, Choices: o.Settings.Choices}
	e, err := p.prepareAgain(ctx, o, recipe, settings, ui)
	if err == nil {
		e, err = e.inOnePrompt(ctx, question)
	}
	if err != nil {
		return nil, err
	}
	e.session.ID, e.isFollowUp = r.Result.ID, true
	answer := e.run(ctx)
	if len(answer.Result.Turns) > 0 {
		e.prepared.HideSecrets(&question)
		if err := r.addFollowUp(schema.FollowUp{Question: question, Answers: answer.Result.Turns, Seats: answer.Result.Seats}); err != nil {
			answer.NotAdded = true
			answer.Result.Warnings = append(answer.Result.Warnings, fmt.Sprintf("the answers were not added to the run: %v", err))
		}
	}
	return answer, nil
}

// recallReport returns as full a report as fits in maxRecalled.
func recallReport(result *schema.Result) (text string, cut bool, err error) {
	for _, verbose := range []bool{true, false} {
		var whole strings.Builder
		err = report.Markdown(&whole, result, report.Options{Verbose: verbose})
		if text, cut = prompt.Cut(whole.String(), maxRecalled, prompt.Head); err != nil || !cut {
			break
		}
	}
	return text, cut, err
}

// severityStandard quotes the rules as they are written, since they may read steps that a follow-up lacks.
func severityStandard(rules schema.SeverityRules) string {
	var text strings.Builder
	for _, rule := range [][2]string{{"critical", rules.Critical.Source}, {"high", rules.High.Source}, {"medium", rules.Medium.Source}, {"low", rules.Low.Source}} {
		if rule[1] != "" {
			fmt.Fprintf(&text, "This review counted as %s: %s\n\n", rule[0], strings.TrimSpace(rule[1]))
		}
	}
	return text.String()
}

// inOnePrompt returns a follow-up without its subject if that has several parts. Asking once for each
// would cost as much as the review, and the report holds the cited code.
func (e *execution) inOnePrompt(ctx context.Context, question string) (*execution, error) {
	o := e.origin
	if len(subject.Split(o.Subject, e.recipe.Limits.PartChars)) == 1 { // the providers' windows may still split it
		preview, err := e.prepared.Preview(ctx)
		if err != nil || !slices.ContainsFunc(preview.Prompts, func(p runner.Prompt) bool { return p.Part > 1 }) {
			return e, err
		}
	}
	o.Subject = schema.Subject{Kind: schema.SubjectText, Title: o.Subject.Title, Text: o.Subject.Title, PR: o.Subject.PR}
	o.Settings.Inputs["follow_up_question"] = []string{question + filesMayDiffer}
	o.Warnings = append(o.Warnings, "the roles see the report but not the subject, which is empty or does not fit in one prompt")
	return e.project.newExecution(ctx, o, e.prepared.Options().Earlier, e.recipe, e.config, e.ui)
}

// followUpRecipe gives the roles of a stored run the step of refine.yaml, and returns the providers that they had.
// It adds its warnings to o.
func followUpRecipe(o *origin, stored *schema.Recipe, seats []schema.Seat, asked []string) (*Recipe, map[string]string, error) {
	recipe, err := library.Parse("refine", refineRecipe)
	if err != nil {
		return nil, nil, err
	}
	calls := recipe.Limits.Calls // the review may have asked fewer roles
	recipe.Limits = stored.Limits
	recipe.Limits.Calls = calls
	var names []string
	pins := map[string]string{}
	for _, role := range stored.Roles {
		i := slices.IndexFunc(seats, func(seat schema.Seat) bool { return seat.Role == role.Name.Value })
		if i < 0 {
			continue
		}
		names = append(names, role.Name.Value)
		if len(asked) > 0 && !slices.Contains(asked, role.Name.Value) {
			continue
		}
		role.Group, role.Unlike, role.If, role.Optional = schema.Name{Value: "follow_up_roles"}, schema.Name{}, schema.Cond{}, false
		if role.Step != "" && strings.Contains(role.Persona.Source, ".inputs") {
			role.Persona = schema.Text{}
			o.Warnings = append(o.Warnings, role.Name.Value+" answers without its persona, which reads the inputs of a used recipe")
		}
		role.Step = ""
		role.Paths = nil // the question is about the whole report
		recipe.Roles = append(recipe.Roles, role)
		if o.Replies == nil {
			pins[role.Name.Value] = strings.TrimSuffix(seats[i].Provider+":"+seats[i].Model, ":")
		}
	}
	for _, name := range asked {
		if !slices.Contains(names, name) {
			return nil, nil, errors.New(plaintext.Unknown("role", name, names))
		}
	}
	if len(names) == 0 {
		return nil, nil, errors.New("no role took part in that run, so there is nobody to ask")
	}
	recipe.Inputs = append(recipe.Inputs, stored.Inputs...)
	o.Warnings = append(o.Warnings, dropUnusablePersonas(recipe)...)
	checked, err := check(recipe)
	return checked, pins, err
}

// dropUnusablePersonas clears each persona that reads a step or a role which the follow-up lacks,
// and returns a warning for each.
func dropUnusablePersonas(recipe *schema.Recipe) (warnings []string) {
	bare := *recipe
	bare.Roles = slices.Clone(recipe.Roles)
	for i := range bare.Roles {
		bare.Roles[i].Persona = schema.Text{}
	}
	plan, err := runner.Check(&bare, steps.All())
	if err != nil {
		return nil // checking the recipe itself reports it
	}
	for i, role := range recipe.Roles {
		if _, mistakes := lang.CompileTemplate(role.Persona.Source, plan.Scope()); len(mistakes) > 0 {
			recipe.Roles[i].Persona = schema.Text{}
			warnings = append(warnings, fmt.Sprintf("%s answers without its persona, which reads steps or roles that are not in a follow-up", role.Name.Value))
		}
	}
	return warnings
}

func (r *Review) addFollowUp(followUp schema.FollowUp) error {
	if r.Stored == nil {
		r.Result.FollowUps = append(r.Result.FollowUps, followUp)
		return nil
	}
	return r.locked(func() error {
		latest, err := r.Stored.Result()
		if err != nil {
			return err
		}
		latest.FollowUps = append(latest.FollowUps, followUp)
		r.Result = latest
		return r.Stored.Finish(latest)
	})
}

// Apply has an executor fix the kept findings in the working folder. The caller has asked the user.
func (p *Project) Apply(ctx context.Context, r *Review, kept []schema.Finding, settings Settings, ui UI) (*Review, error) {
	then, err := r.readOrigin()
	if err != nil {
		return nil, err
	}
	recipe, err := parse("apply", applyRecipe)
	if err != nil {
		return nil, err
	}
	under := then.Policy
	if p.policy.Ref != "" {
		under = p.policy
	}
	now, config, err := p.configAgain(ctx, p, then, under)
	if err == nil {
		err = now.guardPull(ctx, then, config)
	}
	if err != nil {
		return nil, err
	}
	if then.Root != p.Root && p.policy.ConfigFile == "" && then.Policy.ConfigFile != "" {
		if err := p.checkConfigThere(ctx, then, under, config); err != nil {
			return nil, err
		}
	}
	settings.InPlace = true
	inherited := false
	switch {
	case len(then.Settings.Only) == 0 || len(settings.Only) > 0:
		ui.Confirm = nil
	case !config.confirms(settings, ui): // the user would not see a provider that they may have ruled out
		settings.Only, inherited = then.Settings.Only, true
	}
	findings := schema.Subject{Kind: schema.SubjectText, Title: "findings of run " + r.Result.ID, Text: pick.Issues(r.Result, kept), PR: then.Subject.PR}
	applied, err := now.Start(ctx, Request{Recipe: recipe, Config: config, Target: Target{Subject: &findings}, Settings: settings, NoSave: r.Stored == nil}, ui)
	if err != nil && inherited {
		err = fmt.Errorf("%w\nThe run was limited to %s; pass --provider to use another", err, strings.Join(settings.Only, ", "))
	}
	return applied, err
}

// checkConfigThere checks an inherited --config in the run's own worktree, whose branch may have changed it.
func (p *Project) checkConfigThere(ctx context.Context, o origin, under Policy, config *Config) error {
	there, err := Open(ctx, o.Root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // the config was read, so it is not in there
	} else if err != nil {
		return err
	}
	_, checked, err := p.configAgain(ctx, there, o, under)
	if err == nil && checked.named.Text != config.named.Text {
		err = fmt.Errorf("the run's --config differs from that of %s. Read the change, then pass --config %s again", under.Ref, o.Policy.ConfigFile)
	}
	return err
}
