package graph_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/oracle"
)

// A ledger notes what a program asks of the oracle.
type ledger struct {
	oracle.Backend
	buffers []int
	steps   []graph.Step
}

func (l *ledger) NewBuffer(values int) (graph.Buffer, error) {
	l.buffers = append(l.buffers, values)
	return l.Backend.NewBuffer(values)
}

func (l *ledger) Compile(steps []graph.Step) (graph.Executable, error) {
	l.steps = steps
	return l.Backend.Compile(steps)
}

func stepsOf[Op graph.Op](l *ledger) (count int) {
	for _, step := range l.steps {
		if _, is := step.Op.(Op); is {
			count++
		}
	}
	return count
}

const deepRows, deepWidth, deepLayers = 100, 8, 12

// compileDeep compiles the gradients of some layers of a deep network, first layer first.
func compileDeep(t *testing.T, first, count int) *ledger {
	l := &ledger{}
	session := graph.NewSession(l, graph.F32)
	defer session.Close()
	h := session.NewVariable(1, graph.NewAxis(deepRows), deepWidth).Tensor
	var layers []*graph.Weight
	for range deepLayers {
		w := graph.NewWeight(make(graph.Values, deepWidth*deepWidth), deepWidth, deepWidth)
		h, layers = h.MatMul(w).Add(h), append(layers, w)
	}
	learner := session.NewLearner(layers[first:][:count]...)
	loss := learner.Rewrite(h.Dot(h))
	var variables []*graph.Variable
	for _, w := range layers[first:][:count] {
		variables = append(variables, learner.Variable(w))
	}
	gradients, err := graph.Gradients(loss, variables...)
	if err != nil {
		t.Fatal(err)
	}
	var assignments []graph.Assignment
	for _, g := range gradients {
		assignments = append(assignments, session.NewVariable(1, g.Axis(), g.Channels()).Set(g))
	}
	if _, err := session.Compile(t.Context(), assignments...); err != nil {
		t.Fatal(err)
	}
	return l
}

func TestOnlyWantedGradientsAreComputed(t *testing.T) {
	l := compileDeep(t, 8, 1)
	// Eleven frozen layers run forward, and the three after the learned one backward.
	if frozen, learned, outer := stepsOf[graph.MatMul](l), stepsOf[graph.Product](l), stepsOf[graph.Outer](l); frozen != 14 || learned != 1 || outer != 1 {
		t.Errorf("there are %d frozen products, %d learned ones and %d gradients of weights", frozen, learned, outer)
	}
}

func TestTheBackwardPassReusesMemory(t *testing.T) {
	activations := slices.DeleteFunc(compileDeep(t, 0, deepLayers).buffers, func(size int) bool { return size < deepRows*deepWidth })
	if len(activations) > deepLayers+3 {
		t.Errorf("%d layers take %d buffers of activations", deepLayers, len(activations))
	}
}

func TestRotationsTurnBackInItemsLongerThanTheFirst(t *testing.T) {
	session := graph.NewSession(oracle.Backend{}, graph.F32)
	defer session.Close()
	rows := graph.NewAxis(2)
	x, gradient := session.NewVariable(2, rows, 4), session.NewVariable(2, rows, 4)
	quarterTurns := graph.Constant(rows, []float32{0, 1, 0, 1, 0, -1, 0, -1})
	y := x.Rotate(quarterTurns, graph.Rotation{Span: 4, Period: 4, End: 4})
	gradients, err := graph.Gradients(y.Dot(y), x)
	if err != nil {
		t.Fatal(err)
	}
	program, err := session.Compile(t.Context(), gradient.Set(gradients[0]))
	if err != nil {
		t.Fatal(err)
	}
	if err := cmp.Or(rows.SetLengths(1, 2), x.Write([]float32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}), program.Run(t.Context())); err != nil {
		t.Fatal(err)
	}
	// A rotation keeps the sum of squares, whose gradient is 2x.
	got, err := gradient.Read()
	if want := []float32{2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestGradientFaults(t *testing.T) {
	session := graph.NewSession(oracle.Backend{}, graph.F32)
	defer session.Close()
	x, other := session.NewVariable(2, graph.NewAxis(3), 8), session.NewVariable(2, graph.NewAxis(5), 8)
	half, _ := x.Halves()
	w := graph.NewWeight(make(graph.Values, 8), 2, 4)
	short := graph.NewWeight(make(graph.Values, 7), 8)
	for want, y := range map[string]*graph.Tensor{
		"graph.Unfold":                     x.Unfold(2),
		"Halves":                           half,
		"Append":                           other.Append(x.Tensor),
		"another axis":                     x.Attend(other.Tensor, other.Tensor, graph.Attention{HeadSize: 4}),
		"angles":                           other.Rotate(other.Add(x.SumRows()), graph.Rotation{Span: 8, Period: 8, End: 8}),
		"has no channel 8":                 x.Channel(8),
		"cannot be joined":                 graph.Join(x.Tensor, other.Tensor),
		"both as a matrix and as a vector": session.NewLearner(w).Rewrite(x.Add(w.Vector()).Slice(0, 4).MatMul(w)),
		"unexpected EOF":                   session.NewLearner(short).Rewrite(x.Add(short.Vector())),
	} {
		if _, err := graph.Gradients(y.Dot(y), x); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if gradients, err := graph.Gradients(x.Detach().Dot(x.Detach()), x, other); err != nil || gradients[0] != nil || gradients[1] != nil {
		t.Errorf("a loss that depends on nothing gave %v, %v", gradients, err)
	}
}

func TestOnlyTheBackwardPassOfAHalfSessionIsExact(t *testing.T) {
	l := &ledger{}
	session := graph.NewSession(l, graph.F16)
	defer session.Close()
	x := session.NewVariable(1, graph.NewAxis(deepRows), deepWidth)
	frozen := graph.NewWeight(make(graph.Values, deepWidth*deepWidth), deepWidth, deepWidth)
	gradients, err := graph.Gradients(x.MatMul(frozen).Tanh().SumRows().SumChannels(), x)
	if err == nil {
		_, err = session.Compile(t.Context(), session.NewVariable(1, x.Axis(), deepWidth).Set(gradients[0]))
	}
	var exact []bool
	for _, step := range l.steps {
		if _, is := step.Op.(graph.MatMul); is {
			exact = append(exact, step.Exact)
		}
	}
	if err != nil || !slices.Equal(exact, []bool{false, true}) {
		t.Errorf("the products are exact: %v (%v)", exact, err)
	}
}
