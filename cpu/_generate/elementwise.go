package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// inPlace writes a kernel that updates each vector of a tile x from the same
// place in the other tiles.
func (s isa) inPlace(name string, others []string, update func(x reg.VecVirtual, others []Mem)) {
	s.inPlaceWith(name, others, nil, func(x reg.VecVirtual, others []Mem, _ []reg.VecVirtual) { update(x, others) })
}

// inPlaceWith is inPlace for a kernel that takes scalars too.
func (s isa) inPlaceWith(name string, others, scalars []string, update func(x reg.VecVirtual, others []Mem, scalars []reg.VecVirtual)) {
	tiles := append([]string{"x"}, others...)
	signature := "("
	for _, tile := range tiles {
		signature += fmt.Sprintf("%s []float32, %[1]sRow int, ", tile)
	}
	signature += "rows, columns int"
	for _, scalar := range scalars {
		signature += ", " + scalar + " float32"
	}
	s.begin(name, signature+")")
	var splats []reg.VecVirtual
	for _, scalar := range scalars {
		splats = append(splats, s.splat(scalar))
	}
	var bases, strides []reg.Register
	for _, tile := range tiles {
		bases, strides = append(bases, pointer(tile)), append(strides, floats(tile+"Row"))
	}
	width := floats("columns")
	repeat("row", integer("rows"), func() {
		s.acrossRow(width, func(offset reg.Register) {
			var places []Mem
			for _, base := range bases {
				places = append(places, at(base, offset))
			}
			x := s.load(places[0])
			update(x, places[1:], splats)
			VMOVUPS(x, places[0])
		})
		for i, base := range bases {
			ADDQ(strides[i], base)
		}
	})
	end()
}

func (s isa) elementwise() {
	s.inPlace("add", []string{"y"}, func(x reg.VecVirtual, y []Mem) { VADDPS(y[0], x, x) })
	s.inPlace("multiply", []string{"y"}, func(x reg.VecVirtual, y []Mem) { VMULPS(y[0], x, x) })
	s.inPlace("addProduct", []string{"y", "z"}, func(x reg.VecVirtual, yz []Mem) { VFMADD231PS(yz[1], s.load(yz[0]), x) })
	s.inPlaceWith("ramp", []string{"y"}, []string{"above", "below"}, func(x reg.VecVirtual, y []Mem, slopes []reg.VecVirtual) {
		value := s.load(y[0])
		VMULPS(slopes[0], value, x)
		VMULPS(slopes[1], value, value)
		VMAXPS(value, x, x)
	})
	s.inPlace("rotate", []string{"angles"}, func(x reg.VecVirtual, angles []Mem) {
		const swapPairs = U8(0b10_11_00_01)
		cos, sin, swapped := s.vector(), s.vector(), s.vector()
		VMOVSLDUP(angles[0], cos)
		VMOVSHDUP(angles[0], sin)
		VPERMILPS(swapPairs, x, swapped)
		VMULPS(sin, swapped, swapped)
		VFMADDSUB213PS(swapped, cos, x)
	})
}

func (s isa) activations() {
	// gate divides x by 1 + 2^(x·slope).
	gate := func(x reg.VecVirtual, slope Op) {
		exponent := s.vector()
		VMULPS(slope, x, exponent)
		e := s.exp2(exponent)
		VADDPS(constant(1), e, e)
		VDIVPS(e, x, x)
	}
	s.inPlace("silu", nil, func(x reg.VecVirtual, _ []Mem) { gate(x, constant(-math.Log2E)) })

	// logistic sets x to height/(1 + 2^(x·slope)).
	logistic := func(x reg.VecVirtual, height, slope float32) {
		VMULPS(constant(slope), x, x)
		e := s.exp2(x)
		VADDPS(constant(1), e, e)
		VDIVPS(e, s.load(constant(height)), x)
	}
	s.inPlace("sigmoid", nil, func(x reg.VecVirtual, _ []Mem) { logistic(x, 1, -math.Log2E) })
	s.inPlace("tanh", nil, func(x reg.VecVirtual, _ []Mem) {
		logistic(x, 2, -2*math.Log2E)
		VSUBPS(constant(1), x, x)
	})

	s.inPlace("geluTanh", nil, func(x reg.VecVirtual, _ []Mem) {
		const k = -2 * math.Log2E * math.Sqrt2 / math.SqrtPi
		square := s.vector()
		VMULPS(x, x, square)
		gate(x, s.polynomial(square, 0.044715*k, k))
	})

	// x·Φ(x) = max(x, 0) − |x|·erfc(|x|/√2)/2.
	s.inPlace("gelu", nil, func(x reg.VecVirtual, _ []Mem) {
		magnitude, tail, _ := s.normalTail(x)
		VMAXPS(constant(0), x, x)
		VFNMADD231PS(tail, magnitude, x)
	})

	// tanh(softplus(x)) = n/(n + 2), where n = eˣ·(eˣ + 2). It is 1 long before n overflows.
	s.inPlace("mish", nil, func(x reg.VecVirtual, _ []Mem) {
		exponent, n, denominator := s.vector(), s.vector(), s.vector()
		VMINPS(constant(20), x, exponent)
		VMULPS(constant(math.Log2E), exponent, exponent)
		e := s.exp2(exponent)
		VADDPS(constant(2), e, n)
		VMULPS(e, n, n)
		VADDPS(constant(2), n, denominator)
		VDIVPS(denominator, n, n)
		VMULPS(n, x, x)
	})
}

// normalTail returns |x|, erfc(|x|/√2)/2 by Abramowitz and Stegun 7.1.26, and e^(−x²/2).
func (s isa) normalTail(x reg.VecVirtual) (magnitude, tail, bell reg.VecVirtual) {
	magnitude, exponent := s.vector(), s.vector()
	VANDPS(bits(math.MaxInt32), x, magnitude)
	t := s.load(constant(1))
	VDIVPS(s.polynomial(magnitude, 0.3275911/math.Sqrt2, 1), t, t)
	tail = s.polynomial(t, 1.061405429/2, -1.453152027/2, 1.421413741/2, -0.284496736/2, 0.254829592/2)
	VMULPS(t, tail, tail)
	VMULPS(x, x, exponent)
	VMULPS(constant(-math.Log2E/2), exponent, exponent)
	bell = s.exp2(exponent)
	VMULPS(bell, tail, tail)
	return magnitude, tail, bell
}

// narrow converts whole vectors of float32 to float16, rounding to nearest.
func narrow() {
	TEXT("narrowF16C", NOSPLIT, "func(dst []uint16, src []float32, vectors int)")
	Pragma("noescape")
	dst, src := pointer("dst"), pointer("src")
	repeat("vector", integer("vectors"), func() {
		VCVTPS2PH(U8(0), avx2.load(Mem{Base: src}), Mem{Base: dst})
		ADDQ(U8(avx2.vectorBytes()), src)
		ADDQ(U8(avx2.vectorBytes()/2), dst)
	})
	end()
}
