package gpu

import "slices"

// Fragment makes even small steps take several shards and dispatches.
func (b *Backend) Fragment() {
	b.sizing.shardBytes, b.sizing.dispatchFLOPs, b.sizing.sliceRows = 20_000, 1e6, 32
}

// SizeAs gives the back end the sizes that another kind of adapter would get.
func (b *Backend) SizeAs(kind Kind) {
	b.sizing.normThreads, b.sizing.busyGroups = sizingFor(kind).normThreads, sizingFor(kind).busyGroups
}

// Rewrite changes the source of each kernel that is compiled from now on.
func (b *Backend) Rewrite(change func(source string) string) { b.rewrite = change }

// Pretend gives the back end the variants of an adapter with those tiles and that widest subgroup.
func (b *Backend) Pretend(lanes int, tiles ...int) {
	b.adapter.Features.MaxSubgroup, b.adapter.Features.MatrixTiles = lanes, tiles
	b.variants = variantsFor(b.adapter)
}

// Shrink makes the tuner's and the ceilings' work small. If variants are named, no others are left.
func (b *Backend) Shrink(keep ...string) {
	b.sizing.tuningFrames, b.sizing.dispatchFLOPs = 8, 1e9
	b.variants = slices.DeleteFunc(b.variants, func(v variant) bool { return len(keep) > 0 && !slices.Contains(keep, v.name) })
}

func (b *Backend) HasMatrixVariants() bool { return len(matrixVariants(b.adapter)) > 0 }

var NextBudget = nextBudget
