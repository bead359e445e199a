package providers

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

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
	{"mistral", []string{"mistral", "mistralai", "mixtral", "codestral", "devstral", "magistral"}},
	{"xai", []string{"grok"}},
	{"microsoft", []string{"phi"}},
	{"minimax", []string{"minimax"}},
	{"perplexity", []string{"sonar"}},
}

// makerOf names the maker of a model, or returns "". The model's own name counts before its host's prefix.
func makerOf(model string) string {
	for _, part := range slices.Backward(strings.Split(strings.ToLower(model), "/")) {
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

// listPrices are the makers' standard rates for short prompts, as published in 2026. DeepSeek's are for peak hours.
var listPrices = map[string]schema.Price{
	"gpt-6.2-astra":          {Input: 8, Output: 40},
	"gpt-6.2-sol":            {Input: 2, Output: 10},
	"gpt-6.1-sol":            {Input: 2, Output: 10},
	"gpt-6-astra":            {Input: 10, Output: 50},
	"gpt-6-sol":              {Input: 2, Output: 10},
	"gpt-6-luna":             {Input: 0.1, Output: 0.5},
	"gpt-5.5":                {Input: 5, Output: 30},
	"gpt-5.4":                {Input: 2.5, Output: 15},
	"gpt-5.4-mini":           {Input: 0.75, Output: 4.5},
	"claude-fable-5-1":       {Input: 10, Output: 50},
	"claude-opus-5-5":        {Input: 4, Output: 20},
	"claude-opus-5":          {Input: 5, Output: 25},
	"claude-sonnet-5-5":      {Input: 2, Output: 10},
	"claude-sonnet-5":        {Input: 2, Output: 10},
	"gemini-3.1-pro-preview": {Input: 2, Output: 12},
	"glm-5.3":                {Input: 1.4, Output: 4.4},
	"glm-5.1":                {Input: 1.4, Output: 4.4},
	"glm-5":                  {Input: 1, Output: 3.2},
	"kimi-k3":                {Input: 3, Output: 15},
	"kimi-k3.1-pro":          {Input: 2, Output: 10},
	"deepseek-v4-pro":        {Input: 1.32, Output: 3.96},
}
