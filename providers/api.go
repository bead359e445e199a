package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/prr/schema"
)

// service is an HTTP API: its address, its wire format and the habits of its server.
type service struct {
	habits
	url string
	// urlEnv is the variable with which other tools send the same key to another address.
	urlEnv string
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
}

// api is a service as it is configured here.
type api struct {
	service
	name, key, keyEnv string
	missing           string
	maxTokens         int
	// formatChosen says that the configuration names the format, so that no other is tried.
	formatChosen bool
	silence      time.Duration
	// learned holds the habits that a model's server has shown, by model.
	learned sync.Map
}

// bytesPerToken is a low guess for source code, so that a prompt cut to a context window fits it.
const bytesPerToken = 3

func connectAPI(spec *Spec, e entry) {
	c := e.config
	a := &api{service: *e.api, name: spec.Name, maxTokens: c.MaxTokens, formatChosen: c.API != "", silence: usualSilence}
	a.url, a.json = strings.TrimRight(cmp.Or(c.BaseURL, a.url), "/"), cmp.Or(c.JSON, a.json)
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
	keys := e.keys
	if c.APIKeyEnv != "" {
		keys, a.urlEnv = []string{c.APIKeyEnv}, ""
	}
	if len(keys) > 0 {
		set := slices.IndexFunc(keys, func(name string) bool { return strings.TrimSpace(os.Getenv(name)) != "" })
		a.keyEnv = keys[max(set, 0)]
		a.key = strings.TrimSpace(os.Getenv(a.keyEnv))
	}
	a.missing = a.lacks(spec.Model)
	spec.Provider, spec.Missing, spec.Definition, spec.Inspect = a, a.missing, e.definition(a.url, c.API), a.inspect
}

func (a *api) lacks(model string) string {
	elsewhere := os.Getenv(a.urlEnv)
	switch {
	case a.setup != "" && (a.url == "" || model == ""):
		return fmt.Sprintf("it is not configured; add %s: %s under providers in the config", a.name, a.setup)
	case a.key == "" && resemblesKey(a.keyEnv):
		return "it has no key; its api-key-env names no variable that is set, and must be a name such as MY_KEY, not the key itself"
	case a.keyEnv != "" && a.key == "":
		return "it has no key; set " + a.keyEnv
	case elsewhere != "" && hostOf(elsewhere) != hostOf(a.url):
		return fmt.Sprintf("%s is set, so %s may be another service's key; give %s a base-url and an api-key-env in the config", a.urlEnv, a.keyEnv, a.name)
	}
	return ""
}

func (a *api) inspect(context.Context) Health {
	health := Health{Location: a.url, Login: "no key is sent", Fix: a.missing}
	if a.key != "" {
		health.Login = a.keyEnv + " is set"
	} else if resemblesKey(a.keyEnv) {
		health.Login = "its variable is not set"
	} else if a.keyEnv != "" {
		health.Login = a.keyEnv + " is not set"
	}
	return health
}

func (a *api) Complete(ctx context.Context, req Request) (Reply, error) {
	if a.missing != "" {
		return Reply{}, &Error{Failure: NotLoggedIn, Fix: a.missing}
	}
	history, err := historyOf(req)
	if err != nil {
		return Reply{}, err
	}
	reply, failure := a.adapt(ctx, req, history)
	if failure == nil {
		return reply, nil
	}
	switch {
	case failure.Failure == NotLoggedIn && a.key == "":
		failure.Fix = fmt.Sprintf("no key was sent; name the variable that holds it in the api-key-env of %s", a.name)
	case failure.Failure == NotLoggedIn:
		failure.Fix = fmt.Sprintf("check that %s holds a key for %s", a.keyEnv, hostOf(a.url))
	case a.contextTokens > 0 && a.maxTokens > 0 && failure.Failure == CutOff:
		failure.Fix = fmt.Sprintf("raise max-tokens for %s in the config, and context-tokens if the window is full", a.name)
	case a.contextTokens > 0 && (failure.Failure == CutOff || failure.Failure == TooLarge):
		failure.Fix = fmt.Sprintf("raise context-tokens or lower max-prompt for %s in the config", a.name)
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

// resemblesKey reports whether a variable's name may be a key pasted in its place, and so must not be shown.
// Names are short words in one case.
func resemblesKey(name string) bool {
	const long = 20
	mixed := name != strings.ToUpper(name) && name != strings.ToLower(name)
	return mixed && len(name) >= long || slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool { return len(word) >= long })
}
