package gpu

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/syrinx/syrinx/graph"
)

// GuardingScratch does for scratch buffers what the table of cases does for
// tensors: they start each run as NaN, and end in values that must stay so.
func (b *Backend) GuardingScratch() graph.Measurable {
	b.sizing.guardValues = 256
	return scratchGuard{b}
}

type scratchGuard struct{ *Backend }

func (g scratchGuard) Compile(steps []graph.Step) (graph.Executable, error) {
	e, err := g.Backend.Compile(steps)
	if err != nil {
		return nil, err
	}
	return guardedRun{e.(*executable)}, nil
}

type guardedRun struct{ *executable }

func (e guardedRun) Run(ctx context.Context) (err error) {
	guard := make([]float32, e.backend.sizing.guardValues)
	eachBuffer := func(visit func(b buffer, values int) error) {
		for i, values := range e.workspace.values {
			if values > 0 && err == nil {
				err = visit(buffer{&e.workspace.buffers[i]}, values)
			}
		}
	}
	eachBuffer(func(b buffer, values int) error {
		return b.Write(0, slices.Repeat([]float32{float32(math.NaN())}, values+len(guard)))
	})
	err = errors.Join(err, e.executable.Run(ctx))
	eachBuffer(func(b buffer, values int) error {
		if err := b.Read(values, guard); err != nil || !slices.ContainsFunc(guard, func(v float32) bool { return !math.IsNaN(float64(v)) }) {
			return err
		}
		return errors.New("a pass went past the end of its scratch buffer")
	})
	return err
}
