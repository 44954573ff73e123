package main

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/internal/bench"
	"github.com/syrinx/syrinx/internal/cli"
)

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("takes several seconds")
	}
}

func TestBenchStep(t *testing.T) {
	skipIfShort(t)
	got := decodeJSON[map[string]any](t, succeed(t, "bench", "step", "--frames", "4", "--runs", "1", "--device", "cpu", "--share", "--json"))
	number := func(field string) float64 {
		value, _ := got[field].(float64)
		return value
	}
	name, _ := got["device"].(string)
	// Two branches of four frames pass through 189 M weights, at two operations each.
	if work := number("seconds") * number("gflops"); work < 3 || work > 3.1 || name == "" || got["frames"] != 4.0 || got["precision"] != "f16" {
		t.Errorf("got %v", got)
	}
	if peak := number("peak_bytes"); peak < 2*189e6 || peak > 600e6 || number("share") != number("gflops")/number("peak_gflops") {
		t.Errorf("got %v", got)
	}
}

func TestBenchWritesTheTableThePageAndTheTrace(t *testing.T) {
	skipIfShort(t)
	t.Chdir(t.TempDir())
	r := succeed(t, "bench", "--device", "cpu", "--seconds", "1", "--frames", "4", "--retune", "--html", "page.html", "--trace", "trace.json")
	wantParts(t, r.stdout, "CPU: ", "Ceilings.", "Kernels. At 4 frames", "One guided step at 4 frames", "Profile.", "only GPUs have a tuner")
	wantParts(t, string(readFile(t, "page.html")), "<svg", "attention")
	var trace struct{ TraceEvents []struct{ Name string } }
	check(t, json.Unmarshal(readFile(t, "trace.json"), &trace))
	attentions := 0
	for _, event := range trace.TraceEvents {
		if event.Name == "attention" {
			attentions++
		}
	}
	if attentions != 22 {
		t.Errorf("the trace has %d attentions, and the model 22 blocks", attentions)
	}
}

func TestBenchCheckAloneTimesNothing(t *testing.T) {
	skipIfShort(t)
	page := succeed(t, "bench", "--html", "--check", "--device", "cpu").stdout
	if !strings.HasPrefix(page, "<!DOCTYPE html>") || !strings.Contains(page, "<h2>Check</h2>") || strings.Count(page, "<h2>") != 1 {
		t.Errorf("got %s", page)
	}
}

func TestAFailedCheckIsShownAndExitsWithOne(t *testing.T) {
	var report bench.Report
	check(t, json.Unmarshal([]byte(`{"device": "a\u001b[2J", "check": [
		{"variant": "good", "cases": 2},
		{"variant": "bad", "cases": 2, "failures": [{"case": "norm", "precision": "f16", "error": "two\nlines"}]}]}`), &report))
	var stdout, stderr strings.Builder
	c := cli.NewConsole("tts", nil, &stdout, &stderr)
	err := (&benchAllCommand{}).deliver(t.Context(), c, &report, nil)
	if err == nil || c.Fail(err) != 1 {
		t.Fatalf("got %v", err)
	}
	wantParts(t, stdout.String(), `a\x1b[2J`, "Failures.", `two\nlines`)
	wantParts(t, stderr.String(), "1 of 2 variants failed", "bad")
}

func TestBenchRefusesBeforeItMeasures(t *testing.T) {
	enterFolder(t)
	for _, c := range []struct {
		flags  string
		status int
		cause  string
	}{
		{"--seconds 0", 2, "seconds"},
		{"--frames -1", 2, "frames"},
		{"--frames 8193", 2, "8192"},
		{"--precision f8", 2, "precision"},
		{"--html --json", 2, "standard output"},
		{"--html out.wav", 2, ".html"},
		{"--html same --trace same", 2, "another output"},
		{"--trace missing/trace.json", 1, "--trace"},
		{"step --check", 2, "--check"},
	} {
		execute(t.Context(), "", strings.Fields("bench "+c.flags)...).wantFailure(t, c.status, c.cause)
	}
	wantFolderUntouched(t)
}

func TestInterruptedBenchLeavesNothing(t *testing.T) {
	enterFolder(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r := execute(ctx, "", "bench", "--check", "--device", "cpu", "--html", "page.html"); r.status != 1 || r.stdout != "" {
		t.Errorf("got %+v", r)
	}
	wantFolderUntouched(t)
}
