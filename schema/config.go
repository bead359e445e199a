package schema

// Config is a user's or a repository's settings.
type Config struct {
	Version   int               `yaml:"version" default:"1" min:"1" max:"1" doc:"The version of this file's format."`
	Providers []ProviderConfig  `yaml:"providers" doc:"Providers of your own, and changes to the presets."`
	Roles     map[string]string `yaml:"roles" doc:"The provider for a role, as NAME or NAME:MODEL."`
	Fallback  Names             `yaml:"fallback" doc:"Providers, as NAME or NAME:MODEL, that stand in for one that is down, out of quota or not logged in."`
	Confirm   *bool             `yaml:"confirm" doc:"Whether to ask at a terminal before sending; true unless set."`
	KeepRuns  *int              `yaml:"keep-runs" min:"1" doc:"How many runs of a repository to keep; 200 unless set."`

	AuthorMayWaive *bool `yaml:"author-may-waive" doc:"Whether a pull request's author, if they may push, can waive its findings; false unless set."`
}

// ProviderConfig defines a provider, or adjusts the preset of the same name.
type ProviderConfig struct {
	Name      Name     `yaml:",key"`
	Type      Name     `yaml:"type" doc:"How it is reached. A preset needs none."`
	Command   []string `yaml:"command" doc:"The program and its arguments."`
	BaseURL   string   `yaml:"base-url" doc:"The address of the API."`
	APIKeyEnv string   `yaml:"api-key-env" doc:"The environment variable that holds the key."`
	Model     string   `yaml:"model" doc:"The model to ask for."`
	Effort    string   `yaml:"effort" doc:"How hard the model should think."`
	Family    string   `yaml:"family" doc:"Who made the model; seating keeps families apart."`
	Price     *Price   `yaml:"price" doc:"Dollars per million tokens."`

	Access        []string `yaml:"access" enum:"none,read,web,write" doc:"What a command provider can safely give; read and write unless set."`
	JSON          string   `yaml:"json" enum:"schema,object,prompt" doc:"How an API is asked for JSON: with the schema, as any object, or by the prompt alone."`
	API           string   `yaml:"api" enum:"chat,responses" doc:"Which of OpenAI's formats to speak; responses on OpenAI's and Azure's hosts and chat elsewhere, unless set."`
	Tools         *bool    `yaml:"tools" doc:"Whether an API's model may be given tools; true unless set."`
	MaxTokens     int      `yaml:"max-tokens" min:"1" doc:"The most tokens in an API's reply, thinking included."`
	MaxPrompt     int      `yaml:"max-prompt" min:"1000" doc:"The most bytes in a prompt; a larger subject is split."`
	MaxCallCost   *float64 `yaml:"max-call-cost" min:"0" doc:"The dollars after which claude stops a call."`
	ContextTokens int      `yaml:"context-tokens" min:"2048" doc:"The context window to ask of Ollama; 32768 unless set."`

	Parallel      int               `yaml:"parallel" min:"1" doc:"The most calls to it at once; otherwise learned from its rate limits."`
	Headers       map[string]Header `yaml:"headers" doc:"HTTP headers for each request to an API; a value is a text, or {env: NAME}."`
	APIKeyCommand []string          `yaml:"api-key-command" doc:"A program that prints an API's key. It is run again when the key is refused."`
	Region        string            `yaml:"region" doc:"The region of Bedrock or Vertex."`
	Project       string            `yaml:"project" doc:"The Google Cloud project of Vertex."`
	ReportsCost   *bool             `yaml:"reports-cost" doc:"Whether a command writes each call's cost to $PRR_USAGE, so that a cost limit needs no price."`

	// Overridden holds the entries of this name in lower configs that have keys, which stay secret.
	Overridden []ProviderConfig `yaml:"-"`
}

// Header is the value of an HTTP header: Text, or else that of the variable Env.
type Header struct {
	Text string `yaml:",scalar"`
	Env  string `yaml:"env,required" doc:"The environment variable that holds the value."`
}

// Price is what a model costs, in dollars per million tokens.
type Price struct {
	Input  float64 `yaml:"input,required" min:"0" doc:"Dollars per million tokens sent."`
	Output float64 `yaml:"output,required" min:"0" doc:"Dollars per million tokens received."`

	CacheRead  *float64 `yaml:"cache-read" min:"0" doc:"Dollars per million tokens read from the service's prompt cache; as input unless set."`
	CacheWrite *float64 `yaml:"cache-write" min:"0" doc:"Dollars per million tokens written to that cache; 1.25 times input unless set."`
}
