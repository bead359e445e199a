package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/proc"
	"example.com/prr/schema"
)

const (
	// maxDetail is the most characters of a provider's own words in an error.
	maxDetail = 400
	// minKey keeps a placeholder such as "x" from being hidden wherever it occurs.
	minKey = 8
	// hidden stands for a secret that has no name.
	hidden = "[hidden]"
)

// guard stands around every transport. It checks a request, tries it again after a passing fault, and
// sees that each failure is typed, says what to do and shows no key.
type guard struct {
	spec Spec
	// keys names the variables whose values it hides.
	keys []string
	// tokens holds, as its keys, the secrets that calls have obtained.
	tokens sync.Map
	wait   time.Duration
	queue  queue
	// schemaless holds each schemaUse that was refused, and answered without the schema.
	schemaless sync.Map
}

// schemaUse tells requests with tools apart, since some servers take a schema or tools and not both.
type schemaUse struct {
	model string
	tools bool
}

func (g *guard) Complete(ctx context.Context, req Request) (Reply, error) {
	req.Model, req.Effort = cmp.Or(req.Model, g.spec.Model), cmp.Or(req.Effort, g.spec.Effort)
	if req.Started != nil {
		req.Started = sync.OnceFunc(req.Started)
	}
	hide := req.Hide
	req.Hide = func(secret string) {
		g.tokens.Store(secret, true)
		if hide != nil {
			hide(secret)
		}
	}
	var reply Reply
	err := g.admit(&req)
	if err == nil {
		reply, err = g.negotiate(ctx, req)
	}
	reply.Log = g.hideKeys(reply.Log)
	if err == nil {
		return reply, nil
	}
	if ctx.Err() != nil {
		return reply, ctx.Err()
	}
	if stop, ok := errors.AsType[notResumed](err); ok {
		return reply, stop.error
	}
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		failure = &Error{Failure: Other, Detail: err.Error()}
	}
	// A call that writes is not asked again without tools, so it keeps the advice that it has.
	if len(req.Tools) > 0 && failure.mayRejectTools() && (!failure.explained || req.Access != schema.AccessWrite) {
		failure.Failure, failure.Fix = NoTools, ""
	}
	failure.Detail = strings.TrimSuffix(plaintext.Line(g.hideKeys(failure.Detail), maxDetail), ".")
	failure.Fix = cmp.Or(failure.Fix, usualFix(failure))
	return reply, failure
}

// admit refuses a request that the provider cannot serve safely. Reading is on offer only "where the
// provider can", so that alone is lowered.
func (g *guard) admit(req *Request) error {
	offered := slices.Contains(g.spec.Access, req.Access)
	switch {
	case req.Access == "", req.Access == schema.AccessNone, req.Access == schema.AccessRead && !offered:
		req.Access = schema.AccessNone
	case !offered:
		return &Error{Failure: Other, Detail: fmt.Sprintf("%s cannot give %s access", g.spec.Name, req.Access), Fix: "give the role to another provider"}
	}
	if len(req.Tools)+len(req.Turns) > 0 && !g.spec.Tools {
		return &Error{Failure: NoTools, Detail: g.spec.Name + " takes no tools", Fix: "give the role to another provider"}
	}
	for _, tool := range req.Tools {
		if tool.parameters() == nil {
			return fmt.Errorf("the parameters of the tool %s are not a JSON object", tool.Name)
		}
	}
	if limit := g.spec.MaxPrompt; limit > 0 && len(req.Prompt) > limit {
		return &Error{Failure: TooLarge, Detail: fmt.Sprintf("the prompt has %d bytes, and %s takes %d", len(req.Prompt), g.spec.Name, limit),
			Fix: "review less at once, or use another provider"}
	}
	return cmp.Or(proc.CheckModelName(req.Model), checkEffort(req.Effort))
}

// negotiate asks again without the native schema if the request is rejected; the prompt describes it too.
// Servers word that rejection in too many ways to tell it from others.
func (g *guard) negotiate(ctx context.Context, req Request) (Reply, error) {
	use := schemaUse{req.Model, len(req.Tools) > 0}
	if _, known := g.schemaless.Load(use); known {
		req.Schema = nil
	}
	reply, err := g.persist(ctx, req)
	failure, ok := errors.AsType[*Error](err)
	if !ok || req.Schema == nil || failure.sentNoSchema || g.writesItself(req) || !failure.rejectsRequest() {
		return reply, err
	}
	req.Schema, req.spent = nil, reply.reportedCost()
	plain, err := g.persist(ctx, req)
	if err == nil {
		g.schemaless.Store(use, true)
	}
	return reply.followedBy(plain), err
}

func (e *Error) rejectsRequest() bool {
	switch e.status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusNotImplemented:
		return e.Failure == Other
	}
	// Some local servers crash on a schema rather than refuse it.
	return e.status == http.StatusInternalServerError && mentions(e.cause(), "schema", "response_format", "grammar")
}

// mayRejectTools takes any refusal of the request, for the reason that negotiate does. OpenRouter answers
// 404 if no host of the model has tools, and some local servers answer 500.
func (e *Error) mayRejectTools() bool {
	return e.rejectsRequest() || e.status == http.StatusNotFound && toolWord().MatchString(e.cause()) ||
		e.status == http.StatusInternalServerError && mentions(e.cause(), "tool")
}

// toolWord does not match inside the name of a model or a project, which a 404 repeats.
var toolWord = lazy.Regexp(`(?i)(^|\s)\W*tool(s|_choice|[_-]call\w*)?\W*(\s|$)`)

// cause is the detail less a web page, or a copy of the request, that a server has sent.
func (e *Error) cause() string {
	if said, hasStatus := strings.CutPrefix(e.Detail, fmt.Sprintf("HTTP %d: ", e.status)); hasStatus || e.fromBody {
		return opening(said)
	}
	return e.Detail
}

// writesItself reports whether a call may have changed files, and so is never repeated. With tools, the caller changes them.
func (g *guard) writesItself(req Request) bool {
	return req.Access == schema.AccessWrite && !g.spec.Tools
}

func (g *guard) hideKeys(text string) string {
	labels := map[string]string{}
	for _, secret := range g.spec.Secrets {
		labels[secret] = hidden
	}
	for token := range g.tokens.Range {
		labels[token.(string)] = hidden
	}
	for _, name := range slices.Backward(g.keys) {
		labels[strings.TrimSpace(os.Getenv(name))] = "$" + name
	}
	return replaceSecrets(text, labels)
}

// replaceSecrets puts each secret's label in its place. The longest go first, since one may hold another.
func replaceSecrets(text string, labels map[string]string) string {
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, secret := range slices.SortedFunc(maps.Keys(labels), longestFirst) {
		if len(secret) >= minKey {
			text = strings.ReplaceAll(text, secret, labels[secret])
		}
	}
	return text
}
