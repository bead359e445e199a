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
)

// service is an HTTP API: its wire format and the habits of its server.
type service struct {
	send func(context.Context, *api, Request) (Reply, error)
	url  string
	// urlEnv is the variable with which other tools send the same key to another address.
	urlEnv string
	// setup, if set, is the least configuration that it needs.
	setup string
	json  string
	// oldLimit says that the server knows max_tokens and not max_completion_tokens.
	oldLimit                 bool
	maxTokens, contextTokens int
	// extra holds more members of each request, as JSON.
	extra map[string]string
}

// api is a service as it is configured here.
type api struct {
	service
	name, key, keyEnv string
	missing           string
}

// bytesPerToken is a low guess for source code, so that a prompt cut to a context window fits it.
const bytesPerToken = 3

func connectAPI(spec *Spec, e entry) {
	c := e.config
	a := &api{service: *e.api, name: spec.Name}
	a.url, a.json = strings.TrimRight(cmp.Or(c.BaseURL, a.url), "/"), cmp.Or(c.JSON, a.json)
	a.maxTokens, a.contextTokens = cmp.Or(c.MaxTokens, a.maxTokens), cmp.Or(c.ContextTokens, a.contextTokens)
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
	spec.Provider, spec.Missing, spec.Definition, spec.Inspect = a, a.missing, e.definition(a.url), a.inspect
}

func (a *api) lacks(model string) string {
	elsewhere := os.Getenv(a.urlEnv)
	switch {
	case a.setup != "" && (a.url == "" || model == ""):
		return fmt.Sprintf("it is not configured; add %s: %s under providers in the config", a.name, a.setup)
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
	} else if a.keyEnv != "" {
		health.Login = a.keyEnv + " is not set"
	}
	return health
}

func (a *api) Complete(ctx context.Context, req Request) (Reply, error) {
	if a.missing != "" {
		return Reply{}, &Error{Failure: NotLoggedIn, Fix: a.missing}
	}
	if a.json == jsonPrompt {
		req.Schema = nil
	}
	reply, err := a.send(ctx, a, req)
	if err == nil {
		return reply, nil
	}
	failure := a.typed(err)
	switch {
	case failure.Failure == NotLoggedIn && a.key == "":
		failure.Fix = fmt.Sprintf("no key was sent; name the variable that holds it in the api-key-env of %s", a.name)
	case failure.Failure == NotLoggedIn:
		failure.Fix = fmt.Sprintf("check that %s holds a key for %s", a.keyEnv, hostOf(a.url))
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

// show passes text to a live display, if there is one.
func show(live io.Writer, text string) {
	if live != nil && text != "" {
		_, _ = io.WriteString(live, text) // a broken display must not fail the call
	}
}
