package proc

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCheckModelName(t *testing.T) {
	for _, name := range []string{"", "gpt-5.4", "opus[1m]", "qwen3:8b", "@cf/meta/llama", "/models/a_b.gguf", "arn:aws:bedrock:x/y"} {
		assert.NoError(t, CheckModelName(name))
	}
	for _, name := range []string{"-m", "--yolo", " -x", "a b", "a\n", "a&b", "%PATH%", `a"b`, strings.Repeat("a", 201)} {
		assert.Error(t, CheckModelName(name), name)
	}
}
