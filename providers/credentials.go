package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/proc"
	"example.com/prr/schema"
)

// keyCommandTimeout ends a program that waits for a login which nobody will give.
const keyCommandTimeout = time.Minute

// credentials are what an API is sent to let prr in: a key, from a variable or a program, and headers.
type credentials struct {
	provider, keyEnv string
	header           http.Header
	// missing says what is lacking, and what to do about it.
	missing string
	// command prints the key. It is nil if there is no such program.
	command *proc.Command
	// environ gives its environment as it is then: a run removes the forge's tokens after the catalog is made.
	environ func() []string

	// busy is a lock on the fields below that a call can stop waiting for.
	busy chan struct{}
	key  string
	// ran is when the command last ended, and failure is why it gave no key, if it gave none.
	ran     time.Time
	failure Error
}

func newCredentials(e entry, here machine) *credentials {
	c := &credentials{provider: e.config.Name.Value, header: http.Header{}, busy: make(chan struct{}, 1)}
	switch config := e.config; {
	case hasAuthorization(config):
	case config.APIKeyCommand != nil:
		program, err := here.findOwn(config.APIKeyCommand[0])
		c.useCommand(config.APIKeyCommand, program, err, here.top)
		c.environ = func() []string { return here.environ(e.keyEnv()) }
	case config.APIKeyEnv != "":
		c.useVariable([]string{config.APIKeyEnv})
	case e.api.keyCommand != nil:
		// Nobody has agreed to a preset's program, so the repository must not supply it.
		program, err := proc.Search(e.api.keyCommand[0], here.path)
		if err == nil && within(here.repository, program) {
			err = os.ErrNotExist
		}
		c.useCommand(e.api.keyCommand, program, err, string(os.PathSeparator))
		c.environ = func() []string { return append(here.environ(nil), "PATH="+here.safePath("")) }
	case len(e.keys) > 0:
		c.useVariable(e.keys)
	}
	for _, name := range slices.Sorted(maps.Keys(e.config.Headers)) {
		header := e.config.Headers[name]
		value := headerValue(header)
		if header.Env != "" && (value == "" || strings.ContainsFunc(value, unicode.IsControl)) {
			variable := header.Env
			if plaintext.ResemblesKey(variable) {
				variable = "the variable that its env names"
			}
			c.missing = cmp.Or(c.missing, fmt.Sprintf("its header %s has no value; set %s to one line", name, variable))
		}
		c.header.Set(name, value)
	}
	return c
}

// hasAuthorization reports whether a header takes the key's place.
func hasAuthorization(config schema.ProviderConfig) bool {
	for name, header := range config.Headers {
		if strings.EqualFold(name, "Authorization") && header.Env+headerValue(header) != "" {
			return true
		}
	}
	return false
}

func (c *credentials) useVariable(names []string) {
	set := slices.IndexFunc(names, func(name string) bool { return strings.TrimSpace(os.Getenv(name)) != "" })
	c.keyEnv = names[max(set, 0)]
	switch c.key = strings.TrimSpace(os.Getenv(c.keyEnv)); {
	case strings.ContainsFunc(c.key, unicode.IsControl):
		c.missing = "its key has a line break or a control character in it; set " + c.keyEnv + " to the key alone"
	case c.key != "":
	case plaintext.ResemblesKey(c.keyEnv):
		c.missing = "it has no key; its api-key-env names no variable that is set, and must be a name such as MY_KEY, not the key itself"
	default:
		c.missing = "it has no key; set " + c.keyEnv
	}
}

func (c *credentials) useCommand(argv []string, program string, notFound error, dir string) {
	if notFound != nil {
		c.missing = fmt.Sprintf("there is no program %q to print its key; install it, or set the api-key-command of %s in the config", argv[0], c.provider)
	}
	c.command = &proc.Command{Argv: append([]string{cmp.Or(program, argv[0])}, argv[1:]...), Dir: dir}
}

// currentKey returns the key, or "" if none is sent. It runs the command if there is no key yet, or only
// the one that was refused, so calls that are refused together get one new key, or one failure, between them.
func (c *credentials) currentKey(ctx context.Context, req Request, refused string) (string, error) {
	if c.command == nil {
		return c.key, nil
	}
	asked := time.Now()
	select {
	case c.busy <- struct{}{}:
		defer func() { <-c.busy }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	switch fresh := c.ran.After(asked); {
	case fresh && c.key == "":
		return "", new(c.failure)
	case !fresh && (c.key == "" || c.key == refused):
		var err error
		if c.key, err = c.runCommand(ctx, req); err != nil {
			c.ran = time.Time{} // unless the failure is the command's own, the next call tries for itself
			if failure, ok := errors.AsType[*Error](err); ok && ctx.Err() == nil {
				c.failure, c.ran = *failure, time.Now()
			}
			return "", err
		}
		c.ran = time.Now()
	}
	req.Hide(c.key)
	return c.key, nil
}

// runCommand never shows what the program printed on stdout, which may hold a key.
func (c *credentials) runCommand(ctx context.Context, req Request) (string, error) {
	command := *c.command
	argv, release, err := req.relocate(ctx, command.Argv)
	if err != nil {
		return "", err
	}
	defer release()
	command.Argv, command.Env = argv, c.environ()
	ctx, cancel := context.WithTimeout(ctx, keyCommandTimeout)
	defer cancel()
	result, err := proc.Run(ctx, command)
	key := strings.TrimSpace(plaintext.Decode([]byte(result.Stdout)))
	var problem string
	switch {
	case ctx.Err() != nil:
		problem = "did not end within " + keyCommandTimeout.String()
	case err != nil:
		problem = "could not be run: " + err.Error()
	case result.ExitCode != 0:
		problem = strings.TrimSuffix(fmt.Sprintf("ended with status %d: %s", result.ExitCode, lastLines(withoutKeys(plaintext.Decode([]byte(result.Stderr)), key))), ": ")
	case key == "" || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
		problem = "must print the key alone, as one word"
	default:
		return key, nil
	}
	return "", &Error{Failure: NotLoggedIn, Detail: "the command for its key " + problem, Fix: "run " + c.command.Argv[0] + " by hand, and log in if it asks"}
}

// withoutKeys returns a key command's stderr less each word that it printed on stdout, up to where a shell's trace begins.
func withoutKeys(stderr, stdout string) string {
	stderr, _, _ = strings.Cut("\n"+stderr, "\n+")
	labels := map[string]string{}
	for _, word := range strings.FieldsFunc(stdout, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"'=,`, r) }) {
		labels[word] = hidden
	}
	return strings.TrimSpace(replaceSecrets(stderr, labels))
}

// client sends a key as a bearer token, unless a header takes its place.
func (c *credentials) client(key string) *http.Client {
	header := c.header.Clone()
	if key != "" && header.Get("Authorization") == "" {
		header.Set("Authorization", "Bearer "+key)
	}
	return &http.Client{Transport: strictTransport{header}}
}

// describe is Health.Login.
func (c *credentials) describe() string {
	switch {
	case c.command != nil:
		return "its key comes from " + c.command.Argv[0]
	case c.key != "":
		return c.keyEnv + " is set"
	case plaintext.ResemblesKey(c.keyEnv):
		return "its variable is not set"
	case c.keyEnv != "":
		return c.keyEnv + " is not set"
	case len(c.header) > 0:
		return "only its headers are sent"
	}
	return "no key is sent"
}

// afterRefusal says what to do when a host does not let prr in.
func (c *credentials) afterRefusal(host string) string {
	switch {
	case c.header.Get("Authorization") != "":
		return fmt.Sprintf("check the Authorization header of %s, which is sent in place of a key", c.provider)
	case c.command != nil:
		return fmt.Sprintf("check that %s prints a key for %s", c.command.Argv[0], host)
	case c.key != "":
		return fmt.Sprintf("check that %s holds a key for %s", c.keyEnv, host)
	case len(c.header) > 0:
		return fmt.Sprintf("check the headers of %s, or name the variable that holds its key in api-key-env", c.provider)
	}
	return fmt.Sprintf("no key was sent; name the variable that holds it in the api-key-env of %s", c.provider)
}

func headerValue(header schema.Header) string {
	if header.Env != "" {
		return strings.TrimSpace(os.Getenv(header.Env))
	}
	return strings.TrimSpace(header.Text)
}

// secretParts returns what to screen of a header's value: all of it, and each piece, with and without its NAME=.
// An ordinary word of a label such as "Platform Security" is left, or it would be hidden in the code too.
func secretParts(name, value string) []string {
	parts := append(secretPieces(name, value, false), value)
	slices.Sort(parts)
	return slices.Compact(parts)
}

// secretPieces takes each member of a JSON value as a header of its own.
func secretPieces(name, value string, isCredential bool) (parts []string) {
	const credential = `(auth|authorization|authentication|key|token|secret|password|cookie)`
	isCredential = isCredential || regexp.MustCompile(`(?i)`+credential+`$|(\b|_|api)`+credential+`\b`).MatchString(name) ||
		regexp.MustCompile(`(?i)^(bearer|basic|token|(api-?)?key) `).MatchString(value)
	if root := gjson.Parse(value); root.Type == gjson.JSON && gjson.Valid(value) {
		for key, member := range root.ForEach {
			parts = append(parts, secretPieces(key.Str, member.String(), isCredential)...)
		}
		return parts
	}
	isWord, isName := regexp.MustCompile(`^\pL\p{Ll}{0,18}$`), regexp.MustCompile(`^(\pL[\p{Ll}_-]{0,18}|[A-Z_]{1,18})=$`)
	// A token may hold : and &, or be joined to other text by them.
	for _, separators := range []string{`;,"'`, `;,"':&`} {
		for i, piece := range strings.FieldsFunc(value, func(r rune) bool { return r <= ' ' || strings.ContainsRune(separators, r) }) {
			isScheme := i == 0 && strings.HasPrefix(value, piece+" ")
			if !isName.MatchString(piece) && (isCredential && !isScheme || len(piece) >= minKey && !isWord.MatchString(piece)) {
				parts = append(parts, piece)
			}
			if _, assigned, _ := strings.Cut(piece, "="); len(assigned) >= minKey || isCredential && assigned != "" {
				parts = append(parts, assigned)
			}
		}
	}
	return parts
}

// headerTexts returns the headers by which a gateway may route, in order. A new token is no new route.
func headerTexts(config schema.ProviderConfig) (texts []string) {
	for _, name := range slices.Sorted(maps.Keys(config.Headers)) {
		header := config.Headers[name]
		texts = append(texts, name, header.Env)
		if !strings.EqualFold(name, "Authorization") {
			texts = append(texts, headerValue(header))
		}
	}
	return texts
}

var headerName = lazy.Regexp(`^[A-Za-z0-9][\w.-]*$`)

// headerMistakes repeats no value, since any may be a key.
func headerMistakes(headers map[string]schema.Header) (mistakes []string) {
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		switch header := headers[name]; {
		case !headerName().MatchString(name):
			mistakes = append(mistakes, "a header's name holds only letters, digits and dashes; write headers: {NAME: VALUE}")
		case seen[strings.ToLower(name)]:
			mistakes = append(mistakes, fmt.Sprintf("the header %s is given twice; remove one", name))
		case header.Env != "" && !variableName().MatchString(header.Env):
			mistakes = append(mistakes, fmt.Sprintf("the env of the header %s is the name of a variable, such as MY_KEY, and not its value", name))
		case strings.ContainsFunc(strings.TrimSpace(header.Text), unicode.IsControl):
			mistakes = append(mistakes, fmt.Sprintf("the header %s must be one line", name))
		case regexp.MustCompile(`(^| )\$|[=:"']\$[A-Z_{]`).MatchString(header.Text):
			mistakes = append(mistakes, fmt.Sprintf("prr does not expand a $ in the header %s; put the whole value in a variable, and write %[1]s: {env: NAME}", name))
		}
		seen[strings.ToLower(name)] = true
	}
	return mistakes
}
