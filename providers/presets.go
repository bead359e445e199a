package providers

import (
	"slices"

	"example.com/prr/schema"
)

// preset is a provider as prr knows it before any configuration.
// It is a CLI, an API or, with neither, any command.
type preset struct {
	name, family, model string
	aliases             map[string]string
	// keys are the variables that may hold its key, best first.
	keys      []string
	access    []schema.Access
	caveats   map[schema.Access]string
	maxPrompt int
	// listPrices says that the maker's prices apply, and reportsCost that replies give their own.
	listPrices, reportsCost bool

	cli *dialect
	api *service
}

// The values of the json key.
const (
	jsonSchema = "schema"
	jsonObject = "object"
	jsonPrompt = "prompt"
)

// presets lists the known providers in seating order.
func presets() []preset {
	chat, oldChat := habits{format: chatFormat}, habits{format: chatFormat, oldLimit: true}
	threeEfforts := map[string]string{"minimal": "low", "medium": "high", "xhigh": "max"}
	return []preset{
		codexPreset(),
		geminiPreset(),
		kimiPreset(),
		{name: "glm", family: "zhipu", model: "glm-5.3", listPrices: true,
			keys: []string{"ZAI_API_KEY", "GLM_API_KEY", "ZHIPU_API_KEY"},
			api: &service{habits: habits{format: chatFormat, oldLimit: true, noToolChoice: true},
				url: "https://api.z.ai/api/paas/v4", json: jsonObject, efforts: threeEfforts}},
		{name: "mimo", family: "xiaomi", model: "mimo-v2.6-pro", listPrices: true, keys: []string{"MIMO_API_KEY"},
			api: &service{habits: chat, url: "https://api.xiaomimimo.com/v1", json: jsonObject}},
		claudePreset(),
		{name: "openai", family: "openai", model: "gpt-6.2-sol", listPrices: true, keys: []string{"OPENAI_API_KEY"},
			api: &service{habits: chat, url: "https://api.openai.com/v1", json: jsonSchema}},
		{name: "anthropic", family: "anthropic", model: "claude-sonnet-5-5", listPrices: true, keys: []string{"ANTHROPIC_API_KEY"},
			api: &service{habits: habits{format: messagesFormat}, url: "https://api.anthropic.com", json: jsonSchema, usualLimit: claudeLimit}},
		{name: "gemini-api", family: "google", model: "gemini-3.1-pro-preview", listPrices: true, keys: []string{"GEMINI_API_KEY"},
			api: &service{habits: oldChat, url: "https://generativelanguage.googleapis.com/v1beta/openai", json: jsonSchema,
				urlEnvs: []string{"GOOGLE_GEMINI_BASE_URL"}}},
		{name: "kimi-api", family: "moonshot", model: "kimi-k3", listPrices: true, keys: []string{"MOONSHOT_API_KEY"},
			api: &service{habits: chat, url: "https://api.moonshot.ai/v1", json: jsonObject, usualLimit: kimiLimit, efforts: threeEfforts}},
		{name: "deepseek", family: "deepseek", model: "deepseek-v4-pro", listPrices: true, keys: []string{"DEEPSEEK_API_KEY"},
			api: &service{habits: oldChat, url: "https://api.deepseek.com", json: jsonObject}},
		{name: "openrouter", model: "anthropic/claude-sonnet-5.5", listPrices: true, reportsCost: true, keys: []string{"OPENROUTER_API_KEY"},
			api: &service{habits: chat, url: "https://openrouter.ai/api/v1", json: jsonSchema, extra: map[string]string{
				// Left alone, it may pick a host that trains on the code, and cut the middle out of a long prompt.
				"provider": `{"data_collection":"deny"}`,
				"plugins":  `[{"id":"context-compression","enabled":false}]`,
			}}},
		{name: "azure", family: "openai", listPrices: true, keys: []string{"AZURE_OPENAI_API_KEY"},
			api: &service{habits: chat, json: jsonSchema,
				setup: `{base-url: "https://RESOURCE.openai.azure.com/openai/v1", model: DEPLOYMENT}`}},
		bedrockPreset(),
		bedrockOpenAIPreset(),
		vertexPreset(),
		vertexGeminiPreset(),
		qwenPreset(),
		opencodePreset(),
		copilotPreset(),
		{name: "ollama",
			api: &service{habits: habits{format: ollamaFormat}, url: "http://localhost:11434", json: jsonSchema, contextTokens: 32768, setup: "{model: NAME}",
				efforts: map[string]string{"none": "false", "off": "false", "on": "true", "minimal": "low", "xhigh": "max"}}},
		{name: "perplexity", family: "perplexity", model: "perplexity/sonar", reportsCost: true, keys: []string{"PERPLEXITY_API_KEY"},
			access:  []schema.Access{schema.AccessWeb},
			caveats: map[schema.Access]string{schema.AccessWeb: webCaveat},
			api:     &service{habits: habits{format: perplexityFormat}, url: "https://api.perplexity.ai/v1", json: jsonSchema}},
	}
}

// Caveats that several providers share.
const (
	webCaveat     = "may put words of the prompt into web searches"
	outsideCaveat = "can read files outside the repository"
)

// commandPreset is the type of a provider that is any program.
func commandPreset() preset {
	return preset{name: "command", access: []schema.Access{schema.AccessRead, schema.AccessWrite}}
}

func findPreset(among []preset, name string) (preset, bool) {
	i := slices.IndexFunc(among, func(p preset) bool { return p.name == name })
	if i < 0 {
		return preset{}, false
	}
	return among[i], true
}

func presetNames(among []preset) []string {
	names := make([]string, len(among))
	for i, p := range among {
		names[i] = p.name
	}
	return names
}
