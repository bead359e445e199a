//go:build conformance

package conformance

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/output/report"
	"example.com/prr/schema"
)

const (
	browserPatience = time.Minute
	visibleFindings = `[...document.querySelectorAll("article")].filter(a => a.checkVisibility()).map(a => a.id.slice(8)).sort().join()`
)

// browser drives one Chromium tab through the DevTools protocol, over a pair of pipes.
type browser struct {
	t       *testing.T
	send    io.Writer
	receive *bufio.Reader
	session string
	lastID  int
	// heard counts the events so far, by name.
	heard map[string]int
}

type devtoolsMessage struct {
	ID     int
	Method string
	Error  json.RawMessage
	Result struct {
		TargetID, SessionID string
		ExceptionDetails    json.RawMessage
		Result              struct{ Value any }
	}
}

func startBrowser(t *testing.T) *browser {
	program, err := exec.LookPath("chromium")
	require.NoError(t, err, "these tests need chromium on PATH")
	home := t.TempDir()
	cmd := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+home, "--disable-gpu", "--disable-quic",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	commands, send, err := os.Pipe()
	require.NoError(t, err)
	receive, replies, err := os.Pipe()
	require.NoError(t, err)
	cmd.Env, cmd.ExtraFiles = []string{"HOME=" + home, "PATH=/usr/bin:/bin"}, []*os.File{commands, replies}
	// Waiting for its output to close waits for its children too, which write to the profile.
	cmd.Stderr, cmd.WaitDelay = io.Discard, browserPatience
	require.NoError(t, cmd.Start())
	commands.Close()
	replies.Close()
	t.Cleanup(func() {
		send.Close() // Chromium leaves when this pipe closes.
		defer time.AfterFunc(browserPatience, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
		receive.Close()
	})
	require.NoError(t, receive.SetReadDeadline(time.Now().Add(browserPatience)))

	b := &browser{t: t, send: send, receive: bufio.NewReader(receive), heard: map[string]int{}}
	tab := b.call("Target.createTarget", `{"url":"about:blank"}`).Result.TargetID
	b.session = b.call("Target.attachToTarget", `{"targetId":%q,"flatten":true}`, tab).Result.SessionID
	b.call("Page.enable", "{}")
	b.call("Log.enable", "{}")
	return b
}

func (b *browser) next() devtoolsMessage {
	data, err := b.receive.ReadBytes(0)
	require.NoError(b.t, err)
	var m devtoolsMessage
	require.NoError(b.t, json.Unmarshal(data[:len(data)-1], &m))
	require.Empty(b.t, string(m.Error)+string(m.Result.ExceptionDetails))
	b.heard[m.Method]++
	return m
}

func (b *browser) call(method, params string, args ...any) devtoolsMessage {
	b.lastID++
	_, err := fmt.Fprintf(b.send, `{"id":%d,"sessionId":%q,"method":%q,"params":%s}`+"\x00", b.lastID, b.session, method, fmt.Sprintf(params, args...))
	require.NoError(b.t, err)
	for {
		if m := b.next(); m.ID == b.lastID {
			return m
		}
	}
}

func (b *browser) eval(script string) any {
	return b.call("Runtime.evaluate", `{"expression":%q,"returnByValue":true}`, script).Result.Result.Value
}

func (b *browser) press(key string, code int, text string) {
	for _, kind := range []string{"keyDown", "keyUp"} {
		b.call("Input.dispatchKeyEvent", `{"type":%q,"key":%q,"windowsVirtualKeyCode":%d,"text":%q}`, kind, key, code, text)
	}
}

// open serves a result's page, and loads it. At the end of the test it must have asked for nothing else.
func (b *browser) open(r *schema.Result) {
	var page bytes.Buffer
	require.NoError(b.t, report.HTML(&page, r, report.Options{}))
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write(page.Bytes())
	}))
	b.t.Cleanup(func() {
		server.Close()
		assert.EqualValues(b.t, 1, requests.Load())
	})
	b.call("Page.navigate", `{"url":%q}`, server.URL)
	b.call("Runtime.evaluate", `{"awaitPromise":true,"expression":%q}`,
		`new Promise(done => document.readyState == "complete" ? done() : addEventListener("load", done))`)
}

func scriptedResult(t *testing.T) *schema.Result {
	data, err := os.ReadFile("../internal/output/report/testdata/scripted.json")
	require.NoError(t, err)
	var r schema.Result
	require.NoError(t, json.Unmarshal(data, &r))
	return &r
}

func TestBrowserFiltersFindings(t *testing.T) {
	b := startBrowser(t)
	b.open(scriptedResult(t))
	require.Equal(t, "1,2,3,4", b.eval(visibleFindings))

	b.press("Tab", 9, "")
	b.press(" ", 32, " ")
	assert.Equal(t, "2,3,4", b.eval(visibleFindings), "the first switch is for critical findings")
	b.eval(`document.querySelector("input[value=contested]").click()`)
	assert.Equal(t, "2,4", b.eval(visibleFindings))
	assert.Contains(t, b.eval("document.body.innerText"), "Showing 2 of 4")
	assert.NotContains(t, b.eval("document.body.innerText"), "SECURITY", "an emptied category is hidden")

	b.eval(`document.querySelector(".grid a").focus()`)
	b.press("Enter", 13, "\r")
	assert.Equal(t, "1,2,3,4", b.eval(visibleFindings), "a link to a hidden finding shows it")
	assert.Equal(t, "finding-1", b.eval("document.activeElement.id"))
	assert.Zero(t, b.heard["Log.entryAdded"], "the page's policy refused something")
}

func TestBrowserShowsHostileTextAsText(t *testing.T) {
	const hostile = `"></title></code><script>window.ran=1</script><img src=/pixel onerror=window.ran=1> ![x](/pixel) [y](javascript:window.ran=1)`
	r := scriptedResult(t)
	f := &r.Findings[0]
	for _, text := range []*string{
		&r.Subject.Title, &r.Summary, &r.Warnings[0], &r.Seats[0].Title, &r.Turns[0].Text, &r.Drafts[2].Text, &r.Calls[0].Error, &r.Gate[0].Message,
		&f.Title, &f.Detail, &f.Fix, &f.File, &f.Category, &f.Code[0].Text, &f.Thread[0].Reason, &r.Dropped[0].Reason, &r.Coverage.Skipped[0].Path,
	} {
		*text = hostile
	}
	b := startBrowser(t)
	b.open(r)
	assert.Nil(t, b.eval("window.ran"))
	assert.EqualValues(t, 1, b.eval(`document.querySelectorAll("script, img, [onerror], a:not([href^='#'])").length`), "only the page's own script")
	assert.Equal(t, "sample: "+hostile, b.eval("document.title"))
	assert.Equal(t, hostile, b.eval(`document.querySelector("#finding-1 .prose p").textContent`))
	assert.Zero(t, b.heard["Log.entryAdded"], "escaping, not the policy, must be what stops it")

	b.eval(`document.body.append(Object.assign(document.createElement("script"), {text: "window.ran=1"}))`)
	assert.Nil(t, b.eval("window.ran"), "the policy is the second defence")
}

func TestBrowserFitsAPhoneInBothThemes(t *testing.T) {
	r := scriptedResult(t)
	long := strings.Repeat("long", 80)
	r.Subject.Title, r.Findings[0].Title, r.Findings[0].File, r.Seats[0].Model, r.Calls[0].Model = long, long, long, long, long
	b := startBrowser(t)
	b.call("Emulation.setDeviceMetricsOverride", `{"width":320,"height":640,"deviceScaleFactor":1,"mobile":true}`)
	b.open(r)
	b.eval(`document.querySelectorAll("details").forEach(d => d.open = true)`)
	assert.EqualValues(t, 320, b.eval("document.documentElement.scrollWidth"))
	for theme, paper := range map[string]string{"light": "rgb(250, 250, 248)", "dark": "rgb(21, 23, 26)"} {
		b.call("Emulation.setEmulatedMedia", `{"features":[{"name":"prefers-color-scheme","value":%q}]}`, theme)
		assert.Equal(t, paper, b.eval("getComputedStyle(document.body).backgroundColor"))
	}
}
