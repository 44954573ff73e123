package llama

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/cpu"
	"github.com/syrinx/syrinx/gpu"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/backendtest"
)

// tools/llama_reference.py says which options each checkpoint has.
var tinyModels = []string{"grouped", "scaled", "older", "windowed"}

type expected struct {
	Long, Greedy, Penalized, TopTokens, Reply []int32
	GreedyText                                string
	Chances, TopLogProbs                      []float64
	Loss                                      float64
}

type inputs struct {
	Text, Prompt string
	Chat         []Message
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %q", err, want)
	}
}

func readJSON[T any](t testing.TB, path string) (value T) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", path))
	must(t, err)
	must(t, json.Unmarshal(content, &value))
	return value
}

func onCPU(t testing.TB) graph.Measurable {
	backend := cpu.New(0)
	t.Cleanup(backend.Close)
	return backend
}

func onGPU(t testing.TB) graph.Measurable {
	backendtest.RequireGPU(t)
	backend, err := gpu.Open(0)
	must(t, err)
	t.Cleanup(backend.Close)
	return backend
}

var backends = map[string]func(testing.TB) graph.Measurable{"cpu": onCPU, "gpu": onGPU}

func load(t testing.TB, backend graph.Backend, name string, o Options) *Model {
	t.Helper()
	m, err := Load(t.Context(), backend, name, o)
	must(t, err)
	t.Cleanup(m.Close)
	return m
}

func tiny(t testing.TB, backend graph.Backend, name string) (*Model, inputs, expected) {
	t.Helper()
	m := load(t, backend, filepath.Join("testdata", name), Options{Precision: graph.F32})
	return m, readJSON[inputs](t, "texts.json"), readJSON[expected](t, name+"/expected.json")
}
