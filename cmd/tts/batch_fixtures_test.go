package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/internal/batch"
)

// batching returns a command that speaks a list into the folder out, by default in the tiny preset.
func batching(list string, more ...string) []string {
	args := []string{"batch", list, "-o", "out", "--device", "cpu", "--threads", "1", "--json"}
	if !strings.Contains(strings.Join(more, " "), "--ref ") {
		args = append(args, "--voice", tinyPreset)
	}
	return append(args, more...)
}

func enterBatch(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("SYRINX_HOME", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
}

func writeList(t *testing.T, name string, lines ...string) string {
	t.Helper()
	return writeFile(t, name, []byte(strings.Join(lines, "\n")+"\n"))
}

type batchCounts struct{ Spoken, Kept, Failed, Pending int }

func wantCounts(t *testing.T, want batchCounts, args ...string) result {
	t.Helper()
	r := execute(t.Context(), "", args...)
	var got batchCounts
	if err := json.Unmarshal([]byte(r.stdout), &got); err != nil || got != want || r.status != min(want.Failed, 1) {
		t.Fatalf("got %+v, want %+v: %+v", got, want, r)
	}
	return r
}

// batchManifest fails unless the lines are whole and their ids distinct.
func batchManifest(t *testing.T, items int) map[string]batch.Entry {
	t.Helper()
	entries := map[string]batch.Entry{}
	for line := range bytes.Lines(readFile(t, "out/manifest.jsonl")) {
		var e batch.Entry
		check(t, json.Unmarshal(line, &e))
		if _, repeated := entries[e.ID]; repeated {
			t.Fatalf("%s has two lines", e.ID)
		}
		entries[e.ID] = e
	}
	if len(entries) != items {
		t.Fatalf("the manifest has %d lines, want %d", len(entries), items)
	}
	return entries
}

func batchFiles(t *testing.T) map[string]os.FileInfo {
	t.Helper()
	paths, err := filepath.Glob("out/*.wav")
	check(t, err)
	files := map[string]os.FileInfo{}
	for _, path := range paths {
		files[path], err = os.Stat(path)
		check(t, err)
	}
	return files
}

func wantFilesKept(t *testing.T, before map[string]os.FileInfo) {
	t.Helper()
	after := batchFiles(t)
	for path, info := range before {
		if !os.SameFile(info, after[path]) || !info.ModTime().Equal(after[path].ModTime()) {
			t.Errorf("%s was lost or made again", path)
		}
	}
}

func wantSoloRun(t *testing.T, file string, args ...string) {
	t.Helper()
	solo := "solo" + filepath.Ext(file)
	succeed(t, append([]string{"--device", "cpu", "--threads", "1", "-o", solo}, args...)...)
	if !bytes.Equal(readFile(t, filepath.Join("out", file)), readFile(t, solo)) {
		t.Errorf("%s differs from its solo run", file)
	}
}
