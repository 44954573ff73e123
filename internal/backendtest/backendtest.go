// Package backendtest is help for tests that run graphs.
package backendtest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/conformance"
)

// Run checks a variant against the float64 oracle, on every case that exercises
// it. The zero variant is the back end's own choice of kernels.
func Run(t *testing.T, backend graph.Measurable, variant graph.Variant) {
	RunWhere(t, backend, variant, func(conformance.Case, graph.Precision) bool { return true })
}

// RunWhere is [Run] for the cases that are wanted, of which the variant must be able to do some.
func RunWhere(t *testing.T, backend graph.Measurable, variant graph.Variant, wanted func(conformance.Case, graph.Precision) bool) {
	backend.Force(variant.Name)
	defer backend.Force("")
	suited := 0
	for _, c := range conformance.Cases() {
		for _, precision := range c.Precisions {
			if name := fmt.Sprint(c.Name, " ", precision); c.Tests(variant) && wanted(c, precision) {
				suited++
				t.Run(name, func(t *testing.T) {
					_, err := answerTo(t, name, c, precision).Check(t.Context(), conformance.Insisting(backend, variant))
					if errors.Is(err, conformance.ErrUnsuited) {
						suited--
						t.Skip(err)
					}
					if err != nil {
						t.Error(err)
					}
				})
			}
		}
	}
	if suited == 0 {
		t.Errorf("no case tests %q", variant.Name)
	}
}

// RunTraining checks the back end's present kernels against the float64 oracle,
// on the training cases whose names begin with one of the prefixes, or on all.
func RunTraining(t *testing.T, backend graph.Measurable, prefixes ...string) {
	for _, c := range conformance.TrainingCases() {
		if len(prefixes) > 0 && !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(c.Name, prefix) }) {
			continue
		}
		for _, precision := range c.Precisions {
			name := fmt.Sprint(c.Name, " ", precision)
			t.Run(name, func(t *testing.T) {
				if _, err := answerTo(t, name, c, precision).Check(t.Context(), backend); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

// answers spares each variant the oracle, which is slower than most of them.
var answers sync.Map

func answerTo(t *testing.T, name string, c conformance.Case, precision graph.Precision) conformance.Answer {
	if known, ok := answers.Load(name); ok {
		return known.(conformance.Answer)
	}
	answer, err := c.Answer(t.Context(), precision)
	if err != nil {
		t.Fatal(err)
	}
	answers.Store(name, answer)
	return answer
}

// RelativeError is [conformance.RelativeError].
func RelativeError(got, want []float32) float64 { return conformance.RelativeError(got, want) }

// Benchmark times each variant on the workloads that it serves.
func Benchmark(b *testing.B, backend graph.Measurable, frames int) {
	defer backend.Force("")
	for _, variant := range backend.Variants() {
		backend.Force(variant.Name)
		for _, precision := range []graph.Precision{graph.F16, graph.Int8, graph.Int4} {
			for _, w := range conformance.Workloads(frames) {
				if (conformance.Case{Op: w.Op}).Tests(variant) {
					b.Run(fmt.Sprint(frames, "/", variant.Name, "/", precision, "/", w.Name), func(b *testing.B) { repeat(b, backend, precision, w) })
				}
			}
		}
	}
}

func repeat(b *testing.B, backend graph.Backend, precision graph.Precision, w conformance.Workload) {
	session := graph.NewSession(backend, precision)
	defer session.Close()
	program, err := w.Compile(b.Context(), session)
	if err == nil {
		err = program.Run(b.Context())
	}
	for err == nil && b.Loop() {
		err = program.Run(b.Context())
	}
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(b.N)*w.FLOPs/b.Elapsed().Seconds()/1e9, "GFLOPS")
}
