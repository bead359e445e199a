package providers

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/sjson"

	"example.com/prr/schema"
)

// cloud is how a cloud's address follows from the configuration. Its routes take a bearer token, so that
// none of its SDKs is needed.
type cloud struct {
	// base returns the default base-url in a region.
	base func(region string) string
	// path follows the base-url, with {project} and {region} filled in.
	path string
	// hosts is a pattern for the addresses that may be sent the cloud's key.
	hosts string
}

// address returns "" if the configuration lacks a part of it.
func (c *cloud) address(config schema.ProviderConfig) string {
	if config.BaseURL == "" && config.Region == "" || c.path != "" && (config.Region == "" || config.Project == "") {
		return ""
	}
	path := strings.NewReplacer("{project}", config.Project, "{region}", config.Region).Replace(c.path)
	return strings.TrimRight(cmp.Or(config.BaseURL, c.base(config.Region)), "/") + path
}

func (c *cloud) serves(address string) bool {
	return regexp.MustCompile(c.hosts).MatchString(hostOf(address))
}

func bedrock(path string) *cloud {
	return &cloud{
		base:  func(region string) string { return "https://bedrock-mantle." + region + ".api.aws" + path },
		hosts: `^https://bedrock-(mantle|runtime)(-fips)?\.[a-z]{2}(-[a-z]+)+-\d+\.(api\.aws|amazonaws\.com)$`,
	}
}

func bedrockPreset() preset {
	return preset{name: "bedrock", family: "anthropic", model: "anthropic.claude-sonnet-5-5", listPrices: true, keys: []string{"AWS_BEARER_TOKEN_BEDROCK"},
		// This route is reported to refuse a native schema.
		api: &service{habits: habits{format: messagesFormat}, cloud: bedrock("/anthropic"), json: jsonPrompt, usualLimit: claudeLimit, setup: "{region: REGION}"}}
}

func bedrockOpenAIPreset() preset {
	return preset{name: "bedrock-openai", listPrices: true, keys: []string{"AWS_BEARER_TOKEN_BEDROCK"},
		api: &service{habits: habits{format: chatFormat}, cloud: bedrock("/openai/v1"), json: jsonSchema, setup: "{region: REGION, model: NAME}"}}
}

func vertex(f habits, path string) *service {
	base := func(region string) string {
		switch region {
		case "global":
			return "https://aiplatform.googleapis.com/v1"
		case "us", "eu":
			return "https://aiplatform." + region + ".rep.googleapis.com/v1"
		}
		return "https://" + region + "-aiplatform.googleapis.com/v1"
	}
	return &service{
		habits: f, json: jsonSchema, setup: "{project: PROJECT, region: global}", keyCommand: []string{"gcloud", "auth", "print-access-token"},
		cloud: &cloud{base: base, path: "/projects/{project}/locations/{region}" + path, hosts: `^https://([a-z0-9-]+-)?aiplatform\.([a-z]+\.rep\.)?googleapis\.com$`},
	}
}

func vertexPreset() preset {
	api := vertex(habits{format: messagesFormat}, "/publishers/anthropic/models")
	api.usualLimit, api.modelInPath = claudeLimit, true
	return preset{name: "vertex", family: "anthropic", model: "claude-sonnet-5-5", listPrices: true, api: api}
}

func vertexGeminiPreset() preset {
	return preset{name: "vertex-gemini", family: "google", model: "google/gemini-3.1-pro-preview", listPrices: true,
		api: vertex(habits{format: chatFormat, oldLimit: true}, "/endpoints/openapi")}
}

// toVertex reshapes a Messages request for Vertex, which takes the model in the path and the API's version in the body.
func (o *outgoing) toVertex(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	body, readErr := io.ReadAll(req.Body)
	address, urlErr := url.Parse(o.api.url + "/" + url.PathEscape(o.Model) + ":streamRawPredict")
	if err := errors.Join(readErr, urlErr); err != nil {
		return nil, err
	}
	// The SDK has written the body, and these paths are valid.
	body, _ = sjson.DeleteBytes(body, "model")
	body, _ = sjson.SetBytes(body, "anthropic_version", req.Header.Get("Anthropic-Version"))
	req.Header.Del("Anthropic-Version")
	req.URL, req.ContentLength = address, int64(len(body))
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.Body = io.NopCloser(bytes.NewReader(body))
	return next(req)
}
