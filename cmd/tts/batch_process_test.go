//go:build unix

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/syrinx/syrinx/internal/batch"
)

// A lineWriter takes each message of a console.
type lineWriter func(line string)

func (w lineWriter) Write(p []byte) (int, error) {
	w(string(p))
	return len(p), nil
}

type batchChild struct {
	Args []string
	// StallAt is the start of a message at which it waits to be killed.
	StallAt  string
	FullDisk bool
}

// TestBatchChild is the process that the tests below start.
func TestBatchChild(t *testing.T) {
	var child batchChild
	if json.Unmarshal([]byte(os.Getenv("SYRINX_BATCH_CHILD")), &child) != nil {
		t.Skip("it is run by other tests")
	}
	if child.FullDisk {
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100 << 10, Max: 100 << 10}))
	}
	os.Exit(run(context.Background(), child.Args, nil, io.Discard, lineWriter(func(line string) {
		if fmt.Fprint(os.Stderr, line); child.StallAt != "" && strings.HasPrefix(line, child.StallAt) {
			_, _ = io.Copy(io.Discard, os.Stdin)
		}
	})))
}

func (c batchChild) command(t *testing.T) *exec.Cmd {
	self, err := os.Executable()
	check(t, err)
	settings, err := json.Marshal(c)
	check(t, err)
	command := exec.CommandContext(t.Context(), self, "-test.run=^TestBatchChild$")
	command.Env = append(os.Environ(), "SYRINX_BATCH_CHILD="+string(settings))
	return command
}

// killAt sends SIGKILL once a message has come and meanwhile has returned.
func (c batchChild) killAt(t *testing.T, message string, meanwhile func()) {
	t.Helper()
	command := c.command(t)
	_, err := command.StdinPipe()
	check(t, err)
	stderr, err := command.StderrPipe()
	check(t, err)
	check(t, command.Start())
	var said strings.Builder
	for lines := bufio.NewScanner(stderr); !strings.HasPrefix(lines.Text(), message); said.WriteString(lines.Text() + "\n") {
		if !lines.Scan() {
			t.Fatalf("it ended early: %s", said.String())
		}
	}
	meanwhile()
	_ = command.Process.Kill()
	_ = command.Wait()
}

func numberedList(t *testing.T, items int) string {
	lines := make([]string, items)
	for i := range lines {
		lines[i] = fmt.Sprintf("Line %d.", i)
	}
	return writeList(t, "a.txt", lines...)
}

// wantResumed runs a batch to its end, from whatever a killed run has left.
func wantResumed(t *testing.T, items int, args []string) {
	t.Helper()
	files, before := batchFiles(t), batchManifest(t, items)
	for _, e := range before {
		if e.Status == batch.Done && files["out/"+e.File] == nil {
			t.Errorf("%s is done, and has no file", e.ID)
		}
	}
	wantCounts(t, batchCounts{Spoken: items - len(files), Kept: len(files)}, args...)
	wantFilesKept(t, files)
	for id, e := range batchManifest(t, items) {
		if e.Status != batch.Done || e.Seed != before[id].Seed || e.Duration != batchSeconds(t, e.File) {
			t.Errorf("got %+v, which was %+v", e, before[id])
		}
	}
	if names, err := os.ReadDir("out"); err != nil || len(names) != items+2 {
		t.Errorf("the folder holds %v", names)
	}
}

func TestBatchSurvivesSIGKILLAndKeepsOutASecondRun(t *testing.T) {
	enterBatch(t)
	args := batching(numberedList(t, 8))
	batchChild{Args: args, StallAt: "3/8"}.killAt(t, "3/8", func() {
		execute(t.Context(), "", args...).wantFailure(t, 1, "another tts batch")
	})
	if files := batchFiles(t); len(files) != 3 {
		t.Fatalf("%d files are finished, want 3", len(files))
	}
	wantResumed(t, 8, args)
}

func TestBatchSurvivesAFullDisk(t *testing.T) {
	enterBatch(t)
	// The other voice puts the large item after the small ones.
	list := writeList(t, "a.csv", "text,voice", "One.", "Two.", "Three. [pause 20s] Four.,"+tinySpeakers)
	said, err := batchChild{Args: batching(list), FullDisk: true}.command(t).CombinedOutput()
	if err == nil || batchFiles(t)["out/0003.wav"] != nil || batchManifest(t, 3)["0003"].Status != batch.Pending {
		t.Fatalf("got %v: %s", err, said)
	}
	wantParts(t, string(said), "tts: cannot write out/0003.wav", "keeps what is finished")
	wantResumed(t, 3, batching(list))
}

func TestBatchStopsCleanlyWhenInterrupted(t *testing.T) {
	enterBatch(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	args := batching(numberedList(t, 6))
	status := run(ctx, args, nil, io.Discard, lineWriter(func(line string) {
		if strings.HasPrefix(line, "2/6") {
			interrupt()
		}
	}))
	if manifest := string(readFile(t, "out/manifest.jsonl")); status != 1 || strings.Count(manifest, `"pending"`) != 4 {
		t.Fatalf("got the status %d and %s", status, manifest)
	}
	wantResumed(t, 6, args)
}

func needLongBatch(t *testing.T) {
	if os.Getenv("SYRINX_LONG_BATCH") != "1" {
		t.Skip("set SYRINX_LONG_BATCH=1 to speak 1,000 items")
	}
	enterBatch(t)
}

func TestLongBatchSurvivesKillsAtRandomMoments(t *testing.T) {
	needLongBatch(t)
	args := batching(numberedList(t, 1000))
	for kills := 0; kills < 25 && len(batchFiles(t)) < 800; kills++ {
		files := batchFiles(t)
		batchChild{Args: args}.killAt(t, fmt.Sprintf("%d/", len(files)+1), func() { time.Sleep(rand.N(50 * time.Millisecond)) })
		wantFilesKept(t, files)
		batchManifest(t, 1000)
		t.Logf("kill %d left %d files", kills+1, len(batchFiles(t)))
	}
	wantResumed(t, 1000, args)
}

func TestLongBatchHasFlatMemory(t *testing.T) {
	needLongBatch(t)
	lines := []string{"text,ref,ref_text"}
	for i := range 1000 {
		// Every tenth is cloned, and no two of those share a voice.
		if lines = append(lines, fmt.Sprintf("This is line %d of a long list.", i)); i%10 == 9 {
			lines[i+1] = fmt.Sprintf("One.,%s,%s", digitsClip, strings.Replace(digitsTranscript, " ", strings.Repeat(" ", 1+i/10), 1))
		}
	}
	var live []uint64 // after every tenth item
	count := 0
	args := batching(writeList(t, "a.csv", lines...), "--model", digitsModel, "--steps", "1", "--cfg", "0")
	status := run(t.Context(), args, nil, io.Discard, lineWriter(func(line string) {
		if strings.Contains(line, "/1000 ") {
			if count++; count%10 == 0 {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				live = append(live, stats.HeapAlloc>>10)
			}
		}
	}))
	if status != 0 || len(live) != 100 {
		t.Fatalf("got the status %d after %d items", status, count)
	}
	t.Logf("live heap in KiB: %v", live)
	const slack = 8 << 10
	if early, late := slices.Max(live[:20]), slices.Max(live[70:88]); late > early+slack {
		t.Errorf("presets went from %d KiB to %d KiB", early, late)
	}
	if early, late := slices.Max(live[90:96]), slices.Max(live[96:]); late > early+slack {
		t.Errorf("clones went from %d KiB to %d KiB", early, late)
	}
}
