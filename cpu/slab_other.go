//go:build !linux

package cpu

// slabs are for Linux's huge pages.
type slabs struct{}

func (slabs) allocate(bytes int) (memory, error) { return allocate(bytes) }
