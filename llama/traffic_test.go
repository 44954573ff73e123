package llama

import (
	"testing"

	"github.com/syrinx/syrinx/graph"
)

// A counter counts the values that are read back, and the programs that are compiled.
type counter struct {
	graph.Measurable
	read, compiled int
}

type countedBuffer struct {
	graph.Buffer
	counter *counter
}

func (b countedBuffer) Read(offset int, dst []float32) error {
	b.counter.read += len(dst)
	return b.Buffer.Read(offset, dst)
}

func (c *counter) NewBuffer(values int) (graph.Buffer, error) {
	buffer, err := c.Measurable.NewBuffer(values)
	return countedBuffer{buffer, c}, err
}

func (c *counter) Compile(steps []graph.Step) (graph.Executable, error) {
	unwrap := func(o *graph.Operand) {
		if counted, ok := o.Buffer.(countedBuffer); ok {
			o.Buffer = counted.Buffer
		}
	}
	for i := range steps {
		unwrap(&steps[i].Out)
		for j := range steps[i].In {
			unwrap(&steps[i].In[j])
		}
		for j := range steps[i].Epilogue {
			unwrap(&steps[i].Epilogue[j].Operand)
		}
	}
	c.compiled++
	return c.Measurable.Compile(steps)
}

func TestADecodedTokenTakesFewDispatchesAndReadsOnlyItsCandidates(t *testing.T) {
	const topK, valuesPerCandidate, perLayer, outsideLayers = 5, 4, 7, 5
	c := &counter{Measurable: onGPU(t)}
	m, in, _ := tiny(t, c, "grouped")
	prompt, err := m.encodePrompt(in.Prompt)
	must(t, err)
	next, err := m.sampler(prompt, nil, Sampling{Temperature: 1, TopK: topK, Penalty: 1.3, Banned: []int32{2}})
	must(t, err)
	_, err = next(t.Context())
	must(t, err)

	dispatches := 0
	must(t, c.Profile(func(graph.Timing) { dispatches++ }))
	c.read, c.compiled = 0, 0
	_, err = next(t.Context())
	must(t, err)
	if t.Logf("%d dispatches", dispatches); dispatches == 0 || dispatches > perLayer*m.runner.Config.Layers+outsideLayers {
		t.Fail()
	}
	if c.read != topK*valuesPerCandidate || c.compiled != 0 {
		t.Errorf("%d values were read back, and %d programs compiled", c.read, c.compiled)
	}
}
