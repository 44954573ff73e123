package mlp

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/syrinx/syrinx/cpu"
	"github.com/syrinx/syrinx/gpu"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/backendtest"
	"github.com/syrinx/syrinx/internal/mlpnet"
)

var reference = cmp.Or(os.Getenv("SYRINX_MLP"), "testdata")

// A recording is what tools/mlp_reference.mjs had SEPIA's script compute.
type recording struct {
	Name    string
	Context []int32
	Logits  []float32
	Cases   []struct{ Prompt, N, Temperature, Seed, Text string }
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func recorded(t *testing.T) (all struct {
	Folding string
	Models  []recording
}) {
	content, err := os.ReadFile(filepath.Join(reference, "expected.json"))
	must(t, err)
	must(t, json.Unmarshal(content, &all))
	return all
}

func newCPU(t *testing.T) graph.Backend {
	backend := cpu.New(1)
	t.Cleanup(backend.Close)
	return backend
}

func load(t *testing.T, backend graph.Backend, name string) *Model {
	m, err := Load(t.Context(), backend, filepath.Join(reference, name+".safetensors"))
	must(t, err)
	t.Cleanup(m.Close)
	return m
}

func TestTextMatchesNodeOnCPU(t *testing.T) { compare(t, newCPU(t)) }

func TestTextMatchesNodeOnGPU(t *testing.T) {
	backendtest.RequireGPU(t)
	backend, err := gpu.Open(0)
	must(t, err)
	t.Cleanup(backend.Close)
	compare(t, backend)
}

func compare(t *testing.T, backend graph.Backend) {
	for _, r := range recorded(t).Models {
		m := load(t, backend, r.Name)
		compareLogits(t, m, r)
		draws := 0
		for _, c := range r.Cases {
			number := func(text string) float64 {
				value, err := ParseNumber(text)
				must(t, err)
				return value
			}
			got, err := m.Generate(t.Context(), c.Prompt, Options{number(c.N), number(c.Temperature), number(c.Seed)})
			must(t, err)
			if draws += len(got) - len(cut(c.Prompt)); got != c.Text {
				t.Errorf("%s: got %q, want %+q", r.Name, got, c)
			}
		}
		t.Logf("%s: %d texts, %d draws, %d close calls", r.Name, len(r.Cases), draws, m.closeCalls)
		if draws == 0 || m.closeCalls > draws/10 {
			t.Errorf("%s: the host settled %d of %d draws", r.Name, m.closeCalls, draws)
		}
	}
}

func compareLogits(t *testing.T, m *Model, r recording) {
	if !slices.Equal(m.checkpoint.exactLogits(r.Context), r.Logits) {
		t.Errorf("%s: the host's logits are not Node's, bit for bit", r.Name)
	}
	logits, err := m.predict(t.Context(), r.Context)
	must(t, err)
	worst, largest := 0.0, 1.0
	for i, want := range r.Logits {
		worst, largest = max(worst, math.Abs(float64(logits[i]-want))), max(largest, math.Abs(float64(want)))
	}
	t.Logf("%s: logits are off by %.2g of the largest", r.Name, worst/largest)
	if !(worst/largest < logitError/4) {
		t.Errorf("%s: that leaves too little of the margin of %g", r.Name, logitError)
	}
}

func TestEveryCharacterFoldsAsInNode(t *testing.T) {
	hash := sha256.New()
	var bytes []byte
	for r := range unicode.MaxRune + 1 {
		if utf8.ValidRune(r) {
			bytes = bytes[:0]
			for _, symbol := range mlpnet.Encode("a" + string(r) + "b") {
				bytes = append(bytes, byte(symbol))
			}
			hash.Write(bytes)
		}
	}
	if got, want := hex.EncodeToString(hash.Sum(nil)), recorded(t).Folding; got != want {
		t.Errorf("got the digest %s, want %s", got, want)
	}
}
