package gpu

import "github.com/syrinx/syrinx/graph"

// sizing holds the choices that follow from the kind of device, and are not tuned.
type sizing struct {
	// normThreads share a row of a normalisation. Four times as many share a lone query's keys.
	normThreads int
	// dispatchFLOPs bounds a dispatch, which cannot be interrupted, so that a
	// slow device of this kind finishes it before a desktop's watchdog fires.
	dispatchFLOPs float64
	// shardBytes bounds each buffer of a matrix.
	shardBytes int
	// busyGroups is about how many workgroups fill the device. A sum over rows that
	// would have fewer is cut into slices, each of at least sliceRows.
	busyGroups, sliceRows int
	// guardValues follow each scratch buffer, for tests to watch.
	guardValues int
	// tuningFrames is the length at which the tuner times kernels.
	tuningFrames int
}

func sizingFor(kind Kind) sizing {
	switch kind {
	case Software:
		return sizing{normThreads: 16, dispatchFLOPs: 4e9, busyGroups: 32, sliceRows: 256, tuningFrames: 128}
	case Discrete:
		return sizing{normThreads: 64, dispatchFLOPs: 128e9, busyGroups: 1024, sliceRows: 128, tuningFrames: 1408}
	}
	return sizing{normThreads: 32, dispatchFLOPs: 16e9, busyGroups: 256, sliceRows: 128, tuningFrames: 512}
}

// slicesFor returns how many ways to cut a sum over that many rows, each slice of which has that many workgroups.
func (z sizing) slicesFor(rows, groups int) int {
	return max(min(z.busyGroups/groups, rows/z.sliceRows, graph.MaxItems), 1)
}
