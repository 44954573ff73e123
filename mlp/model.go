// Package mlp samples from SEPIA's character MLP, and gives the text that
// SEPIA's JavaScript gives for the same weights, prompt and seed.
package mlp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/mlpnet"
	"github.com/syrinx/syrinx/weights"
)

// A Model is a checkpoint on a back end. It is not safe for concurrent use.
type Model struct {
	checkpoint *checkpoint
	session    *graph.Session
	program    *graph.Program
	context    []*graph.Variable
	logits     *graph.Variable
	closeCalls int // the draws that the host had to settle
}

// Load reads a checkpoint with the tensors emb, W1, b1, W2 and b2. It leaves no file open.
func Load(ctx context.Context, backend graph.Backend, path string) (*Model, error) {
	file, err := weights.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; give the path of a character MLP's weights", path)
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	c, err := readCheckpoint(file.Under(""))
	if err != nil {
		return nil, fmt.Errorf("%s is not a character MLP that can be run: %w; give one with the tensors emb, W1, b1, W2 and b2", path, err)
	}
	m := &Model{checkpoint: c, session: graph.NewSession(backend, graph.F32)}
	row := graph.NewAxis(1)
	places := make([]*graph.Tensor, c.places)
	for i := range places {
		m.context = append(m.context, m.session.NewIntegers(1, row))
		places[i] = m.context[i].Tensor
	}
	m.logits = m.session.NewVariable(1, row, c.symbols)
	if m.program, err = m.session.Compile(ctx, m.logits.Set(c.network().Forward(places))); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// Close frees the model's memory on the device.
func (m *Model) Close() { m.session.Close() }

// Generate returns the prompt, as it is once cut, and the characters drawn after it.
func (m *Model) Generate(ctx context.Context, prompt string, o Options) (string, error) {
	count, temperature, err := o.clamped()
	if err != nil {
		return "", err
	}
	prompt = cut(prompt)
	// Newline is symbol 0, and pads a short prompt.
	places := m.checkpoint.places
	symbols := append(make([]int32, places), mlpnet.Encode(prompt)...)
	if highest := slices.Max(symbols[len(symbols)-places:]); int(highest) >= m.checkpoint.symbols {
		return "", fmt.Errorf("the model's %d symbols do not include %q; leave it out of the prompt", m.checkpoint.symbols, mlpnet.Decode([]int32{highest}))
	}
	random := newMulberry(o.Seed)
	for range count {
		next, err := m.draw(ctx, symbols[len(symbols)-places:], temperature, random.next())
		if err != nil {
			return "", err
		}
		symbols = append(symbols, next)
	}
	return prompt + mlpnet.Decode(symbols[len(symbols)-count:]), nil
}

func (m *Model) draw(ctx context.Context, context []int32, temperature, chance float64) (int32, error) {
	logits, err := m.predict(ctx, context)
	if err != nil {
		return 0, err
	}
	if slices.ContainsFunc(logits, notFinite) {
		return 0, errors.New("the model's weights are so large that its sums overflow; train it again")
	}
	d := newDistribution(logits, temperature)
	if d.isClose(chance) {
		m.closeCalls++
		d = newDistribution(m.checkpoint.exactLogits(context), temperature)
	}
	return d.choose(chance), nil
}

func (m *Model) predict(ctx context.Context, context []int32) ([]float32, error) {
	for i, place := range m.context {
		if err := place.WriteIntegers(context[i : i+1]); err != nil {
			return nil, err
		}
	}
	if err := m.program.Run(ctx); err != nil {
		return nil, err
	}
	return m.logits.Read()
}
