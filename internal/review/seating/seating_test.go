package seating

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

func roles(t *testing.T, yaml string) []schema.Role {
	t.Helper()
	var file struct {
		Roles []schema.Role `yaml:"roles"`
	}
	require.Empty(t, yamlfile.Decode("r.yaml", []byte("roles: {"+yaml+"}"), &file))
	return file.Roles
}

// catalog makes the named providers available.
func catalog(available string) []providers.Spec {
	specs := []providers.Spec{
		{Name: "codex", Access: []schema.Access{schema.AccessRead, schema.AccessWrite}},
		{Name: "openai", Family: func(string) string { return "codex" }},
		{Name: "gemini", Access: []schema.Access{schema.AccessRead, schema.AccessWeb}, Caveats: map[schema.Access]string{schema.AccessWeb: "it can read more"}},
		{Name: "claude", Aliases: map[string]string{"opus": "opus-9"}},
		{Name: "local", Family: func(model string) string { return model }},
	}
	for i := range specs {
		if !strings.Contains(available, specs[i].Name) {
			specs[i].Missing = "install it"
		}
	}
	return specs
}

const everything = "codex openai gemini claude local"

func TestAssign(t *testing.T) {
	const pair = "a: {group: g}, b: {group: g}"
	for name, c := range map[string]struct {
		roles, available string
		request          Request
		want             string
	}{
		"the first preference that is available":  {roles: "a: {prefer: [nobody, gemini, claude, codex]}", available: "codex claude", want: "claude"},
		"a preferred model, or an alias":          {roles: "a: {prefer: 'local:qwen3:8b'}, b: {prefer: opus}", want: "local:qwen3:8b claude:opus-9"},
		"families apart in a group":               {roles: pair + ", c: {group: g}", want: "codex gemini claude"},
		"a fallback leaves a preference alone":    {roles: "a: {group: g}, b: {group: g, prefer: codex}", want: "gemini codex"},
		"one provider fills every seat":           {roles: pair + ", c: {unlike: a}", available: "claude", want: "claude claude claude"},
		"unlike outranks a preference":            {roles: "a: {unlike: b, prefer: [openai, claude]}, b: {prefer: codex}", want: "claude codex"},
		"the web is a must":                       {roles: "a: {access: web, prefer: codex}", want: "gemini"},
		"writing is a must":                       {roles: "a: {prefer: claude}", request: Request{Writers: []string{"a"}}, want: "codex"},
		"a pin outranks all":                      {roles: "a: {prefer: codex}", request: Request{Pins: map[string]string{"a": "opus"}, Only: []string{"codex"}}, want: "claude:opus-9"},
		"only some providers, with their models":  {roles: "a: {group: g, prefer: [codex, opus]}, b: {group: g}", request: Request{Only: []string{"local", "claude:x"}}, want: "claude:x local"},
		"an optional role takes a spare provider": {roles: "o: {group: g, optional: true, prefer: codex}, a: {group: g}", available: "codex claude", want: "claude codex"},
		"a resumed optional role keeps a seat": {roles: "a: {group: g}, o: {group: g, optional: true}", want: "codex codex",
			request: Request{Only: []string{"codex"}, Earlier: []schema.Seat{{Role: "a", Provider: "codex"}, {Role: "o", Provider: "claude"}}}},
		"a stand-in avoids a preferred seat": {roles: "a: {group: g}, b: {group: g, prefer: claude}", available: "claude gemini", want: "gemini claude",
			request: Request{Pins: map[string]string{"a": "codex"}, Fallback: []string{"claude", "gemini"}}},
		"an optional role's fallback":          {roles: "o: {optional: true, prefer: gemini, fallback: local}", available: "codex local", want: "local"},
		"a fallback for an unknown preference": {roles: "a: {prefer: [company, codex], fallback: local}", available: "gemini local", want: "local"},
		"a preference leaves room for unlike":  {roles: "a: {prefer: gemini}, b: {unlike: a, prefer: codex}", available: "codex claude", request: Request{Writers: []string{"a"}}, want: "codex claude"},
		"optional preferences go first":        {roles: "a: {group: g, prefer: codex}, o: {group: g, optional: true}, p: {group: g, optional: true, prefer: gemini}", available: "codex gemini claude", want: "codex claude gemini"},
		"or is left out":                       {roles: pair + ", o: {group: g, optional: true}", available: "codex claude", want: "codex claude"},
		"or is left out for want of access":    {roles: "a: {}, o: {optional: true, access: web}", available: "codex", want: "codex"},
		"another model is no spare provider":   {roles: "a: {group: g, prefer: opus}, o: {group: g, optional: true}", available: "claude", want: "claude:opus-9"},
		"unless it is of another family":       {roles: "a: {group: g}, o: {group: g, optional: true}", request: Request{Only: []string{"local:x", "local:y"}}, want: "local:x local:y"},
	} {
		t.Run(name, func(t *testing.T) {
			c.request.Roles, c.request.Specs = roles(t, c.roles), catalog(cmp.Or(c.available, everything))
			seats, err := Assign(c.request)
			require.NoError(t, err)
			var got []string
			for _, seat := range seats {
				got = append(got, strings.TrimSuffix(seat.Provider+":"+seat.Model, ":"))
			}
			assert.Equal(t, c.want, strings.Join(got, " "))
		})
	}
}

func TestAssignRefuses(t *testing.T) {
	pin := func(choice string) Request { return Request{Pins: map[string]string{"a": choice}} }
	for want, request := range map[string]Request{
		`role a: unknown provider "codx"; did you mean "codex"?`: pin("codx"),
		"provider gemini is not available: install it":           pin("gemini"),
		"which codex cannot safely give":                         pin("codex"),
		"--yolo":                                                 pin("codex:--yolo"),
		"provider claude is not available":                       {Only: []string{"claude"}},
		"role a needs a provider with web access":                {},
	} {
		request.Roles, request.Specs = roles(t, "a: {access: web}"), catalog("codex")
		_, err := Assign(request)
		assert.ErrorContains(t, err, want)
	}
	_, err := Assign(Request{Roles: roles(t, "a: {}"), Specs: catalog("")})
	assert.ErrorIs(t, err, ErrNoProvider)
}

func TestWarnings(t *testing.T) {
	request := Request{Roles: roles(t, "a: {group: g}, b: {group: g}, c: {access: web}"), Specs: catalog(everything), Pins: map[string]string{"a": "codex", "b": "openai"}}
	seats, err := Assign(request)
	require.NoError(t, err)
	assert.Equal(t, []string{
		"a and b are played by one model family (codex), so their agreement means less", "gemini with web access: it can read more",
	}, Warnings(request, seats))
	assert.Equal(t, schema.AccessNone, seats[1].Access, "a provider that cannot read is not said to")
	assert.ErrorContains(t, CheckPreferences(roles(t, "a: {prefer: [gemini, cluade]}"), catalog("")), `warning: unknown provider "cluade"`)
}

func TestFallback(t *testing.T) {
	all := []string{"openai", "claude", "gemini", "codex"}
	pin := map[string]string{"a": "codex"}
	for name, c := range map[string]struct {
		roles, available string
		request          Request
		// want gives the seat of a, then its stand-ins. A seat that has moved is SEAT<ABSENT.
		want string
	}{
		"none unless named":               {roles: "a: {}", want: "codex"},
		"the config's, in order":          {roles: "a: {}", request: Request{Fallback: all}, want: "codex openai claude gemini"},
		"the role's own, with a model":    {roles: "a: {fallback: [opus, nobody, 'codex:small']}", request: Request{Fallback: all}, want: "codex claude:opus-9 codex:small"},
		"a role may have none":            {roles: "a: {fallback: []}", request: Request{Fallback: all}, want: "codex"},
		"only those that are available":   {roles: "a: {}", available: "codex gemini", request: Request{Fallback: all}, want: "codex gemini"},
		"only those of --provider":        {roles: "a: {}", request: Request{Fallback: all, Only: []string{"codex", "claude:x"}}, want: "codex claude:x"},
		"the web stays a must":            {roles: "a: {access: web}", request: Request{Fallback: all}, want: "gemini"},
		"so does writing":                 {roles: "a: {}", request: Request{Fallback: all, Writers: []string{"a"}}, want: "codex"},
		"a rival's family goes last":      {roles: "a: {group: g}, b: {group: g, prefer: claude}", request: Request{Fallback: all}, want: "codex openai gemini claude"},
		"a pinned provider is missing":    {roles: "a: {}", available: "gemini claude", request: Request{Fallback: all, Pins: pin}, want: "claude<codex gemini"},
		"a preferred provider is missing": {roles: "a: {prefer: codex, fallback: local}", available: "gemini local", want: "local<codex"},
		"it is missing on resume":         {roles: "a: {}", available: "gemini claude", request: Request{Fallback: all, Earlier: []schema.Seat{{Role: "a", Provider: "codex"}}}, want: "claude<codex gemini"},
		"a moved seat stays on resume": {roles: "a: {fallback: opus}", want: "claude:opus-9<codex",
			request: Request{Earlier: []schema.Seat{{Role: "a", Provider: "claude", Model: "opus-9", StandsInFor: "codex"}}}},
	} {
		c.request.Roles, c.request.Specs = roles(t, c.roles), catalog(cmp.Or(c.available, everything))
		seats, err := Assign(c.request)
		require.NoError(t, err, name)
		var got []string
		for _, seat := range seats[0].Players() {
			got = append(got, strings.TrimSuffix(seat.Provider+":"+seat.Model, ":"))
		}
		got[0] = strings.TrimSuffix(got[0]+"<"+seats[0].StandsInFor, "<")
		assert.Equal(t, c.want, strings.Join(got, " "), name)
	}
}

func TestAFallbackThatIsMissingIsKnownBeforeItIsNeeded(t *testing.T) {
	request := Request{Roles: roles(t, "a: {}, b: {}"), Specs: catalog("codex"), Fallback: []string{"claude"}}
	seats, err := Assign(request)
	require.NoError(t, err)
	assert.Equal(t, []string{"the fallback claude could not stand in: install it"}, Warnings(request, seats))
}

func TestAChosenModelWinsEvenIfItIsTheDefault(t *testing.T) {
	request := Request{Roles: roles(t, "a: {prefer: 'local:big'}"), Specs: []providers.Spec{{Name: "local", Model: "small"}}, Only: []string{"local:small"}}
	seats, err := Assign(request)
	require.NoError(t, err)
	assert.Equal(t, "small", seats[0].Model)
	request.Only, request.Specs[0].ModelChosen = nil, true
	seats, err = Assign(request)
	require.NoError(t, err)
	assert.Equal(t, "small", seats[0].Model)
}
