package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/review/tools"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// toolLimits bound one call's turns with tools, and the bytes of their results. At either, the model must answer.
type toolLimits struct{ turns, bytes int }

var (
	readLimits = toolLimits{turns: 20, bytes: 256 << 10}
	editLimits = toolLimits{turns: 100, bytes: 512 << 10}
)

const (
	maxCallsPerTurn = 32
	// minRoom is the fewest bytes for which a tool is still worth running.
	minRoom = 512

	noRoom       = "there is no room for more results; answer with what you have"
	interrupted  = "this call was interrupted, and may have been carried out; check the file before you make it again"
	noToolsNote  = "You have no tools after all, and cannot read the repository. Answer from this prompt alone."
	resumingNote = "The work was interrupted here, and the files may have changed since. Check them before you go on."
)

// conversation is one attempt at a call by a model that has tools. The journal gets each turn and each
// result once, under the call and not the attempt, so a resumed run, a retry and a repair all go on from there.
type conversation struct {
	*job
	exchange *schema.Exchange
	request  providers.Request
	box      *tools.Box
	limits   toolLimits
	key      string
	// began is when it started, put later by the length of each wait.
	began time.Time
	// resultBytes counts the results so far, and size all that the next request holds.
	resultBytes, size int
	// total holds the tokens and the cost of this attempt's turns.
	total providers.Reply
	// unpriced says that the cost of one of them is unknown.
	unpriced bool
}

// savedTurn is a reply that called tools, as the journal holds it.
type savedTurn struct {
	// Note is what the model was told just before it.
	Note  string               `json:"note,omitempty"`
	Raw   json.RawMessage      `json:"raw"`
	Calls []providers.ToolCall `json:"calls"`
	// Attempt is the address of the attempt that paid for it.
	Attempt string       `json:"attempt"`
	Usage   schema.Usage `json:"usage"`
}

// stopped wraps an error that ends the run in the middle of a conversation.
type stopped struct{ error }

func (j *job) usesTools() bool {
	return j.seat.Spec.Tools && (j.access == schema.AccessRead || j.access == schema.AccessWrite)
}

// converse runs the model's tools until it answers. The reply's tokens and cost are those of all its turns.
func (j *job) converse(ctx context.Context, e *schema.Exchange, request providers.Request, repair bool) (providers.Reply, error) {
	r := j.frame.run
	c := &conversation{job: j, exchange: e, request: request, began: time.Now()}
	if j.access == schema.AccessWrite {
		c.box, c.limits = tools.Editing(ctx, r.Dir, r.screen), editLimits
	} else {
		c.box, c.limits = tools.Reading(ctx, r.Dir, r.revisionToRead(), r.screen), readLimits
	}
	c.request.Prompt, c.request.Tools = j.prompt(), c.box.Tools(r.describeFiles())
	c.request.Waiting = func(why string) func() error {
		since, resume := time.Now(), request.Waiting(why)
		return func() error {
			defer func() { c.began = c.began.Add(time.Since(since)) }()
			return resume()
		}
	}
	c.size = len(request.Prompt)
	c.key = "turn/" + j.address + "#" + digest(c.request.Prompt, string(j.Schema), j.seat.Provider, j.seat.Model)
	restartKey, restarts := "restart/"+c.key, 0
	if r.recall(restartKey, &restarts) {
		c.key += fmt.Sprint("+", restarts)
		if j.access == schema.AccessWrite {
			c.request.Prompt = prompt.Join(c.request.Prompt, resumingNote)
		}
	}

	reply, err := c.answer(ctx, repair)
	if len(c.request.Turns) > 0 {
		reply, err = c.salvage(ctx, reply, err)
	}
	if len(c.request.Turns) > 0 && rejectsTurns(err) {
		_ = r.remember(restartKey, restarts+1) // the next request reports a journal that cannot be written
	}
	if refusal := failureOf(err, providers.NoTools); refusal != nil {
		reply, err = c.askWithoutTools(ctx, refusal)
	}
	if reads := slices.DeleteFunc(slices.Concat(c.reads...), func(summary string) bool { return summary == "" }); len(reads) > 0 {
		e.Reads = &reads
	}
	c.total.Text, c.total.Model = reply.Text, reply.Model
	if c.unpriced {
		c.total.Cost = nil
	}
	return c.total, err
}

func (c *conversation) answer(ctx context.Context, repair bool) (providers.Reply, error) {
	if err := c.replay(ctx, repair); err != nil {
		return providers.Reply{}, err
	}
	note := ""
	switch resumed := len(c.request.Turns) > 0; {
	case repair && resumed:
		note = strings.TrimPrefix(c.exchange.Prompt, c.request.Prompt)
	case repair:
		c.request.Prompt = c.exchange.Prompt
	case resumed && c.access == schema.AccessWrite:
		note = resumingNote
	}
	final := repair && (len(c.request.Turns) > 0 || c.hadItsChance())
	for ; ; note = "" {
		c.tell(note)
		c.request.Final = final || c.atLimit()
		reply, err := c.ask(ctx)
		if err != nil || len(reply.ToolCalls()) == 0 {
			return reply, err
		}
		turn := savedTurn{Note: note, Raw: reply.ToolUse.Raw, Calls: reply.ToolCalls(), Attempt: c.exchange.Address, Usage: c.usage(0, reply)}
		if err := c.frame.run.remember(c.turnKey(), turn); err != nil {
			return providers.Reply{}, stopped{err}
		}
		if err := c.serve(ctx, turn, false); err != nil {
			return providers.Reply{}, err
		}
	}
}

// hadItsChance reports whether the reply under repair came from this provider, which chose to use no tools or refused them.
func (c *conversation) hadItsChance() bool {
	first := c.deciding[0]
	return first.Provider == c.seat.Provider && (first.Failure == unusable || first.Warning != "")
}

func (c *conversation) turnKey() string { return fmt.Sprintf("%s/%d", c.key, len(c.request.Turns)+1) }

// replay takes up the turns that the journal has, or for a repair those of the attempt just made.
// The answer is then not cached, since the files may have changed since they were read.
func (c *conversation) replay(ctx context.Context, repair bool) error {
	if repair && len(c.turns) > 0 {
		c.request.Turns = slices.Clone(c.turns)
		c.keyWhenAsked = ""
		return nil
	}
	c.turns, c.reads = nil, nil
	for {
		var turn savedTurn
		if !c.frame.run.recall(c.turnKey(), &turn) {
			return nil
		}
		c.keyWhenAsked = ""
		if turn.Attempt == c.exchange.Address {
			c.pay(turn.Usage)
		}
		c.tell(turn.Note)
		if err := c.serve(ctx, turn, c.access == schema.AccessWrite); err != nil {
			return err
		}
	}
}

// tell adds a note to the last turn's results, which no kept reply has been signed over yet.
func (c *conversation) tell(note string) {
	if note != "" {
		c.request.Turns[len(c.request.Turns)-1].Note = strings.TrimSpace(note)
	}
}

// serve runs a turn's calls, except those whose results the journal has. If the turn may have
// been interrupted in an edit, the first call with no result is not run again.
func (c *conversation) serve(ctx context.Context, turn savedTurn, mayHaveEdited bool) error {
	r, served := c.frame.run, providers.Turn{Raw: turn.Raw}
	c.size += len(turn.Raw)
	var summaries []string
	for i, call := range turn.Calls {
		var result tools.Result
		if key := fmt.Sprintf("%s/%d", c.turnKey(), i+1); !r.recall(key, &result) {
			if mayHaveEdited {
				result, mayHaveEdited = tools.Refuse(call, interrupted), false
			} else {
				result = c.runTool(ctx, i, call)
			}
			if result.Failed && ctx.Err() != nil {
				return ctx.Err()
			}
			if err := r.remember(key, result); err != nil {
				return stopped{err}
			}
			if result.Summary != "" {
				r.emit(schema.Event{Kind: schema.ToolUsed, Step: c.exchange.Step, Call: c.exchange.CallInfo, Text: result.Summary})
			}
		}
		served.Results, summaries = append(served.Results, result.ToolResult), append(summaries, result.Summary)
		c.resultBytes += len(result.Text)
		c.size += len(result.Text)
	}
	c.request.Turns = append(c.request.Turns, served)
	c.turns, c.reads = c.request.Turns, append(c.reads, summaries)
	return nil
}

func (c *conversation) runTool(ctx context.Context, i int, call providers.ToolCall) tools.Result {
	switch {
	case i >= maxCallsPerTurn:
		return tools.Refuse(call, fmt.Sprintf("one turn can make %d calls; make this one again", maxCallsPerTurn))
	case c.room() < minRoom:
		return tools.Refuse(call, noRoom)
	}
	return c.box.Run(ctx, call, c.room())
}

// room returns the bytes that further results may have.
func (c *conversation) room() int {
	room := c.limits.bytes - c.resultBytes
	if window := c.seat.Spec.MaxPrompt; window > 0 {
		room = min(room, window-c.size)
	}
	return room
}

func (c *conversation) atLimit() bool {
	late := time.Since(c.began) >= c.timeout()
	if late {
		c.keyWhenAsked = "" // another run may get further
	}
	reached := len(c.request.Turns) >= c.limits.turns || c.room() < minRoom || late
	if reached {
		c.warnIfUnfinished()
	}
	return reached
}

func (c *conversation) warnIfUnfinished() {
	if c.access == schema.AccessWrite {
		c.exchange.Warning = c.Role + " was stopped at a limit on turns, bytes or time, so its change may be unfinished"
	}
}

// ask makes one turn, if the cost limit allows it.
func (c *conversation) ask(ctx context.Context) (providers.Reply, error) {
	if err := cmp.Or(ctx.Err(), c.frame.run.admitTurn()); err != nil {
		return providers.Reply{}, stopped{err}
	}
	reply, err := c.complete(ctx, c.request)
	c.request.Started = nil
	if reply.InputTokens+reply.OutputTokens == 0 && len(reply.ToolCalls()) > 0 && c.price(reply.Model) != nil {
		reply.InputTokens, reply.OutputTokens = c.size/bytesPerToken, len(reply.ToolUse.Raw)/bytesPerToken
		reply.Estimated = true
	}
	usage := c.usage(c.size, reply)
	c.pay(usage)
	c.frame.run.reportPaid(usage)
	c.total.Log += reply.Log
	if err == nil && len(reply.ToolCalls()) > 0 && (c.request.Final || c.request.Tools == nil) {
		return providers.Reply{}, &providers.Error{Failure: providers.Empty, Detail: "the model called a tool when it had to answer", Fix: "use another model"}
	}
	return reply, err
}

// pay counts a turn at once, so that the cost limit sees it before the call ends.
func (c *conversation) pay(usage schema.Usage) {
	c.total.InputTokens += usage.InputTokens
	c.total.CacheReadTokens += usage.CacheReadTokens
	c.total.CacheWriteTokens += usage.CacheWriteTokens
	c.total.OutputTokens += usage.OutputTokens
	c.total.Estimated = c.total.Estimated || usage.Estimated
	c.unpriced = c.unpriced || usage.Cost == nil && usage.InputTokens+usage.OutputTokens > 0
	if usage.Cost != nil {
		c.frame.run.spend(*usage.Cost)
		c.paid += *usage.Cost
		c.total.Cost = new(c.paid)
	}
}
