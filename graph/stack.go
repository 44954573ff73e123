package graph

import (
	"fmt"
	"slices"
)

// Stack joins weights of one shape along their first dimension, which turns
// several products of the same input into one. If their own storages differ,
// the result has F16.
func Stack(parts ...*Weight) *Weight {
	pieces := make([]weightPiece, len(parts))
	for i, part := range parts {
		pieces[i] = weightPiece{part, Position{Row: i * part.size(0)}}
	}
	return stacked(parts).madeFrom(pieces...)
}

func stacked(parts []*Weight) *Weight {
	shape := parts[0].Shape()
	shape[0] *= len(parts)
	storage, own := parts[0].Storage()
	coded := true
	for _, part := range parts {
		if its, itsOwn := part.Storage(); its != storage || itsOwn != own {
			return NewWeight(stack(parts), shape...).StoredAs(Storage{Precision: F16})
		}
		source, ok := part.source.(QuantizedSource)
		coded = coded && ok && source.Storage() == storage
	}
	switch {
	case coded:
		return NewWeight(codedStack{parts, storage}, shape...)
	case own:
		return NewWeight(stack(parts), shape...).StoredAs(storage)
	}
	return NewWeight(stack(parts), shape...)
}

type stack []*Weight

// each visits the pieces of a range: done is how much of it came before.
func (s stack) each(first, count int, visit func(part Source, first, done, n int) error) error {
	size := s[0].count()
	for done := 0; done < count; {
		part, within := s[(first+done)/size], (first+done)%size
		if !slices.Equal(part.shape, s[0].shape) {
			return fmt.Errorf("weights of %v and %v cannot be stacked", s[0].shape, part.shape)
		}
		n := min(count-done, size-within)
		if err := visit(part.source, within, done, n); err != nil {
			return err
		}
		done += n
	}
	return nil
}

func (s stack) ReadAt(dst []float32, first int) error {
	return s.each(first, len(dst), func(part Source, first, done, n int) error { return part.ReadAt(dst[done:][:n], first) })
}

type codedStack struct {
	stack
	storage Storage
}

func (s codedStack) Storage() Storage { return s.storage }

func (s codedStack) ReadCodes(codes []int8, scales []float32, first int) error {
	group := s.storage.Group
	return s.each(first, len(codes), func(part Source, first, done, n int) error {
		return part.(QuantizedSource).ReadCodes(codes[done:][:n], scales[done/group:][:n/group], first)
	})
}
