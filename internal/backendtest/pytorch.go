package backendtest

import (
	"cmp"
	_ "embed" // for the fixture
	"encoding/binary"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/syrinx/syrinx/graph"
)

// pytorchFixture is written by tools/gradient_reference.py.
//
//go:embed testdata/gradients.json
var pytorchFixture []byte

// floats travel as little-endian bytes.
type floats []byte

func (f floats) values() []float32 {
	values := make([]float32, len(f)/4)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(f[4*i:]))
	}
	return values
}

// A recording is what PyTorch made of one model.
type recording struct {
	Lengths []int
	Inputs  []struct {
		Kind             string // rows, shared, items, table, integers or weight
		Shape            []int
		Values, Gradient floats // an input with no gradient is fixed
	}
	Output, OutputGradient floats
}

func recordings(t *testing.T) map[string]recording {
	var all map[string]recording
	if err := json.Unmarshal(pytorchFixture, &all); err != nil {
		t.Fatal(err)
	}
	if len(all) != len(models) {
		t.Fatalf("the fixture has %d models, not %d", len(all), len(models))
	}
	return all
}

// A trial is a recording's inputs on a back end. For each, either x or w is set.
type trial struct {
	*testing.T
	recording
	session   *graph.Session
	learner   *graph.Learner
	variables []*graph.Variable
	x         []*graph.Tensor
	w         []*graph.Weight
}

func newTrial(t *testing.T, backend graph.Backend, r recording) *trial {
	c := &trial{T: t, recording: r, session: graph.NewSession(backend, graph.F32)}
	t.Cleanup(c.session.Close)
	count, items, axis := len(r.Inputs), len(r.Lengths), graph.NewAxis(slices.Max(r.Lengths)+1)
	c.must(axis.SetLengths(r.Lengths...))
	c.variables, c.x, c.w = make([]*graph.Variable, count), make([]*graph.Tensor, count), make([]*graph.Weight, count)
	for i, input := range r.Inputs {
		values, channels := input.Values.values(), input.Shape[len(input.Shape)-1]
		switch input.Kind {
		case "weight":
			c.w[i] = graph.NewWeight(graph.Values(values), input.Shape...)
			continue
		case "integers":
			c.variables[i] = c.session.NewIntegers(items, axis) // whose bits the values have
		case "rows":
			c.variables[i] = c.session.NewVariable(items, axis, channels)
		case "shared":
			c.variables[i] = c.session.NewVariable(1, axis, channels)
		case "items":
			c.variables[i] = c.session.NewVariable(items, graph.NewAxis(1), channels)
		case "table":
			c.variables[i] = c.session.NewVariable(1, graph.NewAxis(input.Shape[0]), channels)
		}
		c.must(c.variables[i].Write(values))
		c.x[i] = c.variables[i].Tensor
	}
	return c
}

func (c *trial) must(err error) {
	if c.Helper(); err != nil {
		c.Fatal(err)
	}
}

func (c *trial) like(x *graph.Tensor, values []float32) *graph.Tensor {
	v := c.session.NewVariable(x.Items(), x.Axis(), x.Channels())
	c.must(v.Write(values))
	return v.Tensor
}

// forward records the model with a new learner, and returns its output and a loss.
func (c *trial) forward(name string, transform func(*graph.Weight, *graph.Tensor) *graph.Tensor) (output, loss *graph.Tensor) {
	var learned []*graph.Weight
	for i, w := range c.w {
		if w != nil && c.Inputs[i].Gradient != nil {
			learned = append(learned, w)
		}
	}
	c.learner = c.session.NewLearner(learned...)
	c.learner.Transform = transform
	output = c.learner.Rewrite(models[name](c))
	return output, output.Dot(c.like(output, c.OutputGradient.values()))
}

// backward returns the gradient of each input that has one, by its index.
func (c *trial) backward(loss *graph.Tensor) map[int]*graph.Tensor {
	var indices []int
	var variables []*graph.Variable
	for i, input := range c.Inputs {
		if input.Gradient != nil {
			indices, variables = append(indices, i), append(variables, cmp.Or(c.variables[i], c.learner.Variable(c.w[i])))
		}
	}
	gradients, err := graph.Gradients(loss, variables...)
	c.must(err)
	byIndex := map[int]*graph.Tensor{}
	for i, gradient := range gradients {
		byIndex[indices[i]] = gradient
	}
	return byIndex
}

func (c *trial) evaluate(tensors ...*graph.Tensor) [][]float32 {
	results, assignments := make([]*graph.Variable, len(tensors)), make([]graph.Assignment, len(tensors))
	for i, x := range tensors {
		results[i] = c.session.NewVariable(x.Items(), x.Axis(), x.Channels())
		assignments[i] = results[i].Set(x)
	}
	program, err := c.session.Compile(c.Context(), assignments...)
	c.must(err)
	c.must(program.Run(c.Context()))
	values := make([][]float32, len(results))
	for i, result := range results {
		values[i], err = result.Read()
		c.must(err)
	}
	return values
}

// MatchPyTorch checks the output and gradients of every operation, or of the models that are named.
func MatchPyTorch(t *testing.T, backend graph.Backend, names ...string) {
	const tolerance = 1e-4 // of any one value, as a fraction of the largest
	all := recordings(t)
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(models))
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			c := newTrial(t, backend, all[name])
			output, loss := c.forward(name, nil)
			tensors, wanted, gradients := []*graph.Tensor{output}, []floats{c.Output}, c.backward(loss)
			for _, i := range slices.Sorted(maps.Keys(gradients)) {
				tensors, wanted = append(tensors, gradients[i]), append(wanted, c.Inputs[i].Gradient)
			}
			worst := 0.0
			for i, got := range c.evaluate(tensors...) {
				difference := largestError(got, wanted[i].values())
				if worst = max(worst, difference); !(difference <= tolerance) {
					t.Errorf("result %d, of the output and then the gradients, is off by %.2g", i, difference)
				}
			}
			t.Logf("largest error %.2g", worst)
		})
	}
}

func largestError(got, want []float32) float64 {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	var difference, size float64
	for i, w := range want {
		difference, size = max(difference, math.Abs(float64(got[i]-w))), max(size, math.Abs(float64(w)))
	}
	return difference / size
}
