package providers

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/schema"
)

func TestTheExampleConfiguration(t *testing.T) {
	top := disk.Real("..")
	bin := isolate(t)
	t.Chdir(top)
	data, err := os.ReadFile("examples/providers/config.yaml")
	require.NoError(t, err)
	var config schema.Config
	require.NoError(t, yamlfile.Decode("config.yaml", data, &config).Err())

	writeScript(t, bin+"/llm", `echo "$1 $2 $3 $4"; cat - "$5"`)
	config.Providers[1].BaseURL = mockmodel.Start(t, mockmodel.Always(scripted)).URL + "/v1"
	specs, err := Catalog(config.Providers)
	require.NoError(t, err)
	for i, want := range []string{"--no-log --model gpt-5.5 --schema\nprompt" + string(testSchema), scripted.Text} {
		reply, err := specs[i].Provider.Complete(t.Context(), Request{Prompt: "prompt", Schema: testSchema})
		require.NoError(t, err)
		assert.Equal(t, want, reply.Text)
	}
	assert.Equal(t, []string{"openai", "alibaba"}, []string{specs[0].Family(""), specs[1].Family("")})
}
