package gpu_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/syrinx/syrinx/gpu"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/backendtest"
	"github.com/syrinx/syrinx/internal/noise"
	"github.com/syrinx/syrinx/internal/oracle"
)

// sumsAt returns a scatter, an outer product and a sum of rows, for each set of lengths in turn.
func sumsAt(t *testing.T, backend graph.Backend, entries int, lengths [][]int) (results [][]float32) {
	const channels = 6
	must := func(errs ...error) {
		if t.Helper(); errors.Join(errs...) != nil {
			t.Fatal(errors.Join(errs...))
		}
	}
	session, random := graph.NewSession(backend, graph.F32), noise.New(1)
	defer session.Close()
	items, axis := len(lengths[0]), graph.NewAxis(lengths[0][0])
	rows := items * axis.Capacity()
	x, tokens, values := session.NewVariable(items, axis, channels), session.NewIntegers(items, axis), make([]int32, rows)
	for i := range values {
		values[i] = int32(i * i % entries)
	}
	must(x.Write(random.Normal(rows*channels)), tokens.WriteIntegers(values))

	table := graph.NewWeight(graph.Values(random.Normal(entries*channels)), entries, channels)
	learner := session.NewLearner(table)
	embedded := learner.Rewrite(tokens.Gather(table))
	sums, err := graph.Gradients(embedded.Dot(x.Tensor), learner.Variable(table))
	must(err)
	var targets []*graph.Variable
	var assignments []graph.Assignment
	for _, sum := range append(sums, x.TransposedTimes(embedded, graph.NewAxis(channels)), x.SumRows()) {
		target := session.NewVariable(1, sum.Axis(), channels)
		targets, assignments = append(targets, target), append(assignments, target.Set(sum))
	}
	program, err := session.Compile(t.Context(), assignments...)
	must(err)
	for _, now := range lengths {
		must(axis.SetLengths(now...), program.Run(t.Context()))
		for _, target := range targets {
			result, err := target.Read()
			must(err)
			results = append(results, result)
		}
	}
	return results
}

// expectSums runs one program at the longest lengths, at short ones, and at the longest again.
func expectSums(t *testing.T, entries int, longest, short []int) {
	backend := open(t, 0)
	backend.SizeAs(gpu.Discrete)
	backend.Force("gemm-direct-8x8")
	lengths := [][]int{longest, short, longest}
	got, want := sumsAt(t, backend.GuardingScratch(), entries, lengths), sumsAt(t, oracle.Backend{}, entries, lengths)
	for i := range want {
		if err := backendtest.RelativeError(got[i], want[i]); err > 1e-5 {
			t.Errorf("sum %d has a relative error of %.2g", i, err)
		}
	}
	if !slices.EqualFunc(got[:3], got[6:], slices.Equal) {
		t.Error("the same lengths gave different sums")
	}
}

// At these sizes, a scatter searches each slice in two rounds.
func TestTrainingSumsFollowLengthsAndRepeatExactly(t *testing.T) {
	expectSums(t, 400, []int{2500, 900}, []int{1, 70})
}

func TestTrainingOnMoreRowsThanOneGridHas(t *testing.T) {
	requireEveryGradient(t)
	expectSums(t, 3, []int{530_000}, []int{3})
}
