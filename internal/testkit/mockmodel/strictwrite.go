package mockmodel

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// turnWriter sends a strict server's turn. A stream splits each string in two, for the client to join.
type turnWriter struct {
	Reply
	w                   http.ResponseWriter
	req                 Request
	maker               Maker
	thinking, signature string
	// started is called after the first event that shows the model at work.
	started func()
}

func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

func (t *turnWriter) callID(i int) string { return fmt.Sprintf("call_%d_of_turn_%d", i, t.req.Turn) }

// finish picks the format's word for the way in which the turn ends.
func (t *turnWriter) finish(normal, calls, cut string) string {
	switch {
	case t.Truncated:
		return cut
	case len(t.Calls) > 0:
		return calls
	}
	return normal
}

func (t *turnWriter) messages() {
	usage := t.req.Usage
	counts := object{"input_tokens": usage.Input - usage.CacheRead - usage.CacheWrite, "output_tokens": 1,
		"cache_read_input_tokens": usage.CacheRead, "cache_creation_input_tokens": usage.CacheWrite}
	writeEvents(t.w, object{"type": "message_start", "message": object{"type": "message", "role": "assistant", "model": t.req.Model, "content": []object{}, "usage": counts}})
	t.started()
	index := 0
	send := func(start object, kind, member, text string, more ...object) {
		writeEvents(t.w, object{"type": "content_block_start", "index": index, "content_block": start})
		pieces := halves(text)
		for _, delta := range append([]object{{"type": kind, member: pieces[0]}, {"type": kind, member: pieces[1]}}, more...) {
			writeEvents(t.w, object{"type": "content_block_delta", "index": index, "delta": delta})
		}
		writeEvents(t.w, object{"type": "content_block_stop", "index": index}, object{"type": "ping"})
		index++
	}
	send(object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", t.thinking, object{"type": "signature_delta", "signature": t.signature})
	send(object{"type": "text", "text": ""}, "text_delta", "text", t.Text)
	for i, call := range t.Calls {
		send(object{"type": "tool_use", "id": t.callID(i), "name": call.Name, "input": object{}}, "input_json_delta", "partial_json", call.Args)
	}
	writeEvents(t.w,
		object{"type": "message_delta", "delta": object{"stop_reason": t.finish("end_turn", "tool_use", "max_tokens")}, "usage": object{"output_tokens": OutputTokens}},
		object{"type": "message_stop"})
}

// openAIUsage takes the format's words for input and output.
func (t *turnWriter) openAIUsage(input, output string) object {
	usage := t.req.Usage
	return object{input + "_tokens": usage.Input, output + "_tokens": OutputTokens, "total_tokens": usage.Input + OutputTokens,
		input + "_tokens_details": object{"cached_tokens": usage.CacheRead, "cache_write_tokens": usage.CacheWrite}}
}

func (t *turnWriter) responses() {
	items := []object{{"type": "reasoning", "id": "rs_mock", "summary": []object{}}}
	if strings.Contains(gjson.Get(t.req.Body, "include").Raw, "reasoning.encrypted_content") {
		items[0]["encrypted_content"] = t.signature
	}
	if t.Text != "" {
		items = append(items, object{"type": "message", "id": "msg_mock", "role": "assistant", "status": "completed",
			"phase": t.finish("final_answer", "commentary", "final_answer"), "content": []object{{"type": "output_text", "text": t.Text, "annotations": []object{}}}})
	}
	for i, call := range t.Calls {
		items = append(items, object{"type": "function_call", "id": "fc_mock", "call_id": t.callID(i), "name": call.Name, "arguments": call.Args})
	}
	status := t.finish("completed", "completed", "incomplete")
	response := object{"object": "response", "model": t.req.Model, "status": status, "error": nil, "output": items, "usage": t.openAIUsage("input", "output")}
	if t.Truncated {
		response["incomplete_details"] = object{"reason": "max_output_tokens"}
	}
	if !t.req.stream {
		writeJSON(t.w, http.StatusOK, response)
		return
	}
	writeEvents(t.w, object{"type": "response.created", "response": object{"status": "in_progress", "output": []object{}}},
		object{"type": "response.output_item.added", "item": object{"type": "reasoning"}})
	t.started()
	for _, piece := range halves(t.Text) {
		writeEvents(t.w, object{"type": "response.output_text.delta", "delta": piece})
	}
	for _, item := range items {
		writeEvents(t.w, object{"type": "response.output_item.done", "item": item})
	}
	writeEvents(t.w, object{"type": "response." + status, "response": response})
}

// chatThinking returns the members of a message, or a delta, that hold thinking.
func (t *turnWriter) chatThinking(text, signature string) object {
	switch t.maker {
	case OpenAI, Gemini:
		return object{}
	case OpenRouter:
		return object{"reasoning": text, "reasoning_details": []object{{"type": "reasoning.text", "index": 0, "text": text, "signature": signature}}}
	}
	return object{"reasoning_content": text}
}

func (t *turnWriter) chatCalls() (calls []object) {
	for i, call := range t.Calls {
		calls = append(calls, object{"id": t.callID(i), "type": "function", "function": object{"name": call.Name, "arguments": call.Args}})
	}
	return calls
}

func (t *turnWriter) chat() {
	finish, usage := t.finish("stop", "tool_calls", "length"), t.openAIUsage("prompt", "completion")
	signed := object{"extra_content": object{"google": object{"thought_signature": t.signature}}}
	if t.maker == Gemini {
		finish = t.finish("stop", "stop", "length")
	}
	calls := t.chatCalls()
	if !t.req.stream {
		if t.maker == Gemini && calls != nil {
			maps.Copy(calls[0], signed)
		}
		message := t.chatThinking(t.thinking, t.signature)
		maps.Copy(message, object{"role": "assistant", "content": t.Text, "tool_calls": calls})
		writeJSON(t.w, http.StatusOK, object{"object": "chat.completion", "model": t.req.Model, "usage": usage,
			"choices": []object{{"message": message, "finish_reason": finish}}})
		return
	}
	chunk := func(choices []object, usage object) {
		writeEvents(t.w, object{"object": "chat.completion.chunk", "model": t.req.Model, "choices": choices, "usage": usage})
	}
	send := func(delta object) { chunk([]object{{"index": 0, "delta": delta}}, nil) }
	send(object{"role": "assistant"})
	t.started()
	for _, piece := range halves(t.thinking) {
		send(t.chatThinking(piece, ""))
	}
	send(t.chatThinking("", t.signature))
	for _, piece := range halves(t.Text) {
		send(object{"content": piece})
	}
	for i, call := range calls {
		pieces := []object{call}
		switch arguments := halves(t.Calls[i].Args); {
		case t.maker != Gemini:
			call["index"], call["function"] = i, object{"name": t.Calls[i].Name, "arguments": arguments[0]}
			pieces = append(pieces, object{"index": i, "function": object{"arguments": arguments[1]}})
		case i == 0: // Gemini gives no index, and signs the first call in a piece of its own
			pieces = append(pieces, signed)
		}
		for _, piece := range pieces {
			send(object{"tool_calls": []object{piece}})
		}
	}
	chunk([]object{{"index": 0, "delta": object{}, "finish_reason": finish}}, nil)
	if gjson.Get(t.req.Body, "stream_options.include_usage").Bool() {
		chunk([]object{}, usage)
	}
	fmt.Fprint(t.w, "data: [DONE]\n\n")
}

func (t *turnWriter) ollama() {
	t.w.Header().Set("Content-Type", "application/x-ndjson")
	send := func(line object) { writeLine(t.w, line) }
	for _, piece := range halves(t.thinking) {
		send(object{"message": object{"role": "assistant", "thinking": piece}})
	}
	t.started()
	for _, piece := range halves(t.Text) {
		send(object{"message": object{"role": "assistant", "content": piece}})
	}
	for _, call := range t.Calls {
		send(object{"message": object{"role": "assistant", "tool_calls": []object{{"function": object{"name": call.Name, "arguments": json.RawMessage(call.Args)}}}}})
	}
	send(object{"model": t.req.Model, "done": true, "done_reason": t.finish("stop", "stop", "length"),
		"prompt_eval_count": t.req.Usage.Input, "eval_count": OutputTokens})
}
