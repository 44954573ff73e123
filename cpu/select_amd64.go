//go:build !noasm

package cpu

import "github.com/klauspost/cpuid/v2"

// supportedKernels lists the sets that this processor runs, fastest first.
func supportedKernels() []*kernels {
	var sets []*kernels
	add := func(set *kernels, needs ...cpuid.FeatureID) {
		if cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3, cpuid.F16C) && cpuid.CPU.Supports(needs...) {
			sets = append(sets, set)
		}
	}
	add(&avx512VNNI, cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512VL, cpuid.AVX512BW, cpuid.AVX512VNNI)
	add(&avx512, cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512VL, cpuid.AVX512BW)
	add(&avx2VNNI, cpuid.AVXVNNI)
	add(&avx2)
	return append(sets, &portable)
}

var avx512 = kernels{
	name: "AVX-512", lanes: 16, tileRows: 12, panel: 32,
	gemm: gemmAVX512, gemmHalf: gemmHalfAVX512, peakFloat: peakFloatAVX512,
	add: addAVX512, multiply: multiplyAVX512, rotate: rotateAVX512, addProduct: addProductAVX512,
	silu: siluAVX512, gelu: geluAVX512, geluTanh: geluTanhAVX512, mish: mishAVX512,
	sigmoid: sigmoidAVX512, tanh: tanhAVX512, ramp: rampAVX512,
	moments: momentsAVX512, standardize: standardizeAVX512, softmax: softmaxAVX512,
	dotRows: dotRowsAVX2, addRows: addRowsAVX2, mix: mixAVX512,
	trainingKernels: trainingKernels{
		siluSlope: siluSlopeAVX512, geluSlope: geluSlopeAVX512, geluTanhSlope: geluTanhSlopeAVX512, mishSlope: mishSlopeAVX512,
		sigmoidSlope: sigmoidSlopeAVX512, tanhSlope: tanhSlopeAVX512, squaredReLUSlope: squaredReLUSlopeAVX512, softcap: softcapAVX512,
		blend: blendAVX512, blendSquares: blendSquaresAVX512, descend: descendAVX512,
		largest: largestAVX512, exponentials: exponentialsAVX512,
	},
	integerKernels: integerKernels{quantizeAVX2, gemmInt8AVX512, byGroup(gemmInt4By32AVX512, gemmInt4AVX512), peakIntegerAVX512, false},
}

var avx2 = kernels{
	name: "AVX2", lanes: 8, tileRows: 6, panel: 16,
	gemm: gemmAVX2, gemmHalf: gemmHalfAVX2, peakFloat: peakFloatAVX2,
	add: addAVX2, multiply: multiplyAVX2, rotate: rotateAVX2, addProduct: addProductAVX2,
	silu: siluAVX2, gelu: geluAVX2, geluTanh: geluTanhAVX2, mish: mishAVX2,
	sigmoid: sigmoidAVX2, tanh: tanhAVX2, ramp: rampAVX2,
	moments: momentsAVX2, standardize: standardizeAVX2, softmax: softmaxAVX2,
	dotRows: dotRowsAVX2, addRows: addRowsAVX2, mix: mixAVX2,
	trainingKernels: trainingKernels{
		siluSlope: siluSlopeAVX2, geluSlope: geluSlopeAVX2, geluTanhSlope: geluTanhSlopeAVX2, mishSlope: mishSlopeAVX2,
		sigmoidSlope: sigmoidSlopeAVX2, tanhSlope: tanhSlopeAVX2, squaredReLUSlope: squaredReLUSlopeAVX2, softcap: softcapAVX2,
		blend: blendAVX2, blendSquares: blendSquaresAVX2, descend: descendAVX2,
		largest: largestAVX2, exponentials: exponentialsAVX2,
	},
	integerKernels: integerKernels{quantizeAVX2, gemmInt8AVX2, byGroup(gemmInt4By32AVX2, gemmInt4AVX2), peakIntegerAVX2, false},
}

var (
	avx512VNNI = avx512.with("AVX-512 VNNI", integerKernels{quantizeAVX2, gemmInt8VNNI512, gemmInt4VNNI512, peakIntegerVNNI512, true})
	avx2VNNI   = avx2.with("AVX2 VNNI", integerKernels{quantizeAVX2, gemmInt8VNNI256, gemmInt4VNNI256, peakIntegerVNNI256, true})
)

// byGroup prefers the kernel that sums in 16 bits, which only groups of 32 cannot overflow.
func byGroup(by32, general integerProduct) integerProduct {
	return func(c []float32, cRow int, a []byte, aRow int, b []byte, rows, groups, group int) {
		if group == 32 {
			by32(c, cRow, a, aRow, b, rows, groups, group)
		} else {
			general(c, cRow, a, aRow, b, rows, groups, group)
		}
	}
}
