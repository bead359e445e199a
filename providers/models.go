package providers

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/schema"
)

func checkEffort(effort string) error {
	if strings.ContainsFunc(effort, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		return fmt.Errorf("%q is not an effort: use one word, such as low or high", effort)
	}
	return nil
}

// makers holds the words by which a model's name gives its maker away.
var makers = []struct {
	family string
	words  []string
}{
	{"openai", []string{"gpt", "chatgpt", "codex", "openai"}},
	{"anthropic", []string{"claude", "opus", "sonnet", "haiku", "anthropic"}},
	{"google", []string{"gemini", "gemma", "codegemma", "google"}},
	{"moonshot", []string{"kimi", "moonshot", "moonshotai"}},
	{"zhipu", []string{"glm", "chatglm", "zhipu"}},
	{"xiaomi", []string{"mimo", "xiaomi"}},
	{"deepseek", []string{"deepseek"}},
	{"alibaba", []string{"qwen", "qwq"}},
	{"meta", []string{"llama", "codellama", "meta"}},
	{"mistral", []string{"mistral", "mistralai", "mixtral", "codestral", "devstral", "magistral", "ministral", "pixtral"}},
	{"xai", []string{"grok"}},
	{"microsoft", []string{"phi"}},
	{"minimax", []string{"minimax"}},
	{"perplexity", []string{"sonar"}},
}

// makerOf names the maker of a model, or returns "". The model's own name counts before its host's prefix.
func makerOf(model string) string {
	for _, part := range slices.Backward(strings.Split(strings.ToLower(model), "/")) {
		if len(part) > 1 && part[0] == 'o' && unicode.IsDigit(rune(part[1])) {
			return "openai" // o3, o4-mini
		}
		for word := range strings.FieldsFuncSeq(part, func(r rune) bool { return !unicode.IsLetter(r) }) {
			for _, maker := range makers {
				if slices.Contains(maker.words, word) {
					return maker.family
				}
			}
		}
	}
	return ""
}

var versionInName = lazy.Regexp(`(?:gpt-|claude-[a-z]+-|kimi-k)(\d)(?:[.-](\d))?o?\b`)

// versionOf returns the version in the name of a GPT, Claude or Kimi model, such as 5.5, or else zero.
func versionOf(model string) float64 {
	match := versionInName().FindStringSubmatch(strings.ToLower(model))
	if match == nil {
		return 0
	}
	version, _ := strconv.ParseFloat(match[1]+"."+match[2], 64) // digits
	return version
}

// claudeLimit is as high as the model allows, since thinking counts against it. The format requires a limit.
func claudeLimit(model string) int {
	switch version := versionOf(model); {
	case makerOf(model) != "anthropic", version < 4.5:
		return 32_000
	case version < 5:
		return 64_000
	}
	return 128_000
}

// kimiLimit leaves K3 its own limit, which is high. That of older models can be as low as 1,024 tokens.
func kimiLimit(model string) int {
	if versionOf(model) >= 3 {
		return 0
	}
	return 32_000
}

var hostsAdditions = lazy.Regexp(`^(.*/)?([a-z-]+\.){0,2}|(@.*|(-\d{8}|-\d{4}-\d\d-\d\d)?(-v\d:\d)?)$`)

// makersName returns a model's name without the prefix, date or version that a gateway or cloud has added.
func makersName(model string) string {
	name := hostsAdditions().ReplaceAllString(strings.ToLower(model), "")
	if strings.HasPrefix(name, "claude-") {
		return strings.ReplaceAll(name, ".", "-")
	}
	return name
}

// listPrices are the makers' standard rates for short prompts, as published in 2026. DeepSeek's are for peak hours.
var listPrices = map[string]schema.Price{
	"gpt-6.2-astra":          {Input: 8, Output: 40, CacheRead: new(0.4)},
	"gpt-6.2-sol":            {Input: 2, Output: 10, CacheRead: new(0.1)},
	"gpt-6.1-sol":            {Input: 2, Output: 10, CacheRead: new(0.1)},
	"gpt-6.1-terra":          {Input: 1, Output: 5, CacheRead: new(0.05)},
	"gpt-6-astra":            {Input: 10, Output: 50, CacheRead: new(1.0)},
	"gpt-6-sol":              {Input: 2, Output: 10, CacheRead: new(0.2)},
	"gpt-6-luna":             {Input: 0.1, Output: 0.5, CacheRead: new(0.01)},
	"gpt-5.5":                {Input: 5, Output: 30, CacheRead: new(0.5)},
	"gpt-5.4":                {Input: 2.5, Output: 15, CacheRead: new(0.25)},
	"gpt-5.4-mini":           {Input: 0.75, Output: 4.5, CacheRead: new(0.075)},
	"claude-fable-5-2":       {Input: 8, Output: 40, CacheRead: new(0.2)},
	"claude-fable-5-1":       {Input: 10, Output: 50, CacheRead: new(0.25)},
	"claude-opus-5-5":        {Input: 4, Output: 20, CacheRead: new(0.2)},
	"claude-opus-5":          {Input: 5, Output: 25, CacheRead: new(0.5)},
	"claude-sonnet-5-6":      {Input: 2, Output: 10, CacheRead: new(0.1)},
	"claude-sonnet-5-5":      {Input: 2, Output: 10, CacheRead: new(0.1)},
	"claude-sonnet-5":        {Input: 2, Output: 10, CacheRead: new(0.2)},
	"claude-haiku-5-5":       {Input: 0.1, Output: 0.5, CacheRead: new(0.01)},
	"gemini-3.1-pro-preview": {Input: 2, Output: 12, CacheRead: new(0.2)},
	"glm-5.3":                {Input: 1.4, Output: 4.4, CacheRead: new(0.26)},
	"glm-5.1":                {Input: 1.4, Output: 4.4, CacheRead: new(0.26)},
	"glm-5":                  {Input: 1, Output: 3.2, CacheRead: new(0.2)},
	"kimi-k3":                {Input: 3, Output: 15},
	"kimi-k3.1-pro":          {Input: 2, Output: 10},
	"mimo-v2.6-pro":          {Input: 0.435, Output: 0.87},
	"deepseek-v4-pro":        {Input: 1.32, Output: 3.96, CacheRead: new(0.044)},
}
