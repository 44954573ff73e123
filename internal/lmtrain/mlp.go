package lmtrain

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"unicode"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/mlpnet"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/train"
	"github.com/syrinx/syrinx/weights"
)

// An mlpLearner predicts a character in each row of a batch.
type mlpLearner struct {
	corpus
	start                weights.Set
	rows                 int
	width, inner, places int

	context []*graph.Variable
	targets *graph.Variable
}

func placeName(place int) string { return fmt.Sprintf("places.%d.weight", place) }

func newMLP(o *Options, training, heldOut string) (*mlpLearner, error) {
	const maxPlaces, maxWidth, maxInner, maxParameters = 256, 1024, 8192, 1 << 25
	width, inner, places := cmp.Or(o.Width, 24), cmp.Or(o.Inner, 256), cmp.Or(o.Context, 16)
	if places > maxPlaces || width > maxWidth || inner > maxInner || places*width*inner > maxParameters {
		return nil, setting.Invalid("an MLP may have a --context of %d, a --width of %d and an --inner of %d, and their product may be %d", maxPlaces, maxWidth, maxInner, maxParameters)
	}
	symbols := mlpnet.Encode(mlpnet.PlainLineEnds(training))
	if share := foldedAway(training, symbols); share > 0.5 {
		o.Warn(fmt.Sprintf("an MLP knows only ASCII, and %.0f%% of the text's characters become spaces or nothing; --arch llama learns any script", 100*share))
	}
	c, err := newCorpus(symbols, mlpnet.Encode(mlpnet.PlainLineEnds(heldOut)), mlpnet.Symbols)
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(o.Seed, 0))
	draw := func(deviation float64, rows, columns int) *graph.Weight {
		values := make(graph.Values, rows*columns)
		for i := range values {
			values[i] = float32(deviation * random.NormFloat64())
		}
		return graph.NewWeight(values, rows, columns)
	}
	// A small output layer starts from even odds.
	start := weights.Set{
		"embedding": draw(1, mlpnet.Symbols, width), "bias": graph.NewWeight(make(graph.Values, inner), inner),
		"output.weight": draw(0.1/math.Sqrt(float64(inner)), mlpnet.Symbols, inner), "output.bias": graph.NewWeight(make(graph.Values, mlpnet.Symbols), mlpnet.Symbols),
	}
	for place := range places {
		start[placeName(place)] = draw(0.5/math.Sqrt(float64(places*width)), inner, width)
	}
	return &mlpLearner{corpus: c, start: start, rows: cmp.Or(o.Batch, 256), width: width, inner: inner, places: places}, nil
}

// foldedAway returns the share of a text's characters, white space apart, that its symbols lack.
func foldedAway(text string, symbols []int32) float64 {
	visible := func(text string) (count float64) {
		for _, r := range text {
			if !unicode.IsSpace(r) {
				count++
			}
		}
		return count
	}
	before := visible(text)
	return (before - visible(mlpnet.Decode(symbols))) / max(before, 1)
}

func (m *mlpLearner) flags(*Options) map[string]any {
	return map[string]any{"--batch": m.rows, "--width": m.width, "--inner": m.inner, "--context": m.places}
}

func (m *mlpLearner) companions() (map[string][]byte, error) { return nil, nil }

func (m *mlpLearner) rate() float64 { return 5e-3 }

func (m *mlpLearner) heldOutSpans() []span { return m.spans(max(heldOutTokens/m.rows, 1), m.rows) }

func (m *mlpLearner) task(s *graph.Session) (train.Task, error) {
	var network mlpnet.Network
	if _, err := m.start.Bind(&network); err != nil {
		return train.Task{}, err
	}
	rows, context := graph.NewAxis(m.rows), make([]*graph.Tensor, len(network.Places))
	for i := range context {
		m.context = append(m.context, s.NewIntegers(1, rows))
		context[i] = m.context[i].Tensor
	}
	m.targets = s.NewIntegers(1, rows)
	spans := m.heldOutSpans()
	return train.Task{
		Weights: m.start, Loss: network.Forward(context).CrossEntropy(m.targets.Tensor),
		Feed: func(_ int, random *rand.Rand) error {
			return m.feed(m.training, m.rows, func(int) int { return random.IntN(len(m.training)) })
		},
		HeldOutBatches: len(spans),
		FeedHeldOut: func(batch int, _ *rand.Rand) (float64, error) {
			first, count := spans[batch].first, spans[batch].end-spans[batch].first
			return float64(count), m.feed(m.heldOut, count, func(row int) int { return first + row })
		},
	}, nil
}

// feed pads the start of the text with newlines, which are symbol 0, as sampling does.
func (m *mlpLearner) feed(text []int32, rows int, position func(row int) int) error {
	positions, column := make([]int, rows), make([]int32, rows)
	for row := range positions {
		positions[row] = position(row)
	}
	if err := m.targets.Axis().SetLengths(rows); err != nil {
		return err
	}
	for place, v := range append(m.context[:len(m.context):len(m.context)], m.targets) {
		for row, target := range positions {
			if column[row] = 0; target+place >= len(m.context) {
				column[row] = text[target+place-len(m.context)]
			}
		}
		if err := v.WriteIntegers(column); err != nil {
			return err
		}
	}
	return nil
}

// stored uses SEPIA's names, and its matrices of [inputs, outputs].
func (m *mlpLearner) stored(_ context.Context, learned weights.Set) (weights.Set, error) {
	var places []*graph.Weight
	for place := range m.context {
		places = append(places, learned[placeName(place)])
	}
	w1, err1 := transposed(places...)
	w2, err2 := transposed(learned["output.weight"])
	return weights.Set{"emb": learned["embedding"], "W1": w1, "b1": learned["bias"], "W2": w2, "b2": learned["output.bias"]}, cmp.Or(err1, err2)
}

// transposed stacks the transposes of matrices that have the same number of rows.
func transposed(parts ...*graph.Weight) (*graph.Weight, error) {
	rows := parts[0].Shape()[0]
	var turned graph.Values
	for _, part := range parts {
		values, err := part.Values()
		if err != nil {
			return nil, err
		}
		for i := range values {
			turned = append(turned, values[i%rows*(len(values)/rows)+i/rows])
		}
	}
	return graph.NewWeight(turned, len(turned)/rows, rows), nil
}
