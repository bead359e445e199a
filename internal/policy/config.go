package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

// Layer is one file of configuration. A missing file gives a Layer with no Text and no settings.
// The functions that read one return its mistakes as schema.Problems.
type Layer struct {
	schema.Config
	// File is its name in positions, and Text its content: for trust, and for showing problems.
	File, Text string
	// Warnings say why a config that seems to be missing may not be.
	Warnings []string
}

// UserConfig reads prr/config.yaml under XDG_CONFIG_HOME.
func UserConfig() (Layer, error) {
	dir, err := disk.ConfigDir()
	if err != nil {
		return Layer{}, nil //nolint:nilerr // A user with no home has no config.
	}
	file := filepath.Join(dir, "config.yaml")
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		for name := file; name != filepath.Dir(name); name = filepath.Dir(name) {
			if _, err := os.Readlink(name); err != nil {
				continue
			}
			if _, err := os.Stat(name); err != nil {
				if name != file && name != dir { // the link is not prr's own, so there may never have been a config
					return Layer{File: file, Warnings: []string{name + " is a symbolic link that leads to nothing, so no config of your own was read"}}, nil
				}
				return parseConfig(name, "", errors.New("this symbolic link leads to nothing, so your config cannot be read; mend it or remove it"))
			}
		}
		return Layer{File: file}, nil
	}
	return NamedConfig(file)
}

// ProjectConfig reads the repository's config. It leaves out keep-runs: the runs are the user's.
func ProjectConfig(root fs.FS) (Layer, error) {
	layer, err := ConfigIn(root, ConfigFile)
	layer.KeepRuns = nil
	return layer, err
}

// ConfigIn reads a config from a repository's files.
func ConfigIn(root fs.FS, name string) (Layer, error) {
	text, err := readYAML(root, name)
	return parseConfig(name, text, err)
}

// NamedConfig reads a file that the user named, and that must therefore exist. It may be a pipe.
func NamedConfig(file string) (Layer, error) {
	text, err := readNamed(file)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot read the config: %w", pathErr.Err)
	}
	return parseConfig(file, text, err)
}

// ParseConfig reads a config from a file's content.
func ParseConfig(file string, data []byte) (Layer, error) {
	text, err := yamlfile.Text(data)
	return parseConfig(file, text, err)
}

// pipes holds what each pipe gave. Reading one again would give an empty config, or wait for ever.
var pipes struct {
	sync.Mutex
	read []pipe
}

type pipe struct {
	info fs.FileInfo
	text string
	err  error
}

func readNamed(name string) (string, error) {
	info, err := os.Stat(name)
	if err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return readText(name)
	}
	pipes.Lock()
	defer pipes.Unlock()
	for _, p := range pipes.read {
		if os.SameFile(p.info, info) {
			return p.text, p.err
		}
	}
	text, err := readText(name)
	pipes.read = append(pipes.read, pipe{info, text, err})
	return text, err
}

func readText(name string) (string, error) {
	data, err := yamlfile.ReadFile(name)
	if err != nil {
		return "", err
	}
	return yamlfile.Text(data)
}

func parseConfig(file, text string, readErr error) (Layer, error) {
	layer := Layer{File: file, Text: text}
	switch {
	case readErr != nil:
		return layer, schema.Problems{{Pos: schema.Pos{File: file}, Message: readErr.Error()}}
	case text == "":
		return layer, nil
	}
	problems := yamlfile.Decode(file, []byte(text), &layer.Config)
	return layer, problems.Err()
}

// Merge joins configs key by key, lowest first: the user's, the project's, then that of --config.
// The providers of a higher one come first.
func Merge(configs ...schema.Config) schema.Config {
	var merged schema.Config
	for _, higher := range configs {
		higher.Providers = mergeProviders(merged.Providers, higher.Providers)
		roles := map[string]string{}
		maps.Copy(roles, merged.Roles)
		maps.Copy(roles, higher.Roles)
		higher.Roles = roles
		merged = overlay(merged, higher)
	}
	return merged
}

func mergeProviders(lower, higher []schema.ProviderConfig) []schema.ProviderConfig {
	merged := slices.Clone(higher)
	for _, p := range lower {
		if i := slices.IndexFunc(higher, func(h schema.ProviderConfig) bool { return h.Name.Value == p.Name.Value }); i >= 0 {
			merged[i] = overlayProvider(p, higher[i])
		} else {
			merged = append(merged, p)
		}
	}
	return merged
}

func overlayProvider(lower, higher schema.ProviderConfig) schema.ProviderConfig {
	merged := overlay(inheritable(lower, higher), higher)
	if lower.APIKeyEnv != "" || lower.Headers != nil {
		merged.Overridden = append(slices.Clone(lower.Overridden), lower)
	}
	return merged
}

// inheritable returns lower without the keys that would outrank, or clash with, what higher says.
func inheritable(lower, higher schema.ProviderConfig) schema.ProviderConfig {
	switch was, is := lower.Type.Value, higher.Type.Value; {
	case is == "command" && was != is:
		lower = schema.ProviderConfig{
			Command: lower.Command, APIKeyEnv: lower.APIKeyEnv, Model: lower.Model, Effort: lower.Effort, Family: lower.Family, Price: lower.Price,
			Access: lower.Access, MaxPrompt: lower.MaxPrompt, Parallel: lower.Parallel, ReportsCost: lower.ReportsCost, Overridden: lower.Overridden,
		}
	case was == "command" && is != "" && was != is:
		lower.Command, lower.Access, lower.ReportsCost = nil, nil, nil
	}
	if hasAuthorization(higher) {
		lower.APIKeyCommand = nil
	}
	if higher.APIKeyEnv != "" || higher.APIKeyCommand != nil {
		lower.APIKeyCommand, lower.Headers = nil, maps.Clone(lower.Headers)
		maps.DeleteFunc(lower.Headers, func(name string, _ schema.Header) bool { return strings.EqualFold(name, "Authorization") })
		if len(lower.Headers) == 0 {
			lower.Headers = nil
		}
	}
	return lower
}

// hasAuthorization reports whether a header takes the key's place. It must agree with its namesake in providers.
func hasAuthorization(p schema.ProviderConfig) bool {
	for name, header := range p.Headers {
		if strings.EqualFold(name, "Authorization") && header.Env+strings.TrimSpace(header.Text) != "" {
			return true
		}
	}
	return false
}

// overlay returns the struct lower with each field that higher sets. A pointer to zero is set.
func overlay[T any](lower, higher T) T {
	into, from := reflect.ValueOf(&lower).Elem(), reflect.ValueOf(higher)
	for i := range from.NumField() {
		if !from.Field(i).IsZero() {
			into.Field(i).Set(from.Field(i))
		}
	}
	return lower
}
