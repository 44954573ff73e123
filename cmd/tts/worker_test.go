//go:build unix

package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
)

const listeningOn = "listening for workers on "

// wantAsAlone compares a folder, manifest and all, with what a batch without workers writes.
func wantAsAlone(t *testing.T, jobs []string, folders ...string) {
	t.Helper()
	alone := t.TempDir()
	succeed(t, slices.Concat(jobs, []string{"-o", alone})...)
	want, err := fs.Glob(os.DirFS(alone), "*")
	check(t, err)
	for _, folder := range folders {
		got, err := fs.Glob(os.DirFS(folder), "*")
		check(t, err)
		if !slices.Equal(got, want) {
			t.Fatalf("the folder holds %q, want %q", got, want)
		}
		for _, name := range want {
			if name[0] != '.' && !bytes.Equal(readFile(t, filepath.Join(folder, name)), readFile(t, filepath.Join(alone, name))) {
				t.Errorf("%s differs from that of a batch without workers", name)
			}
		}
	}
}

func TestWorkerIsKilledOrRefused(t *testing.T) {
	jobs, folder := sharedJobs(t, 4), t.TempDir()
	coordinator := startNode(t, slices.Concat(jobs, []string{"-o", folder, "--listen", "127.0.0.1:0", "--no-speak", "--worker-timeout", "3"})...)
	url := coordinator.await(listeningOn)

	startWorkerNode(t, url, "--token", "guess").wantExit(1, "tts: the queue at "+url+" wants a different token")
	startWorkerNode(t, url, "--model", tinyModel).wantExit(1, "tts: refused by the batch", "a different model")
	wantParts(t, coordinator.await("refused the worker"), "a different model")

	victim := startWorkerNode(t, url)
	victim.freezeMidItem(url)
	victim.kill()
	survivor := startWorkerNode(t, url)
	coordinator.wantExit(0, "4 spoken")
	survivor.signal(syscall.SIGTERM)
	survivor.wantExit(0)
	wantAsAlone(t, jobs, folder)
}

func TestWorkerOutlivesKilledCoordinator(t *testing.T) {
	jobs, folder := sharedJobs(t, 5), t.TempDir()
	listen := func(address string) *node {
		return startNode(t, slices.Concat(jobs, []string{"-o", folder, "--no-speak", "--listen", address})...)
	}
	first := listen("127.0.0.1:0")
	url := first.await(listeningOn)
	worker := startWorkerNode(t, url)
	first.await("1/5 ")
	worker.freezeMidItem(url)
	first.kill()
	finished := map[string]fs.FileInfo{}
	names, err := fs.Glob(os.DirFS(folder), "*.wav")
	check(t, err)
	for _, name := range names {
		finished[name], err = os.Stat(filepath.Join(folder, name))
		check(t, err)
	}
	worker.signal(syscall.SIGCONT)
	worker.await("has gone")

	listen(strings.TrimPrefix(url, "nats://")).wantExit(0, "0 failed, 0 pending")
	for name, before := range finished {
		if after, err := os.Stat(filepath.Join(folder, name)); err != nil || !os.SameFile(before, after) {
			t.Errorf("%s was finished, and has been lost or made again: %v", name, err)
		}
	}
	wantAsAlone(t, jobs, folder)
}

func TestWorkerOnExistingServer(t *testing.T) {
	s, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, Authorization: queueToken, AuthTimeout: nodePatience.Seconds(),
		JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true,
	})
	check(t, err)
	s.Start()
	defer s.WaitForShutdown()
	defer s.Shutdown()
	url, jobs, folders := s.ClientURL(), sharedJobs(t, 3), []string{t.TempDir(), t.TempDir()}
	// With so long a wait, only handing back can free an item.
	shared := slices.Concat(jobs, []string{"--queue", url, "--worker-timeout", "3600"})

	killed := startNode(t, slices.Concat(shared, []string{"-o", folders[0], "--no-speak"})...)
	killed.awaitTickets(url, 3)
	killed.kill() // what it leaves on the server is for its next run to remove

	leaver := startWorkerNode(t, url)
	leaver.await("connected to the queue")
	first := startNode(t, slices.Concat(shared, []string{"-o", folders[0], "--no-speak"})...)
	leaver.freezeMidItem(url)
	leaver.signal(syscall.SIGTERM)
	leaver.signal(syscall.SIGCONT)
	leaver.wantExit(0)

	second := startNode(t, slices.Concat(shared, []string{"-o", folders[1]})...)
	startWorkerNode(t, strings.Replace(url, "//", "//"+queueToken+"@", 1))
	first.wantExit(0)
	second.wantExit(0)
	if left := streamNames(t, openJetStream(t, url)); len(left) > 0 {
		t.Errorf("the server still has %q", left)
	}
	wantAsAlone(t, jobs, folders...)
}

func TestWorkerSharesNoDisk(t *testing.T) {
	inputs := filepath.Join(t.TempDir(), "inputs")
	check(t, os.Mkdir(inputs, 0o777))
	input := func(name string, content []byte) string { return writeFile(t, filepath.Join(inputs, name), content) }
	input("clip.wav", readFile(t, digitsClip))
	input("clip.txt", []byte(digitsTranscript))
	input("preset.onnx", readFile(t, tinyPreset))
	input("preset.onnx.json", readFile(t, tinyPreset+".json"))
	t.Setenv("SYRINX_HOME", inputs)
	succeed(t, "voices", "add", "saved", filepath.Join(digitsModel, "voices", "ljspeech.wav"), "--device", "cpu")
	jobs := []string{
		"batch", input("jobs.csv", []byte("text,voice,ref\nOne.,,clip.wav\nDeux.,preset.onnx,\nThree.,saved,\n")),
		"--lexicon", input("lexicon.txt", []byte("deux = two\n")), "--model", digitsModel, "--device", "cpu", "--steps", "1", "--seed", "1",
	}

	// The output is relative to a working folder that the worker is never told of.
	coordinator := startNodeWith(t, []string{"SYRINX_HOME=" + inputs}, slices.Concat(jobs, []string{"-o", "out", "--listen", "127.0.0.1:0", "--no-speak"})...)
	url := coordinator.await(listeningOn)
	coordinator.awaitTickets(url, 3)
	check(t, os.Rename(inputs, inputs+".hidden"))
	worker := startWorkerNode(t, url)
	coordinator.wantExit(0, "3 spoken")
	worker.signal(syscall.SIGTERM)
	worker.wantExit(0)
	if left, err := os.ReadDir(worker.process.Dir); err != nil || len(left) > 0 {
		t.Errorf("the worker has left %v: %v", left, err)
	}
	check(t, os.Rename(inputs+".hidden", inputs))
	wantAsAlone(t, jobs, filepath.Join(coordinator.process.Dir, "out"))
}

func TestWorkerNeedsATokenBeyondLoopback(t *testing.T) {
	noToken := []string{"SYRINX_QUEUE_TOKEN="}
	listen := func(address string) *node {
		list := writeFile(t, filepath.Join(t.TempDir(), "lines.txt"), []byte("One."))
		return startNodeWith(t, noToken, "batch", list, "--voice", tinyPreset, "--device", "cpu", "-o", "out", "--no-speak", "--listen", address)
	}
	join := func(url string, more ...string) *node {
		return startNodeWith(t, noToken, append([]string{"worker", "--queue", url, "--device", "cpu"}, more...)...)
	}
	listen("0.0.0.0:0").wantExit(2, "needs a token")

	coordinator := listen("127.0.0.1:0")
	url := coordinator.await(listeningOn)
	elsewhere := strings.Replace(url, "127.0.0.1", "0.0.0.0", 1) // the same server, by an address that is not loopback
	join(elsewhere).wantExit(2, "needs a token")
	join(elsewhere, "--token", queueToken).wantExit(1, "lets anyone in")
	join(url)
	coordinator.wantExit(0, "1 spoken")
}
