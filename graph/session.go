package graph

import (
	"context"
	"errors"
)

var errReleased = errors.New("the program or variable has been released")

// A Session owns what a model keeps on a back end. Its programs share each
// matrix, which is uploaded when the first of them is compiled.
type Session struct {
	// Unfused makes every operation a step of its own, for tests.
	Unfused bool

	backend   Backend
	precision Precision
	matrices  map[matrixKey]Resource
	scratch   []*scratch
	owned     map[Resource]struct{}
}

type matrixKey struct {
	weight     *Weight
	groups     int
	transposed bool
}

// NewSession returns a session that stores matrices at the given precision,
// unless [Weight.StoredAs] gave them their own. F32 overrides even that.
func NewSession(backend Backend, precision Precision) *Session {
	return &Session{
		backend:   backend,
		precision: precision,
		matrices:  map[matrixKey]Resource{},
		owned:     map[Resource]struct{}{},
	}
}

// Close releases the session's programs, variables and matrices.
func (s *Session) Close() {
	for resource := range s.owned {
		resource.Release()
	}
	for _, matrix := range s.matrices {
		matrix.Release()
	}
	clear(s.matrices)
}

func (s *Session) matrix(ctx context.Context, key matrixKey) (Resource, error) {
	if matrix, ok := s.matrices[key]; ok {
		return matrix, nil
	}
	w := key.weight
	if key.transposed {
		w = w.transposed(key.groups)
	}
	storage, source := w.stored(s.precision)
	matrix, err := s.backend.NewMatrix(ctx, Matrix{
		Groups:  key.groups,
		Outputs: w.size(0) / key.groups,
		Inputs:  w.size(1),
		Taps:    w.size(2),
		Storage: storage,
		Source:  source,
	})
	if err != nil {
		return nil, err
	}
	s.matrices[key] = matrix
	return matrix, nil
}

// Forget releases a weight's matrix. No live program may use it.
func (s *Session) Forget(w *Weight) {
	for key, matrix := range s.matrices {
		if key.weight == w {
			matrix.Release()
			delete(s.matrices, key)
		}
	}
}

// layout returns where t's values lie in a buffer of its own.
func (s *Session) layout(t *Tensor, buffer Buffer) Operand {
	stride := s.backend.RowStride(t.channels)
	o := Operand{
		Buffer:     buffer,
		RowStride:  stride,
		ItemStride: stride * t.axis.capacity,
		Items:      t.items,
		Channels:   t.channels,
		Axis:       t.axis,
	}
	if t.axis.capacity == 1 {
		o.RowStride = 0
	}
	return o
}

func (s *Session) size(t *Tensor) int { return t.items * s.layout(t, nil).ItemStride }
