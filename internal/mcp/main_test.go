//go:build unix

package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/app"
	"example.com/prr/internal/testkit/gittest"
)

// longEnough bounds a wait that should take a moment.
const longEnough = time.Minute

// model is a scripted command provider. It logs each call, and finds one fault. In a step that has
// a file hold-STEP it waits for that to go; it fails if it is the provider that a file broken-NAME names.
const model = `cd "$1"
cat >"prompt-$PRR_STEP"
echo "$PRR_STEP/$PRR_ROLE" >>calls
[ -e "broken-$2" ] && { echo "scripted failure" >&2; exit 1; }
[ -e "hold-$PRR_STEP" ] && echo $$ >held.$$ && mv held.$$ held
while [ -e "hold-$PRR_STEP" ]; do sleep 0.05; done
case $PRR_REPLY in
findings) echo '{"findings": [{"title": "Scripted fault", "severity": "high"}]}' ;;
challenge) echo '{"responses": []}' ;;
judge) echo '{"summary": "Scripted summary."}' ;;
*) echo 'Scripted answer.' ;;
esac
`

type args = map[string]any

// world is a repository whose user has two scripted providers, alpha and beta.
type world struct {
	*gittest.Repo
	t       *testing.T
	control *gittest.Repo
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, control: gittest.Folder(t), Repo: gittest.New(t)}
	require.NoError(t, os.Mkdir(w.control.Path("bin"), 0o700))
	for _, name := range strings.Fields("git sh cat mv sleep touch") {
		program, err := exec.LookPath(name)
		require.NoError(t, err)
		w.control.Link("bin/"+name, program)
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); !strings.HasPrefix(name, "GIT_") && name != "TMPDIR" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("PATH", w.control.Path("bin"))
	t.Setenv("HOME", w.control.Dir)
	w.control.Write("model.sh", model)
	w.control.Write(".config/prr/config.yaml", "providers:\n"+w.provider("alpha")+w.provider("beta"))
	w.Write("PLAN.md", "Keep sessions in one node.\n")
	w.Commit("First")
	return w
}

func (w *world) provider(name string) string {
	return fmt.Sprintf("  %s: {type: command, command: [sh, %q, %q, %[1]s]}\n", name, w.control.Path("model.sh"), w.control.Dir)
}

func (w *world) project() *app.Project {
	project, err := app.Open(w.t.Context(), w.Dir)
	require.NoError(w.t, err)
	return project
}

func (w *world) trust() {
	_, err := w.project().Trust(w.t.Context())
	require.NoError(w.t, err)
}

func (w *world) calls() []string {
	log, _ := os.ReadFile(w.control.Path("calls")) // missing before the first
	return strings.Fields(string(log))
}

func (w *world) hold(step string) { w.control.Write("hold-"+step, "") }

func (w *world) release(step string) { require.NoError(w.t, os.Remove(w.control.Path("hold-"+step))) }

// held waits for a provider to be held, and returns a test of whether it has gone.
func (w *world) held() (gone func() bool) {
	require.Eventually(w.t, func() bool { return os.Rename(w.control.Path("held"), w.control.Path("pid")) == nil }, longEnough, 10*time.Millisecond)
	pid, err := strconv.Atoi(strings.TrimSpace(w.control.Read("pid")))
	require.NoError(w.t, err)
	return func() bool { return syscall.Kill(pid, 0) != nil }
}

// client is the SDK's client, connected to a server of its own.
type client struct {
	*sdk.ClientSession
	t *testing.T
	// signal ends the server's context, and served gives what Serve returned.
	signal context.CancelFunc
	served func() error

	mu       sync.Mutex
	progress []*sdk.ProgressNotificationParams
}

func (w *world) connect(allow app.Caller) *client {
	ctx, signal := context.WithCancel(context.Background())
	near, far := sdk.NewInMemoryTransports()
	project, ended := w.project(), make(chan error)
	go func() { ended <- Serve(ctx, project, far, Options{Version: "test", Allow: allow, Wait: longEnough}) }()
	c := &client{t: w.t, signal: signal, served: sync.OnceValue(func() error { return <-ended })}
	var err error
	c.ClientSession, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, n *sdk.ProgressNotificationClientRequest) {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.progress = append(c.progress, n.Params)
		},
	}).Connect(w.t.Context(), near, nil)
	require.NoError(w.t, err)
	w.t.Cleanup(func() {
		c.Close()
		require.NoError(w.t, c.served())
	})
	return c
}

func (c *client) try(ctx context.Context, tool string, arguments args) (*sdk.CallToolResult, error) {
	params := &sdk.CallToolParams{Name: tool, Arguments: arguments}
	params.SetProgressToken(tool)
	return c.CallTool(ctx, params)
}

func textOf(r *sdk.CallToolResult) string { return r.Content[0].(*sdk.TextContent).Text }

func decode[T any](c *client, tool string, arguments args) (T, *sdk.CallToolResult) {
	c.t.Helper()
	reply, err := c.try(c.t.Context(), tool, arguments)
	require.NoError(c.t, err)
	require.NotNil(c.t, reply.StructuredContent, textOf(reply))
	encoded, err := json.Marshal(reply.StructuredContent)
	require.NoError(c.t, err)
	var value T
	require.NoError(c.t, json.Unmarshal(encoded, &value))
	return value, reply
}

func (c *client) call(tool string, arguments args) runResult {
	c.t.Helper()
	result, reply := decode[runResult](c, tool, arguments)
	result.failure = reply.IsError
	require.Equal(c.t, result.text(), textOf(reply))
	return result
}

// refusal returns the message of a call that must fail with no result.
func (c *client) refusal(tool string, arguments args) string {
	c.t.Helper()
	reply, err := c.try(c.t.Context(), tool, arguments)
	require.NoError(c.t, err)
	require.True(c.t, reply.IsError && reply.StructuredContent == nil, "%v was not refused: %s", arguments, textOf(reply))
	return textOf(reply)
}

func (w *world) outside() string { return filepath.Join(w.control.Dir, "model.sh") }
