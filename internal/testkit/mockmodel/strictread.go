package mockmodel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// parts returns content, which is a string or a list, as a list.
func parts(content gjson.Result) []gjson.Result {
	if content.Type == gjson.String {
		return []gjson.Result{gjson.Parse(`{"type":"text","text":` + content.Raw + `}`)}
	}
	return content.Array()
}

func joined(content gjson.Result) (text string, marked bool) {
	for _, part := range parts(content) {
		text += part.Get("text").Str
		marked = marked || part.Get("cache_control").Exists()
	}
	return text, marked
}

// addUser adds a part of a user's message. mark is the member with which the service's cache is asked for.
func (c *conversation) addUser(part gjson.Result, mark string) {
	c.blocks = append(c.blocks, block{role: "user", text: part.Get("text").Str, marked: part.Get(mark).Exists()})
}

// turn returns the assistant's turn that is being read.
func (c *conversation) turn() *block {
	if n := len(c.blocks); n == 0 || c.blocks[n-1].role != "assistant" {
		c.blocks = append(c.blocks, block{role: "assistant"})
	}
	return &c.blocks[len(c.blocks)-1]
}

func (b *block) addCall(id, name, arguments string) {
	b.calls, b.text = append(b.calls, id), b.text+name+arguments
}

func parseMessages(maker Maker, body string) *conversation {
	root := gjson.Parse(body)
	choice := root.Get("tool_choice.type").Str
	c := &conversation{maker: maker, thinks: true, signs: true, forbidsTools: choice == "none",
		tools: root.Get("tools").Raw + root.Get("system").Raw, settings: root.Get("model").Str + root.Get("output_config").Raw + choice}
	c.require(root.Get("max_tokens").Int() > 0, "max_tokens is required")
	c.require(choice != "any" && choice != "tool", "this model cannot be forced to call a tool")
	for _, tool := range root.Get("tools").Array() {
		c.require(tool.Get("input_schema.type").Str == "object", "a tool needs an input_schema")
	}
	for _, message := range root.Get("messages").Array() {
		c.require(len(parts(message.Get("content"))) > 0, "a message needs content")
		for _, part := range parts(message.Get("content")) {
			kind := part.Get("type").Str
			c.require(kind != "text" || strings.TrimSpace(part.Get("text").Str) != "", "text blocks must not be blank")
			switch {
			case kind == "tool_result":
				text, _ := joined(part.Get("content"))
				c.blocks = append(c.blocks, block{role: "tool", text: text, answers: part.Get("tool_use_id").Str,
					failed: part.Get("is_error").Bool(), marked: part.Get("cache_control").Exists()})
			case message.Get("role").Str == "user":
				c.addUser(part, "cache_control")
			case kind == "thinking":
				c.turn().thinking, c.turn().signature = part.Get("thinking").Str, part.Get("signature").Str
			case kind == "tool_use":
				c.require(part.Get("input").IsObject() && root.Get("tools").Exists(), "tool_use needs an object as input, and tools")
				c.turn().addCall(part.Get("id").Str, part.Get("name").Str, part.Get("input").Raw)
			default:
				c.turn().text += part.Get("text").Str
			}
		}
	}
	c.require(len(c.marks()) <= maxMarks, "at most 4 blocks may have cache_control")
	return c
}

func parseResponses(maker Maker, body string) *conversation {
	root := gjson.Parse(body)
	c := &conversation{maker: maker, signs: true, forbidsTools: root.Get("tool_choice").Str == "none",
		implicit: root.Get("prompt_cache_options.mode").Str != "explicit",
		tools:    root.Get("tools").Raw, settings: root.Get("model").Str + root.Get("text").Raw + root.Get("prompt_cache_key").Str}
	for _, tool := range root.Get("tools").Array() {
		c.require(tool.Get("name").Exists() && tool.Get("parameters").IsObject(), "a tool needs a name and parameters")
	}
	c.require(root.Get("text.format.type").Str != "json_schema" || root.Get("text.format.schema").IsObject(), "json_schema needs a schema")
	for _, item := range root.Get("input").Array() {
		switch kind := item.Get("type").Str; {
		case kind == "reasoning":
			c.turn().signature = item.Get("encrypted_content").Str
		case kind == "function_call":
			c.turn().addCall(item.Get("call_id").Str, item.Get("name").Str, item.Get("arguments").Str)
		case kind == "function_call_output":
			text, _ := joined(item.Get("output"))
			c.blocks = append(c.blocks, block{role: "tool", text: text, answers: item.Get("call_id").Str})
		case item.Get("role").Str == "assistant":
			c.require(item.Get("phase").Exists(), "a message must keep its phase")
			text, _ := joined(item.Get("content"))
			c.turn().text += text
		default:
			for _, part := range parts(item.Get("content")) {
				c.require(item.Get("content").Type == gjson.String || part.Get("type").Str == "input_text", "a user's text must be input_text")
				c.addUser(part, "prompt_cache_breakpoint")
			}
		}
	}
	return c
}

// parseChat reads Ollama's format too, which differs little.
func parseChat(maker Maker, body string) *conversation {
	root := gjson.Parse(body)
	c := &conversation{maker: maker, forbidsTools: root.Get("tool_choice").Str == "none",
		thinks: maker != OpenAI && maker != Gemini, signs: maker == Gemini || maker == OpenRouter,
		implicit: maker == OpenAI && root.Get("prompt_cache_options.mode").Str != "explicit",
		tools:    root.Get("tools").Raw, settings: root.Get("model").Str + root.Get("response_format").Raw + root.Get("prompt_cache_key").Str}
	c.checkChatSettings(root)
	for _, message := range root.Get("messages").Array() {
		text, marked := joined(message.Get("content"))
		c.require(maker != Ollama || !message.Get("content").IsArray(), "content must be a string")
		switch role := message.Get("role").Str; {
		case role == "tool" && maker == Ollama:
			c.blocks = append(c.blocks, block{role: role, text: text, answers: message.Get("tool_name").Str})
		case role == "tool":
			c.blocks = append(c.blocks, block{role: role, text: text, answers: message.Get("tool_call_id").Str, marked: marked})
		case role == "assistant":
			c.addChatTurn(message, text)
		default:
			for _, part := range parts(message.Get("content")) {
				c.addUser(part, map[Maker]string{OpenAI: "prompt_cache_breakpoint", OpenRouter: "cache_control"}[maker])
			}
		}
	}
	return c
}

func (c *conversation) checkChatSettings(root gjson.Result) {
	hasTools := root.Get("tools").Exists()
	switch c.maker {
	case OpenAI:
		c.require(!hasTools || !strings.HasPrefix(root.Get("model").Str, "gpt-6"), "Function tools are not supported for this model in /v1/chat/completions. Use /v1/responses.")
	case Gemini:
		for key := range root.Map() {
			known := strings.Fields("model messages tools tool_choice response_format stream stream_options max_tokens max_completion_tokens reasoning_effort")
			c.require(slices.Contains(known, key), "Unknown name "+key)
		}
	case GLM:
		c.require(cmp.Or(root.Get("tool_choice").Str, "auto") == "auto", "Invalid API parameter")
	case Ollama:
		think := root.Get("think")
		c.require(think.Type != gjson.String || slices.Contains([]string{"low", "medium", "high", "max"}, think.Str), "invalid think value")
	}
	if c.maker == GLM || c.maker == DeepSeek {
		c.require(root.Get("response_format.type").Str != "json_schema", "this response_format type is unavailable")
	}
}

func (c *conversation) addChatTurn(message gjson.Result, text string) {
	turn := c.turn()
	turn.text = text
	switch c.maker {
	case Ollama:
		turn.thinking = message.Get("thinking").Str
	case OpenRouter:
		turn.thinking, turn.signature = message.Get("reasoning_details.0.text").Str, message.Get("reasoning_details.0.signature").Str
	default:
		turn.thinking, turn.signature = message.Get("reasoning_content").Str, message.Get("tool_calls.0.extra_content.google.thought_signature").Str
	}
	for _, call := range message.Get("tool_calls").Array() {
		id, name, arguments := call.Get("id").Str, call.Get("function.name").Str, call.Get("function.arguments")
		c.require(arguments.IsObject() == (c.maker == Ollama), "arguments have the wrong type")
		if c.maker == Ollama {
			id = name
		}
		turn.addCall(id, name, arguments.String())
	}
}
