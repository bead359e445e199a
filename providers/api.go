package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"example.com/prr/schema"
)

// service is an HTTP API: its address, its wire format and the habits of its server.
type service struct {
	habits
	url string
	// urlEnvs are the variables with which other tools send the same key to another address.
	// A preset lists only those whose names do not follow from the key's.
	urlEnvs []string
	// setup, if set, is the least configuration that it needs.
	setup         string
	json          string
	contextTokens int
	// usualLimit, if set, gives the most tokens in a model's reply where the configuration does not.
	usualLimit func(model string) int
	// efforts gives its word for each effort that it would refuse.
	efforts map[string]string
	// extra holds more members of each request, as JSON.
	extra map[string]string
	// cloud is set for a service whose address depends on a region.
	cloud *cloud
	// modelInPath says that it is Vertex's form of Messages.
	modelInPath bool
	// keyCommand prints its key, where no variable holds one.
	keyCommand []string
}

// api is a service as it is configured here.
type api struct {
	service
	name, missing string
	access        *credentials
	maxTokens     int
	// formatChosen says that the configuration names the format, so that no other is tried.
	formatChosen bool
	silence      time.Duration
	// learned holds the habits that a model's server has shown, by model.
	learned sync.Map
}

// bytesPerToken is a low guess for source code, so that a prompt cut to a context window fits it.
const bytesPerToken = 3

func connectAPI(spec *Spec, e entry, here machine) {
	c := e.config
	a := &api{service: *e.api, name: spec.Name, maxTokens: c.MaxTokens, formatChosen: c.API != "", silence: usualSilence}
	a.url, a.json = strings.TrimRight(cmp.Or(c.BaseURL, a.url), "/"), cmp.Or(c.JSON, a.json)
	if a.cloud != nil {
		a.url = a.cloud.address(c)
	}
	a.contextTokens = cmp.Or(c.ContextTokens, a.contextTokens)
	if a.formatChosen {
		a.format = format(c.API)
	} else if a.format == chatFormat && servesResponses(a.url) {
		a.format = responsesFormat
	}
	spec.Tools = a.format != perplexityFormat && (c.Tools == nil || *c.Tools)
	if spec.Tools {
		spec.Access = []schema.Access{schema.AccessRead, schema.AccessWrite}
	}
	model := spec.Model
	spec.MinShared = func(named string) int { return a.minShared(cmp.Or(named, model)) }
	if a.contextTokens > 0 && c.MaxPrompt == 0 {
		spec.MaxPrompt = a.contextTokens * 3 / 4 * bytesPerToken // the rest of the window is for the reply
	}
	for _, key := range e.keys {
		if maker, ok := strings.CutSuffix(key, "_API_KEY"); ok && e.api.url != "" {
			a.urlEnvs = append(a.urlEnvs, maker+"_BASE_URL", maker+"_API_BASE", maker+"_API_URL")
		}
	}
	if c.APIKeyEnv != "" || c.APIKeyCommand != nil || hasAuthorization(c) {
		a.urlEnvs = nil
	}
	a.access = newCredentials(e, here)
	a.missing = a.lacks(spec.Model)
	spec.Provider, spec.Missing, spec.Inspect = a, a.missing, a.inspect
	spec.Definition = e.definition(append([]string{a.url, c.API}, headerTexts(c)...)...) // a gateway may route by a header
}

func (a *api) lacks(model string) string {
	switch {
	case a.setup != "" && (a.url == "" || model == ""):
		return fmt.Sprintf("it is not configured; add %s: %s under providers in the config", a.name, a.setup)
	case a.access.missing != "":
		return a.access.missing
	}
	for _, variable := range a.urlEnvs {
		if pointsElsewhere(os.Getenv(variable), a.url) {
			return fmt.Sprintf("%s is set, so %s may be another service's key; give %s a base-url and an api-key-env in the config", variable, a.access.keyEnv, a.name)
		}
	}
	return ""
}

// pointsElsewhere reads an address as loosely as other tools do, with no scheme or with a query.
func pointsElsewhere(address, own string) bool {
	address, _, _ = strings.Cut(strings.TrimSpace(address), "?")
	return address != "" && hostOf(address) != hostOf(own) && hostOf("https://"+address) != hostOf(own)
}

func (a *api) inspect(context.Context) Health {
	return Health{Location: a.url, Login: a.access.describe(), Fix: a.missing}
}

func (a *api) Complete(ctx context.Context, req Request) (Reply, error) {
	if a.missing != "" {
		return Reply{}, &Error{Failure: NotLoggedIn, Fix: a.missing}
	}
	history, err := historyOf(req)
	if err != nil {
		return Reply{}, err
	}
	key, err := a.access.currentKey(ctx, req, "")
	if err != nil {
		return Reply{}, err
	}
	reply, failure := a.adapt(ctx, req, history, key)
	if failure != nil && failure.Failure == NotLoggedIn && a.access.command != nil {
		if key, err = a.access.currentKey(ctx, req, key); err != nil {
			return reply, err
		}
		refused := reply
		reply, failure = a.adapt(ctx, req, history, key)
		reply = refused.followedBy(reply)
	}
	if failure == nil {
		return reply, nil
	}
	switch {
	case failure.Failure == NotLoggedIn:
		failure.Fix = a.access.afterRefusal(hostOf(a.url))
	case failure.rejectsRequest() && a.maxTokens == 0 && mentions(failure.cause(), "max_tokens"):
		failure.Fix = fmt.Sprintf("set max-tokens for %s in the config to a number that the server takes", a.name)
		failure.explained = true
	case a.contextTokens > 0 && a.maxTokens > 0 && failure.Failure == CutOff:
		failure.Fix = fmt.Sprintf("raise max-tokens for %s in the config, and context-tokens if the window is full", a.name)
	case a.contextTokens > 0 && (failure.Failure == CutOff || failure.Failure == TooLarge):
		failure.Fix = fmt.Sprintf("raise context-tokens or lower max-prompt for %s in the config", a.name)
	case failure.Failure == CutOff && mentions(failure.Detail, "context"):
		failure.Fix = fmt.Sprintf("lower max-prompt for %s in the config", a.name)
	case failure.Failure == CutOff:
		failure.Fix = fmt.Sprintf("raise max-tokens for %s in the config, or lower the effort", a.name)
	}
	return reply, failure
}

// typed names what the transport and the wire format have not.
func (a *api) typed(err error) *Error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return &Error{Failure: Unavailable, Detail: "the connection ended before the reply did"}
	}
	return &Error{Failure: Other, Detail: "the reply could not be read: " + err.Error(), Fix: "check that " + a.url + " is the API's base-url"}
}
