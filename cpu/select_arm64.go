//go:build !noasm

package cpu

import features "golang.org/x/sys/cpu"

// supportedKernels lists the sets that this processor runs, fastest first.
func supportedKernels() []*kernels {
	if features.ARM64.HasASIMDDP {
		return []*kernels{&neonSDOT, &neon, &portable}
	}
	return []*kernels{&neon, &portable}
}

// neon treats four registers as one vector. Its conversions from float16 take
// turns with the multiply-adds, so it does not repeat them for many tiles.
var neon = kernels{
	name: "NEON", lanes: 16, tileRows: 6, panel: 16,
	gemm: gemmNEON, gemmHalf: gemmHalfNEON, widenAbove: 18, peakFloat: peakFloatNEON,
	add: addNEON, multiply: multiplyNEON, rotate: rotateNEON, addProduct: addProductNEON,
	silu: siluNEON, gelu: geluNEON, geluTanh: geluTanhNEON, mish: mishNEON,
	sigmoid: sigmoidNEON, tanh: tanhNEON, ramp: rampNEON,
	moments: momentsNEON, standardize: standardizeNEON, softmax: softmaxNEON,
	dotRows: dotRowsNEON, addRows: addRowsNEON, trainingKernels: portableTraining,
	integerKernels: integerKernels{quantizeNEON, gemmInt8NEON, gemmInt4NEON, peakIntegerNEON, false},
}

var neonSDOT = neon.with("NEON SDOT", integerKernels{quantizeNEON, gemmInt8SDOT, gemmInt4SDOT, peakIntegerSDOT, false})
