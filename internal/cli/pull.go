package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"example.com/prr/internal/app"
	"example.com/prr/internal/forge"
	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

// jobsPull is the value of --pr with no number.
const jobsPull = "the job's"

// pullFlags are --pr and --post.
type pullFlags struct {
	number string
	post   bool
}

func (p *pullFlags) add(flags *pflag.FlagSet) {
	flags.VarPF(text("N", &p.number), "pr", "", "review a pull request, building on its last review; with no N, the CI job's").NoOptDefVal = jobsPull
	flags.BoolVar(&p.post, "post", false, "with --pr, post the review there")
}

func isPullFlag(name string) bool { return name == "pr" || name == "post" }

// joinPullNumber turns "--pr N" into "--pr=N". An empty word is an unset variable, which the flag refuses.
func joinPullNumber(args []string) []string {
	i := slices.Index(args, "--pr")
	if i < 0 || i+1 == len(args) || slices.Contains(args[:i], "--") || strings.Trim(args[i+1], "#!0123456789") != "" {
		return args
	}
	return slices.Concat(args[:i], []string{"--pr=" + args[i+1]}, args[i+2:])
}

// ownsPullFlags reports whether the recipe has an input or a role named pr or post, which then keeps its flag.
func ownsPullFlags(ctx context.Context, project *app.Project, first *runFlags) bool {
	project, err := project.UsePolicy(ctx, first.policy, first.target)
	// Otherwise a pull request's own recipe could switch off --pr, and with it the base's policy.
	if err != nil || first.all.NArg() == 0 || first.pull.number != "" && project.PolicyIsCICheckout() {
		return false
	}
	recipe, err := project.Load(first.all.Arg(0))
	owns := err == nil && slices.ContainsFunc(ownFlags(recipe.Recipe), isPullFlag)
	if owns && first.pull.number != "" {
		note("warning: %s has its own --pr or --post, so no pull request is read, and its base's policy is not used", recipe.File)
	}
	return owns
}

// pullRun is a run of --pr.
type pullRun struct {
	site         forge.Forge
	pull         forge.Pull
	change       app.Pull
	conversation *forge.Conversation
	post         bool
}

// openPull finds the pull request and fetches it. It makes its base the policy, unless that names a ref already.
func openPull(ctx context.Context, project *app.Project, flags *runFlags, policy *app.Policy) (*pullRun, *app.Project, error) {
	number, _ := strconv.Atoi(strings.TrimLeft(flags.pull.number, "#!"))
	switch t := flags.target; {
	case flags.pull.number == "":
		return nil, nil, errors.New("--post needs --pr; to post a run of another subject, use prr post")
	case number < 1 && flags.pull.number != jobsPull:
		return nil, nil, fmt.Errorf("--pr takes a pull request's number, not %q", flags.pull.number)
	case t.Staged || t.Base != "" || t.Commit != "" || t.Branch != nil:
		return nil, nil, errors.New("--pr chooses the change to review, so leave out --staged, --base, --branch and --commit")
	case project.Repo == nil:
		return nil, nil, fmt.Errorf("--pr needs a clone of the repository, and %s is not in one", project.Dir)
	}
	site, target, err := findForge(ctx, project, forge.Options{PR: number})
	if err != nil {
		return nil, nil, err
	}
	pull, err := site.Pull(ctx)
	var tip string
	if err == nil {
		if tip, err = site.Tip(ctx, pull.Base); forge.StatusOf(err) == http.StatusNotFound {
			err = nil // as after a stack of changes is merged
		}
	}
	if err = cmp.Or(err, target.Job.Check(pull)); err != nil {
		return nil, nil, &exitError{exitIncomplete, fmt.Errorf("reading %s: %w", site, err)}
	}
	p := &pullRun{site: site, pull: pull, post: flags.pull.post, change: app.Pull{
		Title: pull.Title, Description: pull.Description, Base: cmp.Or(tip, pull.BaseCommit), Head: pull.Head,
		Author: pull.Author.Name, Labels: pull.Labels, Draft: pull.Draft, Queued: target.Job.Queued, Stranger: target.Job.Privileged && pull.Fork,
	}}
	if policy.Ref == "" {
		policy.Ref, policy.Commit = pull.Base, p.change.Base
		if tip == "" {
			note("The base branch is gone, so the policy is that of commit %.7s.", pull.BaseCommit)
		}
	}
	project, err = project.FetchPull(ctx, &p.change, git.Source{URL: pull.CloneURL, User: pull.GitUser, Password: target.Token})
	if errors.Is(err, app.ErrNotFetched) {
		err = &exitError{exitIncomplete, err}
	}
	return p, project, err
}

// presentUnread is presentUnstarted before the recipe is known. A recipe's flag could hide a value
// that looks like --output, so a command line that has one gets no report.
func presentUnread(args []string, cause error) error {
	flags := newRunFlags()
	if flags.all.Parse(args) != nil || flags.dryRun {
		return cause
	}
	if _, err := flags.view.check(); err != nil {
		return cause
	}
	return flags.view.presentUnstarted(flags.all.Arg(0), nil, cause)
}

// prepare makes a request one for the pull request, with what was said there.
func (p *pullRun) prepare(ctx context.Context, request *app.Request) (err error) {
	if len(request.Target.Words) > 0 {
		return fmt.Errorf("--pr reviews the whole pull request, so leave out %q; a recipe's subject.exclude can leave files out", request.Target.Words[0])
	}
	if request.Previous != nil {
		return errors.New("--pr takes the previous review from the pull request, so leave out --previous")
	}
	authorMayWaive := request.Config.AuthorMayWaive != nil && *request.Config.AuthorMayWaive
	if p.conversation, err = forge.Read(ctx, p.site, p.pull, request.Recipe.Name.Value, authorMayWaive); err != nil {
		return &exitError{exitIncomplete, err}
	}
	c := p.conversation
	if c.Note != "" {
		note("%s", c.Note)
	}
	request.Target.Pull, request.Target.Stdin = &p.change, nil
	request.Previous, request.Waivers, request.Disputes = c.Previous, c.Waivers, c.Disputes
	return request.Config.HideForgeTokens()
}

// publish posts a result if that was asked for. A failed gate keeps its exit code whatever becomes of the post.
func (p *pullRun) publish(ctx context.Context, result *schema.Result) error {
	if p == nil || !p.post || result.Outcome == schema.Interrupted {
		return nil
	}
	line, err := posted(p.conversation.Post(ctx, result))
	if line != "" {
		note("%s", line)
	}
	if failure, ok := errors.AsType[*exitError](err); ok && result.Outcome == schema.Failed {
		failure.code = exitFailed
	}
	return err
}
