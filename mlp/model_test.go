package mlp

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/backendtest"
	"github.com/syrinx/syrinx/internal/mlpnet"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/weights"
)

func TestForwardTakesRowsOfContexts(t *testing.T) {
	const rows = 9
	backend := newCPU(t)
	c := load(t, backend, "odd").checkpoint
	session := graph.NewSession(backend, graph.F32)
	defer session.Close()
	text, axis := mlpnet.Encode("One row for each window of this text."), graph.NewAxis(rows)
	var places []*graph.Tensor
	for i := range c.places {
		place := session.NewIntegers(1, axis)
		must(t, place.WriteIntegers(text[i:i+rows]))
		places = append(places, place.Tensor)
	}
	logits := session.NewVariable(1, axis, c.symbols)
	program, err := session.Compile(t.Context(), logits.Set(c.network().Forward(places)))
	must(t, err)
	must(t, program.Run(t.Context()))
	got, err := logits.Read()
	must(t, err)
	var want []float32
	for row := range rows {
		want = append(want, c.exactLogits(text[row:row+c.places])...)
	}
	if e := backendtest.RelativeError(got, want); !(e < 3e-6) {
		t.Errorf("the relative error is %g", e)
	}
}

func TestNetworkTagsGiveItsSizes(t *testing.T) {
	want := weights.Sizes{"V": mlpnet.Symbols, "E": 5, "H": 7}
	var n mlpnet.Network
	sizes, err := weights.Seeded(&mlpnet.Network{Places: make([]mlpnet.Place, 3)}, want).Bind(&n)
	if err != nil || !maps.Equal(sizes, want) || len(n.Places) != 3 {
		t.Errorf("got %v, %d places and %v", sizes, len(n.Places), err)
	}
}

func TestFaultyCheckpointsAreNamed(t *testing.T) {
	filled := func(value float32, shape ...int) *graph.Weight {
		return graph.NewWeight(slices.Repeat(graph.Values{value}, 1<<13), shape...)
	}
	for want, change := range map[string]weights.Set{
		"b1":                  {"b1": filled(0, 4)},
		"not whole embedding": {"W1": filled(0, 5, 3)},
		"W2 holds values":     {"W2": filled(float32(math.NaN()), 3, 96)},
		"limit is 1024":       {"W1": filled(0, 2050, 3)},
		"300 symbols":         {"emb": filled(0, 300, 2), "W2": filled(0, 3, 300), "b2": filled(0, 300)},
	} {
		set := weights.Set{
			"emb": filled(0, 96, 2), "W1": filled(0, 4, 3), "b1": filled(0, 3), "W2": filled(0, 3, 96), "b2": filled(0, 96),
			"spare": filled(0, 1),
		}
		_, err := readCheckpoint(set)
		must(t, err)
		maps.Copy(set, change)
		if _, err = readCheckpoint(set); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, want)
		}
	}
}

func TestGenerateStopsAtFaults(t *testing.T) {
	m := load(t, newCPU(t), "odd")
	if _, err := m.Generate(t.Context(), "", Options{Temperature: math.NaN()}); !errors.Is(err, setting.ErrInvalid) {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Generate(ctx, "", Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzArguments(f *testing.F) {
	for _, seed := range []string{"0x", "0b101", "1_0", "-.5e3", "nan", "\xe2\x82\r\n \n", strings.Repeat("😀", 101)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if value, _ := ParseNumber(text); math.IsNaN(value) {
			t.Error("NaN is accepted")
		}
		prompt := cut(text)
		if !utf8.ValidString(prompt) || len(utf16.Encode([]rune(prompt))) > promptUnits {
			t.Errorf("the prompt is %q", prompt)
		}
		if symbols := mlpnet.Encode(text); !slices.Equal(mlpnet.Encode(mlpnet.Decode(symbols)), symbols) {
			t.Errorf("%v change when folded again", symbols)
		}
	})
}
