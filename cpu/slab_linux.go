package cpu

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/syrinx/syrinx/internal/pack"
)

const (
	// Matrices between these sizes share slabs. Alone they would lie on small
	// pages, and a decoder, which reads each once a token, would wait on the TLB.
	leastSharedBytes, mostSharedBytes = 32 << 10, 4 << 20

	slabBytes = 64 << 20
)

// slabs hand out each part of a mapping once.
type slabs struct{ current *slab }

type slab struct {
	memory
	used, parts int
}

func (s *slabs) allocate(bytes int) (memory, error) {
	if bytes < leastSharedBytes || bytes > mostSharedBytes {
		return allocate(bytes)
	}
	size := pack.RoundUp(bytes, os.Getpagesize())
	if s.current == nil || s.current.used+size > len(s.current.bytes) {
		block, err := allocate(slabBytes)
		if err != nil {
			return memory{}, err
		}
		s.current = &slab{memory: block}
	}
	from := s.current
	part := from.bytes[from.used:][:size]
	from.used, from.parts = from.used+size, from.parts+1
	return memory{part[:bytes:bytes], func() {
		if from.parts--; from.parts == 0 {
			from.Release()
		} else {
			_ = unix.Madvise(part, unix.MADV_DONTNEED) // or one matrix would keep a whole slab in memory
		}
	}}, nil
}
