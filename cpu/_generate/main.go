// Command generate writes the x86-64 assembly of the cpu and half packages.
// It is a module of its own so that users never download avo.
package main

import (
	"flag"

	. "github.com/mmcloughlin/avo/build"
)

var half = flag.Bool("half", false, "write the half package's conversion in place of the kernels")

func main() {
	flag.Parse()
	ConstraintExpr("amd64,!noasm")
	if *half {
		narrow()
	} else {
		for _, set := range []isa{avx2, avx512} {
			set.gemm("gemm", "float32")
			set.gemm("gemmHalf", "uint16")
			set.elementwise()
			set.activations()
			set.moments()
			set.standardize()
			set.softmax()
			set.mix()
			set.slopes()
			set.softcap()
			set.updates()
			set.largest()
			set.exponentials()
		}
		// These mostly wait on memory, so AVX-512 uses them too.
		avx2.dotRows()
		avx2.addRows()
		for _, set := range dotSets {
			set.product("gemmInt8", 8, false)
			set.product("gemmInt4", 4, false)
			if !set.vnni {
				set.product("gemmInt4By32", 4, true)
			}
			set.peaks()
		}
		quantize()
	}
	Generate()
}
