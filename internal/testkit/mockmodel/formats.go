package mockmodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// object is a JSON object on the wire.
type object = map[string]any

// formatOf returns the writer of replies for an endpoint, or nil.
func formatOf(path string) func(http.ResponseWriter, Request, Reply) {
	switch {
	case strings.HasSuffix(path, "/responses"):
		return serveResponses
	case strings.HasSuffix(path, "/chat/completions"):
		return serveChat
	case strings.HasSuffix(path, "/messages"):
		return serveMessages
	case strings.HasSuffix(path, ":generateContent"), strings.HasSuffix(path, ":streamGenerateContent"):
		return serveGemini
	}
	return nil
}

// fail sends the scripted error in the envelope of the API that was called.
func fail(w http.ResponseWriter, req Request, rep Reply) {
	kind, rpc := "api_error", "INTERNAL"
	switch rep.Status {
	case http.StatusBadRequest:
		kind, rpc = "invalid_request_error", "INVALID_ARGUMENT"
	case http.StatusUnauthorized:
		kind, rpc = "authentication_error", "UNAUTHENTICATED"
	case http.StatusNotFound:
		kind, rpc = "not_found_error", "NOT_FOUND"
	case http.StatusTooManyRequests:
		kind, rpc = "rate_limit_error", "RESOURCE_EXHAUSTED"
	}
	if rep.RetryAfter != "" {
		w.Header().Set("Retry-After", rep.RetryAfter)
	}
	if rep.Body != "" {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(rep.Status)
		fmt.Fprint(w, rep.Body)
		return
	}
	message := "mock: " + http.StatusText(rep.Status)
	if strings.HasSuffix(req.Path, "/api/chat") {
		writeJSON(w, rep.Status, object{"error": message})
		return
	}
	if strings.Contains(req.Path, "/models/") {
		writeJSON(w, rep.Status, object{"error": object{"code": rep.Status, "message": message, "status": rpc}})
		return
	}
	writeJSON(w, rep.Status, object{"type": "error", "error": object{"type": kind, "message": message}})
}

func serveResponses(w http.ResponseWriter, req Request, rep Reply) {
	item := object{"type": "message", "id": "msg_mock", "role": "assistant", "status": "completed",
		"content": []object{{"type": "output_text", "text": rep.Text, "annotations": []object{}}}}
	switch {
	case rep.Tool != "" && json.Valid([]byte(rep.Args)):
		item = object{"type": "function_call", "id": "fc_mock", "call_id": callID, "name": rep.Tool, "arguments": rep.Args, "status": "completed"}
	case rep.Tool != "":
		item = object{"type": "custom_tool_call", "id": "ctc_mock", "call_id": callID, "name": rep.Tool, "input": rep.Args, "status": "completed"}
	}
	status := "completed"
	resp := object{"id": "resp_mock", "object": "response", "created_at": 1, "model": req.Model, "output": []object{item},
		"usage": object{"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}}
	if rep.Truncated && rep.Tool == "" {
		status = "incomplete"
		resp["incomplete_details"] = object{"reason": "max_output_tokens"}
	}
	resp["status"] = status
	if !req.stream {
		writeJSON(w, http.StatusOK, resp)
		return
	}
	events := []object{
		{"type": "response.created", "response": object{"id": "resp_mock", "created_at": 1, "model": req.Model, "status": "in_progress"}},
		{"type": "response.output_item.added", "output_index": 0, "item": item},
	}
	if rep.Tool == "" {
		events[1]["item"] = object{"type": "message", "id": "msg_mock", "role": "assistant", "content": []object{}}
		events = append(events, object{"type": "response.output_text.delta", "item_id": "msg_mock", "output_index": 0, "content_index": 0, "delta": rep.Text})
	}
	writeEvents(w, append(events,
		object{"type": "response.output_item.done", "output_index": 0, "item": item},
		object{"type": "response." + status, "response": resp})...)
}

func serveChat(w http.ResponseWriter, req Request, rep Reply) {
	message, finish := object{"role": "assistant", "content": rep.Text}, "stop"
	switch {
	case rep.Tool != "":
		finish = "tool_calls"
		message = object{"role": "assistant", "tool_calls": []object{{"index": 0, "id": callID, "type": "function",
			"function": object{"name": rep.Tool, "arguments": rep.Args}}}}
	case rep.Truncated:
		finish = "length"
	}
	usage := object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}
	envelope := func(kind string, choice, usage object) object {
		return object{"id": "chatcmpl-mock", "object": kind, "created": 1, "model": req.Model, "choices": []object{choice}, "usage": usage}
	}
	if !req.stream {
		writeJSON(w, http.StatusOK, envelope("chat.completion", object{"index": 0, "message": message, "finish_reason": finish}, usage))
		return
	}
	writeEvents(w,
		envelope("chat.completion.chunk", object{"index": 0, "delta": message}, nil),
		envelope("chat.completion.chunk", object{"index": 0, "delta": object{}, "finish_reason": finish}, usage))
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func serveMessages(w http.ResponseWriter, req Request, rep Reply) {
	stop := "end_turn"
	block := object{"type": "text", "text": rep.Text}
	start := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": rep.Text}
	switch {
	case rep.Tool != "":
		stop = "tool_use"
		block = object{"type": "tool_use", "id": callID, "name": rep.Tool, "input": json.RawMessage(rep.Args)}
		start = object{"type": "tool_use", "id": callID, "name": rep.Tool, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": rep.Args}
	case rep.Truncated:
		stop = "max_tokens"
	}
	message := func(content []object, stop any, output int) object {
		return object{"id": "msg_mock", "type": "message", "role": "assistant", "model": req.Model, "content": content,
			"stop_reason": stop, "usage": object{"input_tokens": InputTokens, "output_tokens": output}}
	}
	if !req.stream {
		writeJSON(w, http.StatusOK, message([]object{block}, stop, OutputTokens))
		return
	}
	writeEvents(w,
		object{"type": "message_start", "message": message([]object{}, nil, 0)},
		object{"type": "content_block_start", "index": 0, "content_block": start},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}},
		object{"type": "message_stop"})
}

func serveGemini(w http.ResponseWriter, req Request, rep Reply) {
	part, finish := object{"text": rep.Text}, "STOP"
	switch {
	case rep.Tool != "":
		part = object{"functionCall": object{"id": callID, "name": rep.Tool, "args": json.RawMessage(rep.Args)}}
	case rep.Truncated:
		finish = "MAX_TOKENS"
	}
	resp := object{
		"candidates":    []object{{"index": 0, "finishReason": finish, "content": object{"role": "model", "parts": []object{part}}}},
		"usageMetadata": object{"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens},
	}
	if req.stream {
		writeEvents(w, resp)
		return
	}
	writeJSON(w, http.StatusOK, resp)
}

func writeJSON(w http.ResponseWriter, status int, v object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	writeLine(w, v)
}

func writeLine(w http.ResponseWriter, v object) {
	data, err := json.Marshal(v)
	if err != nil {
		panic("mockmodel: a scripted reply's Args are not JSON: " + err.Error())
	}
	fmt.Fprintf(w, "%s\n", data)
}

// writeEvents sends server-sent events, each named after its "type" if it has one.
func writeEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		name := ""
		if kind, ok := event["type"].(string); ok {
			name = "event: " + kind + "\n"
		}
		data, err := json.Marshal(event)
		if err != nil {
			panic(fmt.Sprint("the scripted Args are not JSON: ", err))
		}
		fmt.Fprintf(w, "%sdata: %s\n\n", name, data)
	}
}
