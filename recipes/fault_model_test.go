package recipes_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/providers"
)

// model is a scripted stand-in whose replies, and faults, follow from its seed and the prompt.
type model struct {
	seed uint64
	// oneIn is how rarely a call goes wrong; zero is never.
	oneIn     int
	interrupt context.CancelFunc

	mu sync.Mutex
	// answered counts the good replies to each prompt.
	answered map[string]int
}

func newModel(seed uint64, oneIn int, interrupt context.CancelFunc) *model {
	return &model{seed: seed, oneIn: oneIn, interrupt: interrupt, answered: map[string]int{}}
}

func (m *model) dice(about string) *rand.Rand {
	hash := fnv.New64a()
	fmt.Fprint(hash, about)
	return rand.New(rand.NewPCG(m.seed, hash.Sum64()))
}

// garbage is what looks like approval, or like an empty list of findings, and is neither.
var garbage = []string{
	"LGTM, no issues found.", "VERDICT: APPROVED", `{"error": "quota exceeded"}`, `{}`, `null`, `{"findings": [{"title": "Cut o`,
	`<think>{"findings": [], "responses": [], "summary": "", "text": ""}</think>`, "<html>502 Bad Gateway</html>", "\x00\xff\xfe",
}

func (m *model) Complete(ctx context.Context, r providers.Request) (providers.Reply, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	who := r.Step + "/" + r.Role
	good := m.goodReply(r)
	dice := m.dice("fault" + who + r.Prompt)
	if m.oneIn == 0 || dice.IntN(m.oneIn) > 0 {
		m.answered[who+r.Prompt]++
		return providers.Reply{Text: good}, nil
	}
	switch kind := dice.IntN(10); {
	case kind == 0:
		m.interrupt()
		return providers.Reply{}, ctx.Err()
	case kind == 1:
		panic("the provider crashed")
	case kind == 2:
		return providers.Reply{Text: good}, errors.New("it exited with 1")
	case kind == 3:
		return providers.Reply{Text: good}, &providers.Error{Failure: providers.CutOff}
	case kind == 4:
		return providers.Reply{}, &providers.Error{Failure: providers.Unavailable}
	case kind == 5 || r.Schema == nil: // any prose is an answer
		return providers.Reply{Text: " \n"}, nil
	}
	return providers.Reply{Text: garbage[dice.IntN(len(garbage))]}, nil
}

var findingID = regexp.MustCompile(`\bF\d+\b`)

// goodReply fits the schema. With an even seed it is the most approving reply that does.
func (m *model) goodReply(r providers.Request) string {
	if r.Schema == nil {
		return "# A scripted text\n\nIt has no open note."
	}
	var s shape
	if err := json.Unmarshal(r.Schema, &s); err != nil {
		panic(err)
	}
	// The prompt is left out of the dice, so that a repair gets the reply that it replaces.
	w := writer{m.dice(asAlone(r.Step) + asAlone(r.Role) + r.Form), m.seed%2 == 0, slices.Compact(slices.Sorted(slices.Values(findingID.FindAllString(r.Prompt, -1))))}
	return runtest.JSON(w.value("", s))
}

// shape is the part of JSON Schema that prr sends.
type shape struct {
	Type       json.RawMessage
	Enum       []string
	Items      *shape
	Properties map[string]shape
}

type writer struct {
	dice      *rand.Rand
	approving bool
	ids       []string
}

func (w writer) value(name string, s shape) any {
	switch kind := string(s.Type); {
	case len(s.Enum) > 0 && w.approving:
		return s.Enum[len(s.Enum)-1] // recipes put the approving word last
	case len(s.Enum) > 0:
		return s.Enum[w.dice.IntN(len(s.Enum))]
	case s.Properties != nil:
		object := map[string]any{}
		for _, member := range slices.Sorted(maps.Keys(s.Properties)) {
			object[member] = w.value(member, s.Properties[member])
		}
		return object
	case s.Items != nil && (w.approving || name == "responses" && len(w.ids) == 0):
		return []any{}
	case s.Items != nil:
		return []any{w.value(name, *s.Items)}
	case strings.Contains(kind, "integer") || strings.Contains(kind, "number"):
		return 3
	case strings.Contains(kind, "boolean"):
		return w.approving
	case name == "id" && len(w.ids) > 0:
		return w.ids[0]
	case name == "file" || name == "quote" || name == "same_as":
		return ""
	}
	return "Scripted " + name + "."
}
