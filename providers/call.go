package providers

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/schema"
)

// call is one run of a CLI, as its dialect prepares it.
type call struct {
	Request
	config  schema.ProviderConfig
	scratch scratch

	args, env []string
	// keys names the key variables that the program may see.
	keys []string
	// dir is where the program starts: an empty folder, unless the dialect says otherwise.
	dir   string
	stdin string
	// err is the first failure to write a file.
	err error
}

// answerAbove is the user's turn where the prompt has to travel as the system prompt.
const answerAbove = "Answer the request above."

func newCall(req Request, config schema.ProviderConfig, keys []string, repository string, avoidsGit bool) (*call, error) {
	scratch, err := newScratch(repository, avoidsGit)
	if err != nil {
		return nil, err
	}
	req.Dir = disk.Real(req.Dir)
	c := &call{Request: req, config: config, scratch: scratch, keys: slices.Clone(keys), dir: scratch.empty, stdin: req.Prompt}
	if strings.HasPrefix(strings.TrimSpace(req.Prompt), "/") {
		c.stdin = "A request follows.\n" + req.Prompt // or the program would run it as one of its own commands
	}
	return c, nil
}

func (c *call) add(args ...string) { c.args = append(c.args, args...) }

// option adds a flag with its value, if there is a value.
func (c *call) option(flag, value string) {
	if value != "" {
		c.add(flag, value)
	}
}

// file writes a file that lasts as long as the call, and returns its path.
func (c *call) file(name, text string) string {
	path := filepath.Join(c.scratch.dir, name)
	c.err = cmp.Or(c.err, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// pointAtRepository tells a model that starts in the empty folder where the files are.
func (c *call) pointAtRepository() {
	c.stdin = "The repository is " + c.Dir + "; give tools absolute paths.\n\n" + c.Prompt
}

func (c *call) retries() int {
	if c.Access == schema.AccessWrite {
		return ownWriteRetries
	}
	return ownRetries
}

// events yields each line of output that is a JSON event. Programs print other things among them.
func events[T any](output string) iter.Seq[T] {
	return func(yield func(T) bool) {
		for line := range strings.Lines(output) {
			var event T
			if strings.HasPrefix(line, "{") && json.Unmarshal([]byte(line), &event) == nil && !yield(event) {
				return
			}
		}
	}
}

// progressOf makes a dialect's progress function from the wording of one event.
func progressOf[T any](word func(T) string) func(string) string {
	return func(line string) (text string) {
		for event := range events[T](line) {
			text = word(event)
		}
		return text
	}
}

// tokenUsage is the commonest form of a token count.
type tokenUsage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}

// lineWriter passes on each whole line written to it.
type lineWriter struct {
	each    func(line string)
	partial []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		w.partial = append(w.partial, piece...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			w.each(string(w.partial))
			w.partial = w.partial[:0]
		}
	}
	return len(data), nil
}
