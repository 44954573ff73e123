package server

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// A browser is one tab of headless Chromium, driven by the DevTools protocol over two pipes.
type browser struct {
	t         *testing.T
	commands  *os.File
	replies   *bufio.Reader
	lastID    int
	session   string
	downloads string
}

// openBrowser gives it a microphone that plays a WAV file once, and no way to reach any host but this one.
func openBrowser(t *testing.T, microphone string) *browser {
	program := os.Getenv("SYRINX_BROWSER")
	if program == "" {
		t.Skip("set SYRINX_BROWSER to the path of Chromium")
	}
	microphone, err := filepath.Abs(microphone)
	check(t, err)
	// Its helpers may still be writing here as it exits, which would fail a t.TempDir.
	profile, err := os.MkdirTemp("", "syrinx-browser-")
	check(t, err)
	chromium := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile,
		"--no-first-run", "--disable-gpu", "--disable-dev-shm-usage", "--mute-audio", "--hide-scrollbars",
		"--disable-background-networking", "--disable-component-update", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream", "--use-file-for-fake-audio-capture="+microphone+"%noloop")
	if os.Geteuid() == 0 {
		chromium.Args = append(chromium.Args, "--no-sandbox") // it will not run as root otherwise
	}
	theirIn, commands, err := os.Pipe()
	check(t, err)
	replies, theirOut, err := os.Pipe()
	check(t, err)
	chromium.ExtraFiles = []*os.File{theirIn, theirOut}
	check(t, chromium.Start())
	_, _ = theirIn.Close(), theirOut.Close()
	t.Cleanup(func() {
		_, _ = commands.Close(), replies.Close() // which tells it to exit
		_ = chromium.Wait()
		_ = os.RemoveAll(profile)
	})

	b := &browser{t: t, commands: commands, replies: bufio.NewReader(replies), downloads: t.TempDir()}
	b.send("Browser.setDownloadBehavior", object{"behavior": "allow", "downloadPath": b.downloads})
	tab := b.send("Target.createTarget", object{"url": "about:blank"}).TargetID
	b.session = b.send("Target.attachToTarget", object{"targetId": tab, "flatten": true}).SessionID
	for _, domain := range []string{"Page", "Runtime", "Log"} {
		b.send(domain+".enable", object{})
	}
	return b
}

// A reply has the fields of every result that the tests read.
type reply struct {
	TargetID, SessionID string
	Data                []byte
	Result              struct {
		Value    any
		ObjectID string
	}
	ExceptionDetails json.RawMessage
	Nodes            []struct {
		Ignored    bool
		Role, Name struct{ Value string }
	}
}

func (b *browser) post(method string, params object) (id int) {
	b.lastID++
	message := object{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		message["sessionId"] = b.session
	}
	data, err := json.Marshal(message)
	check(b.t, err)
	_, err = b.commands.Write(append(data, 0))
	check(b.t, err)
	return b.lastID
}

// send waits for its reply. Meanwhile it agrees to any question, and fails the test on a script's error or a breach of the policy.
func (b *browser) send(method string, params object) (r reply) {
	b.t.Helper()
	for id := b.post(method, params); ; {
		data, err := b.replies.ReadBytes(0)
		check(b.t, err)
		var message struct {
			ID            int
			Method        string
			Result, Error json.RawMessage
			Params        struct {
				Entry struct{ Source, Level string }
			}
		}
		check(b.t, json.Unmarshal(data[:len(data)-1], &message))
		switch entry := message.Params.Entry; {
		case message.Method == "Page.javascriptDialogOpening":
			b.post("Page.handleJavaScriptDialog", object{"accept": true})
		case message.Method == "Runtime.exceptionThrown" || entry.Level == "error" && entry.Source != "network":
			b.t.Errorf("the page reports %s", data)
		case message.ID == id && message.Error != nil:
			b.t.Fatalf("%s: %s", method, message.Error)
		case message.ID == id:
			check(b.t, json.Unmarshal(message.Result, &r))
			return r
		}
	}
}

// eval returns the value of an expression, in which $ finds an element by its id.
func (b *browser) eval(expression string) any {
	b.t.Helper()
	r := b.send("Runtime.evaluate", object{
		"expression": fmt.Sprintf("(($) => (%s))((id) => document.getElementById(id))", expression), "returnByValue": true, "awaitPromise": true,
	})
	if r.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", expression, r.ExceptionDetails)
	}
	return r.Result.Value
}

func (b *browser) want(condition string) {
	b.t.Helper()
	if b.eval(condition) != true {
		b.t.Errorf("%s is false, and the page says %q", condition, b.eval("document.body.innerText"))
	}
}

func (b *browser) waitFor(condition string) {
	b.t.Helper()
	eventually(b.t, condition, func() bool { return b.eval(condition) == true })
}

// click uses the mouse, so it misses an element that is hidden or covered.
func (b *browser) click(id string) {
	b.t.Helper()
	middle := b.eval(fmt.Sprintf(`((e) => (e.scrollIntoView({block: "center"}), ((r) => [r.x + r.width / 2, r.y + r.height / 2])(e.getBoundingClientRect())))($(%q))`, id)).([]any)
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.send("Input.dispatchMouseEvent", object{"type": kind, "x": middle[0], "y": middle[1], "button": "left", "clickCount": 1})
	}
}

func (b *browser) fill(id, text string) {
	b.t.Helper()
	b.eval(fmt.Sprintf("($(%q).focus(), $(%[1]q).select())", id))
	b.send("Input.insertText", object{"text": text})
}

const control = 2 // as a modifier

func (b *browser) press(key string, modifiers int) {
	event := object{"key": key, "modifiers": modifiers, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13, "ArrowRight": 39}[key]}
	if key == "Enter" && modifiers == 0 {
		event["text"] = "\r"
	}
	for _, event["type"] = range []string{"keyDown", "keyUp"} {
		b.send("Input.dispatchKeyEvent", event)
	}
}
