// Package tools holds what a model behind an API can do with a repository: read, search and list
// its files and, in a step that edits, change them. All reading goes through a snapshot and the
// screen for secrets.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/providers"
)

const (
	// maxResult is the most bytes of text in one result.
	maxResult = 32 << 10
	// maxSummary and maxError are in characters.
	maxSummary, maxError = 200, 500
)

// Box runs one model's calls, one at a time.
type Box struct {
	dir, rev string
	screen   *secret.Screen
	tools    []tool
	files    snapshot.Snapshot
	repo     func() (*git.Repo, error)
	// ungrepped lists the files that git grep leaves out.
	ungrepped *ungrepped
}

// Reading returns tools that read a commit, git.Index or git.Working. dir is the top of the repository.
func Reading(ctx context.Context, dir, rev string, screen *secret.Screen) *Box {
	b := &Box{dir: dir, rev: rev, screen: screen, tools: readingTools}
	b.repo = sync.OnceValues(func() (*git.Repo, error) { return git.Open(ctx, dir) })
	b.refresh(ctx)
	return b
}

// Editing returns tools that read and change the files in a folder.
func Editing(ctx context.Context, dir string, screen *secret.Screen) *Box {
	b := Reading(ctx, dir, git.Working, screen)
	b.tools = slices.Concat(readingTools, editingTools)
	return b
}

// refresh forgets which files there are.
func (b *Box) refresh(ctx context.Context) {
	b.files = snapshot.At(ctx, b.dir, b.rev)
	b.ungrepped = nil
}

type tool struct {
	name, description string
	parameters        []parameter
	run               func(*Box, context.Context, arguments) (output, error)
}

type parameter struct {
	name, kind, description string
	required                bool
}

// arguments holds those of every tool.
type arguments struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Pattern   string `json:"pattern"`
	OldText   string `json:"old_text"`
	NewText   string `json:"new_text"`
	Content   string `json:"content"`

	// room is the most bytes of data that the result may have.
	room int
}

// output is what a tool gives. data comes from the repository and is screened already; remark is prr's own.
type output struct{ summary, data, remark string }

// Tools describes the tools to a model. aboutFiles is a sentence on which version of the files they give.
func (b *Box) Tools(aboutFiles string) []providers.Tool {
	described := make([]providers.Tool, len(b.tools))
	for i, t := range b.tools {
		properties, required := map[string]map[string]string{}, []string{}
		for _, p := range t.parameters {
			properties[p.name] = map[string]string{"type": p.kind, "description": p.description}
			if p.required {
				required = append(required, p.name)
			}
		}
		schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required}) // plain values always encode
		described[i] = providers.Tool{Name: t.name, Description: strings.Replace(t.description, aboutFilesSlot, aboutFiles, 1), Parameters: schema}
	}
	return described
}

// Result is what came of a call.
type Result struct {
	providers.ToolResult
	// Summary says in one line what was done, such as "read main.go:1-40". It is empty if the call failed.
	Summary string `json:"summary,omitempty"`
}

// Refuse answers a call with the reason that it was not served.
func Refuse(call providers.ToolCall, reason string) Result {
	return Result{ToolResult: providers.ToolResult{ID: call.ID, Name: call.Name, Text: "Error: " + plaintext.Line(reason, maxError), Failed: true}}
}

// Run serves a call with about room bytes at most. A call that cannot be served gets a result that says why.
// Its text never repeats an argument: a word that came back screened would confirm a guess at a secret.
func (b *Box) Run(ctx context.Context, call providers.ToolCall, room int) Result {
	out, err := b.run(ctx, call, min(room, maxResult))
	if err != nil {
		return Refuse(call, b.screen.Text(withoutPath(err).Error()))
	}
	if b.screen != nil {
		// A screen of its own goes first, so that the run's learns no secret that a model made up.
		out.summary = b.screen.Text(secret.New(nil).Text(out.summary))
	}
	summary := plaintext.Line(out.summary, maxSummary)
	if out.data != "" {
		out.data = prompt.Fence(call.Name, out.data)
	}
	// Invalid bytes would not come back the same from the journal, and services sign what they were sent.
	text := strings.ToValidUTF8(prompt.Join(out.data, out.remark), "\uFFFD")
	return Result{providers.ToolResult{ID: call.ID, Name: call.Name, Text: text}, summary}
}

// withoutPath returns only the cause of an error that names a file, since the model or the branch chose that name.
func withoutPath(err error) error {
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		return withoutPath(named.Err)
	}
	if named, ok := errors.AsType[*os.LinkError](err); ok {
		return withoutPath(named.Err)
	}
	return err
}

func (b *Box) run(ctx context.Context, call providers.ToolCall, room int) (output, error) {
	var names []string
	for _, t := range b.tools {
		if t.name == call.Name {
			args, err := t.parse(call.Arguments)
			if err != nil {
				return output{}, err
			}
			args.room = room
			return t.run(b, ctx, args)
		}
		names = append(names, t.name)
	}
	return output{}, fmt.Errorf("there is no such tool; the tools are %s", strings.Join(names, ", "))
}

func (t tool) parse(text string) (args arguments, err error) {
	var given map[string]json.RawMessage
	fits := json.Unmarshal([]byte(text), &given) == nil && json.Unmarshal([]byte(text), &args) == nil
	var usage []string
	for _, p := range t.parameters {
		need := "optional"
		if p.required {
			need, fits = "required", fits && given[p.name] != nil && string(given[p.name]) != "null"
		}
		usage = append(usage, fmt.Sprintf("%s (%s, %s)", p.name, p.kind, need))
		delete(given, p.name)
	}
	if !fits || len(given) > 0 {
		return args, fmt.Errorf("%s takes a JSON object with only these members: %s", t.name, strings.Join(usage, ", "))
	}
	if args.Path = path.Clean(args.Path); !fs.ValidPath(args.Path) {
		return args, errors.New("path must be relative to the top of the repository, and stay inside it, as in src/main.go")
	}
	return args, nil
}

// page gathers lines until it is full.
type page struct {
	text        strings.Builder
	room, lines int
}

// add reports whether the line fitted. The first always does, so that every call gets somewhere.
func (p *page) add(line string) bool {
	if p.lines > 0 && p.text.Len()+len(line) >= p.room {
		return false
	}
	p.text.WriteString(line + "\n")
	p.lines++
	return true
}

const clipMark = " [the line goes on]"

// clip shortens a line to about limit bytes.
func clip(line string, limit int) string {
	if len(line) <= limit {
		return line
	}
	return strings.ToValidUTF8(line[:limit], "") + clipMark
}
