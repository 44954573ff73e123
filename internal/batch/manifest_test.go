package batch

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

const storedManifest = "testdata/manifest-v1.jsonl"

// If the key changes, every folder that users have is spoken again.
func TestAStoredManifestIsStillReadAndItsKeysStillHold(t *testing.T) {
	entries := must(loadEntries(storedManifest))
	if len(entries) != 2 || entries[0].Status != Done || entries[0].Duration == 0 || entries[0].Seed != 1 || entries[1].Status != Failed {
		t.Fatalf("got %+v", entries)
	}
	var again bytes.Buffer
	if err := encodeEntries(&again, entries...); err != nil || !bytes.Equal(again.Bytes(), must(os.ReadFile(storedManifest))) {
		t.Errorf("got %v and %s", err, &again)
	}
	if got := openBatch(t, t.TempDir(), entries[0].Text).Entries()[0].Key; got != entries[0].Key {
		t.Errorf("got the key %s, want %s", got, entries[0].Key)
	}
}

func TestOtherManifestsAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		`{"version":2,"id":7}`:              "upgrade Syrinx",
		`{"audio":"a.wav"}`:                 "did not write it",
		"notes":                             "did not write it",
		strings.Repeat("a", maxLineBytes+1): "over the limit",
	} {
		if _, err := readEntries(strings.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: got %v, want %q", content, err, want)
		}
	}
}

// A process may die after it has recorded new audio, and before that has replaced the old.
func TestARecordCountsOnlyWithItsOwnFile(t *testing.T) {
	folder := t.TempDir()
	f := must(lockFolder(folder))
	defer f.close()
	record := func(file, key, content string) Entry {
		return Entry{Version: 1, ID: "a", Status: Done, File: file, Key: key, SHA256: digestOf([]byte(content))}
	}
	if err := os.WriteFile(within(folder, "a.wav"), []byte("old"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := f.startLedger([]Entry{record("a.wav", "old", "old"), record("a.wav", "new", "new"), record("./a.wav", "path", "old")}); err != nil {
		t.Fatal(err)
	}
	must(f.ledger.WriteString(`{"version":1,"id":"b","sta`))
	if h := must(loadHistory(t.Context(), folder)); len(h.finished) != 1 || h.finished[0].Key != "old" {
		t.Errorf("got %+v", h.finished)
	}
}

func FuzzReadEntries(f *testing.F) {
	sample := must(os.ReadFile(storedManifest))
	f.Add(sample)
	f.Add(sample[:10])
	f.Add([]byte(`{"version":2}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, _ := readEntries(bytes.NewReader(data))
		var written bytes.Buffer
		if err := encodeEntries(&written, entries...); err != nil {
			t.Fatal(err)
		}
		if again, err := readEntries(&written); err != nil || len(again) != len(entries) {
			t.Fatalf("%d entries became %d: %v", len(entries), len(again), err)
		}
	})
}
