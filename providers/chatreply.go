package providers

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// chatReply gathers a reply in the Chat Completions format, from a stream's chunks or from one whole message.
type chatReply struct {
	*outgoing
	finish string
	// last is the latest event, and events counts them.
	last              gjson.Result
	events            int
	hasDeltas         bool
	refused, thinking strings.Builder
	// thinkingField is the member in which the server gives its thinking, and wants it back.
	thinkingField string
	// details are OpenRouter's reasoning_details, and extra is Gemini's extra_content. Both hold signatures.
	details []*pieced
	extra   json.RawMessage
	calls   []*chatCall
}

type chatCall struct {
	index     gjson.Result
	id, name  string
	arguments strings.Builder
	extra     json.RawMessage
}

func (o *outgoing) readChat(body io.ReadCloser) error {
	r := &chatReply{outgoing: o}
	announced, err := o.readEvents(body, r.add)
	if err != nil {
		return err
	}
	// A single object that parses has arrived whole. A stream has to say that it is over.
	single := !o.streamed && r.events == 1 && !r.last.Get("choices.0.delta").IsObject()
	if single && !r.last.Get("choices").IsArray() {
		return errors.New("it has no choices: " + r.last.Raw)
	}
	if r.finish == "" && !announced && !single {
		return io.ErrUnexpectedEOF
	}
	if err := cmp.Or(refusal(r.refused.String()), o.ended(r.finish)); err != nil {
		return err
	}
	// Calls are known by their presence: Gemini ends a turn that has some with "stop".
	for i, call := range r.calls {
		o.toolCalls = append(o.toolCalls, o.newToolCall(i, call.id, call.name, call.arguments.String()))
	}
	o.answerFromThinking(r.thinking.String())
	message, err := json.Marshal(r.message())
	o.items = []json.RawMessage{message}
	return err
}

func (r *chatReply) add(event gjson.Result) error {
	r.last, r.events = event, r.events+1
	choice := event.Get("choices.0")
	r.reply.Model = cmp.Or(event.Get("model").Str, r.reply.Model)
	r.countOpenAI(choice.Get("usage")) // where Kimi puts it in a stream
	r.countOpenAI(event.Get("usage"))
	if err := cmp.Or(errorIn(event), errorIn(choice)); err != nil {
		return err
	}
	r.finish = worseEnd(r.finish, choice.Get("finish_reason").Str)
	if native := choice.Get("native_finish_reason").Str; endsBadly(native) { // OpenRouter's host's own word
		r.finish = worseEnd(r.finish, native)
	}
	if delta := choice.Get("delta"); len(delta.Map()) > 0 {
		if err := r.addMessage(delta, false); err != nil {
			return err
		}
		r.hasDeltas = r.received > 0 || len(r.calls) > 0
	}
	if message := choice.Get("message"); message.IsObject() && !r.hasDeltas { // after deltas, it repeats them
		return r.addMessage(message, true)
	}
	return nil
}

func (r *chatReply) addMessage(message gjson.Result, whole bool) error {
	r.begin()
	text, thinking := textOf(message.Get("content"))
	for _, field := range []string{"reasoning_content", "reasoning"} {
		value := message.Get(field)
		isFirst := value.Str != "" && r.thinking.Len()+len(thinking) == 0
		if isFirst || value.Type == gjson.String && cmp.Or(r.thinkingField, field) == field {
			r.thinkingField, thinking = field, thinking+value.Str
		}
	}
	r.thinking.WriteString(thinking)
	r.refused.WriteString(message.Get("refusal").Str)
	if extra := message.Get("extra_content"); extra.IsObject() {
		r.extra = json.RawMessage(extra.Raw)
	}
	for _, detail := range message.Get("reasoning_details").Array() {
		r.addDetail(detail, whole)
	}
	var arguments string
	for _, call := range message.Get("tool_calls").Array() {
		arguments += r.addCall(call, whole)
	}
	return cmp.Or(r.count(thinking+arguments), r.say(text))
}

// addDetail joins the pieces of a block of thinking, since its signature is of the whole.
func (r *chatReply) addDetail(detail gjson.Result, whole bool) {
	continues := false
	if n := len(r.details); n > 0 && !whole && detail.Get("type").Str != "reasoning.encrypted" {
		last := r.details[n-1]
		continues = last.get("type").Str == detail.Get("type").Str && last.get("index").Raw == detail.Get("index").Raw
	}
	if !continues {
		r.details = append(r.details, newPieced(detail))
		return
	}
	last := r.details[len(r.details)-1]
	for key, value := range detail.ForEach {
		switch {
		case key.Str == "text", key.Str == "summary":
			last.extend(key.Str, value.Str)
		case value.String() != "":
			last.set(key.Str, value.Raw)
		}
	}
}

// addCall takes a call or a piece of one, and returns what it adds to the arguments.
func (r *chatReply) addCall(piece gjson.Result, whole bool) string {
	index, id, name := piece.Get("index"), piece.Get("id").Str, piece.Get("function.name").Str
	call := r.continued(index, id, name)
	if call == nil || whole {
		call = &chatCall{index: index}
		r.calls = append(r.calls, call)
	}
	call.id, call.name = cmp.Or(call.id, id), cmp.Or(call.name, name)
	if extra := piece.Get("extra_content"); extra.IsObject() {
		call.extra = json.RawMessage(extra.Raw)
	}
	arguments := piece.Get("function.arguments").String() // an object, from some servers
	if strings.HasPrefix(arguments, "{") && isObject(call.arguments.String()) {
		call.arguments.Reset() // they were a placeholder, or are now repeated
	}
	call.arguments.WriteString(arguments)
	return arguments
}

// continued returns the call that a piece belongs to, or nil if it starts one. Some servers give no index,
// some give every call the same, and some repeat the id and name in each piece.
func (r *chatReply) continued(index gjson.Result, id, name string) *chatCall {
	for _, call := range slices.Backward(r.calls) {
		if index.Exists() && call.index.Exists() && call.index.Raw != index.Raw {
			continue
		}
		sameID := id != "" && id == call.id
		switch {
		case sameID, call.name == "":
			return call
		case name == "" && (id == "" || index.Exists()):
			return call
		case name == call.name && id == "" && index.Exists() && !gjson.Valid(call.arguments.String()):
			return call
		}
	}
	return nil
}

// message returns the turn as the server wants it back. Members that only replies have are left out.
func (r *chatReply) message() map[string]any {
	message := map[string]any{"role": "assistant", "content": r.text.String()}
	if r.thinkingField != "" {
		message[r.thinkingField] = r.thinking.String()
	}
	if r.details != nil {
		message["reasoning_details"] = r.details
	}
	if r.extra != nil {
		message["extra_content"] = r.extra
	}
	var calls []map[string]any
	for i, call := range r.toolCalls {
		calls = append(calls, map[string]any{"id": call.ID, "type": "function", "function": map[string]string{"name": call.Name, "arguments": call.argumentsToSendBack()}})
		if extra := r.calls[i].extra; extra != nil {
			calls[i]["extra_content"] = extra
		}
	}
	if calls != nil {
		message["tool_calls"] = calls
		if r.text.Len() == 0 {
			message["content"] = nil
		}
	}
	return message
}
