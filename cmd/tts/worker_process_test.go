//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	nodeVariable = "SYRINX_TEST_NODE"
	nodePatience = 5 * time.Minute // reached only by a test that has failed
	queueToken   = "open-sesame"
)

// The test binary stands in for tts, which saves building that.
func init() {
	if os.Getenv(nodeVariable) != "" {
		main()
	}
}

// A node is tts in a process of its own, in an empty folder.
type node struct {
	t       *testing.T
	process *exec.Cmd
	log     string
	ended   chan struct{}
}

func startNode(t *testing.T, args ...string) *node {
	t.Helper()
	return startNodeWith(t, nil, args...)
}

func startNodeWith(t *testing.T, environment []string, args ...string) *node {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	home := t.TempDir()
	n := &node{t, exec.Command(self, args...), filepath.Join(t.TempDir(), "log"), make(chan struct{})}
	log, err := os.Create(n.log)
	check(t, err)
	n.process.Dir, n.process.Stdout, n.process.Stderr = home, log, log
	n.process.Env = append(os.Environ(), nodeVariable+"=1", "SYRINX_QUEUE_TOKEN="+queueToken,
		"SYRINX_HOME="+home, "TMPDIR="+home, "HF_HOME="+home, "HF_HUB_OFFLINE=1")
	n.process.Env = append(n.process.Env, environment...)
	check(t, n.process.Start())
	check(t, log.Close())
	go func() {
		_ = n.process.Wait()
		close(n.ended)
	}()
	t.Cleanup(func() {
		n.kill()
		if strings.Contains(n.output(), queueToken) {
			t.Error("the token was shown")
		}
		t.Logf("tts %s said:\n%s", args[0], n.output())
	})
	return n
}

func (n *node) output() string { return string(readFile(n.t, n.log)) }

func (n *node) signal(s syscall.Signal) { check(n.t, n.process.Process.Signal(s)) }

func (n *node) kill() {
	_ = n.process.Process.Kill() // it may have ended
	<-n.ended
}

func (n *node) hasEnded() bool {
	select {
	case <-n.ended:
		return true
	default:
		return false
	}
}

func (n *node) until(what string, holds func() bool) {
	n.t.Helper()
	for deadline := time.Now().Add(nodePatience); ; time.Sleep(5 * time.Millisecond) {
		if ended := n.hasEnded(); holds() {
			return
		} else if ended || time.Now().After(deadline) {
			n.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// await returns the rest of the first line that holds a part.
func (n *node) await(part string) (rest string) {
	n.t.Helper()
	n.until(part, func() (whole bool) {
		_, rest, _ = strings.Cut(n.output(), part)
		rest, _, whole = strings.Cut(rest, "\n")
		return whole
	})
	return rest
}

func (n *node) wantExit(status int, parts ...string) {
	n.t.Helper()
	n.until("the exit", n.hasEnded)
	if got := n.process.ProcessState.ExitCode(); got != status {
		n.t.Fatalf("the exit status is %d, want %d", got, status)
	}
	wantParts(n.t, n.output(), parts...)
}

// freezeMidItem stops the queue's only worker at a moment when it holds an item that it has not reported.
func (n *node) freezeMidItem(url string) {
	n.t.Helper()
	js := openJetStream(n.t, url)
	n.until("an item in hand", func() bool {
		n.signal(syscall.SIGSTOP)
		for _, name := range streamNames(n.t, js) {
			tickets, err := js.Consumer(n.t.Context(), name, "tickets")
			if err != nil || tickets.CachedInfo().NumAckPending == 0 {
				continue
			}
			reports, err := js.Consumer(n.t.Context(), name, "reports")
			if err == nil && reports.CachedInfo().NumPending+reports.CachedInfo().Delivered.Consumer <= tickets.CachedInfo().AckFloor.Consumer {
				return true
			}
		}
		n.signal(syscall.SIGCONT)
		return false
	})
}

// awaitTickets waits until the server's only batch has queued so many items, and so their files too.
func (n *node) awaitTickets(url string, count uint64) {
	n.t.Helper()
	js := openJetStream(n.t, url)
	n.until("the tickets", func() bool {
		return slices.ContainsFunc(streamNames(n.t, js), func(name string) bool {
			tickets, err := js.Consumer(n.t.Context(), name, "tickets")
			return err == nil && tickets.CachedInfo().NumPending == count
		})
	})
}

func openJetStream(t *testing.T, url string) jetstream.JetStream {
	conn, err := nats.Connect(url, nats.Token(queueToken), nats.Timeout(nodePatience), nats.NoReconnect())
	check(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(nodePatience))
	check(t, err)
	return js
}

func streamNames(t *testing.T, js jetstream.JetStream) (names []string) {
	list := js.StreamNames(t.Context())
	for name := range list.Name() {
		names = append(names, name)
	}
	check(t, list.Err())
	return names
}

func startWorkerNode(t *testing.T, url string, more ...string) *node {
	return startNode(t, append([]string{"worker", "--queue", url, "--model", digitsModel, "--device", "cpu", "--threads", "1"}, more...)...)
}

// sharedJobs writes a list of clones and of a preset, and returns the arguments that speak it.
func sharedJobs(t *testing.T, items int) []string {
	var lines []byte
	for i, digit := range strings.Fields("One Two Three Four Five Six Seven Eight Nine")[:items] {
		voice := fmt.Sprintf(`"ref": %q`, digitsClip)
		if i == 1 {
			voice = fmt.Sprintf(`"voice": %q`, tinyPreset)
		}
		lines = fmt.Appendf(lines, `{"id": "n° %d", "text": "%s.", "seed": %d, %s}`+"\n", i, digit, i, voice)
	}
	list := writeFile(t, filepath.Join(t.TempDir(), "jobs.jsonl"), lines)
	return []string{"batch", list, "--model", digitsModel, "--device", "cpu", "--steps", "2"}
}
