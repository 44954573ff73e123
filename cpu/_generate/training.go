package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (s isa) times(a Op, b reg.VecVirtual) reg.VecVirtual {
	product := s.vector()
	VMULPS(a, b, product)
	return product
}

// logisticSlope returns σ = 1/(1 + 2^exponent) and σ·(1 − σ), neither by a subtraction.
func (s isa) logisticSlope(exponent reg.VecVirtual) (sigma, slope reg.VecVirtual) {
	e, sigma := s.exp2(exponent), s.vector()
	VADDPS(constant(1), e, sigma)
	VDIVPS(sigma, s.load(constant(1)), sigma)
	return sigma, s.times(sigma, s.times(sigma, e))
}

// slopes writes kernels that multiply x by an activation's derivative at y.
func (s isa) slopes() {
	slope := func(name string, at func(y reg.VecVirtual) reg.VecVirtual) {
		s.inPlace(name+"Slope", []string{"y"}, func(x reg.VecVirtual, y []Mem) { VMULPS(at(s.load(y[0])), x, x) })
	}
	slope("sigmoid", func(y reg.VecVirtual) reg.VecVirtual {
		_, d := s.logisticSlope(s.times(constant(-math.Log2E), y))
		return d
	})
	slope("tanh", func(y reg.VecVirtual) reg.VecVirtual {
		_, d := s.logisticSlope(s.times(constant(-2*math.Log2E), y))
		return s.times(constant(4), d)
	})
	slope("silu", func(y reg.VecVirtual) reg.VecVirtual {
		sigma, d := s.logisticSlope(s.times(constant(-math.Log2E), y))
		VFMADD231PS(y, d, sigma)
		return sigma
	})
	slope("geluTanh", func(y reg.VecVirtual) reg.VecVirtual {
		const k, cubic = 2 * math.Sqrt2 / math.SqrtPi, 0.044715
		square := s.times(y, y)
		sigma, d := s.logisticSlope(s.times(y, s.polynomial(square, -math.Log2E*k*cubic, -math.Log2E*k)))
		VFMADD231PS(s.times(y, s.polynomial(square, 3*k*cubic, k)), d, sigma)
		return sigma
	})
	// Φ(y) + y·φ(y), where Φ is a half plus, with y's sign, a half less the tail.
	slope("gelu", func(y reg.VecVirtual) reg.VecVirtual {
		magnitude, tail, bell := s.normalTail(y)
		phi := s.load(constant(0.5))
		VSUBPS(tail, phi, phi)
		VXORPS(y, magnitude, magnitude)
		VXORPS(magnitude, phi, phi)
		VADDPS(constant(0.5), phi, phi)
		VFMADD231PS(s.times(constant(1/(math.Sqrt2*math.SqrtPi)), y), bell, phi)
		return phi
	})
	// With e = eʸ and n = e·(e + 2), it is (n + 4y·e·(e + 1)/(n + 2))/(n + 2).
	slope("mish", func(y reg.VecVirtual) reg.VecVirtual {
		held := s.vector()
		VMINPS(y, s.load(constant(20)), held)
		e := s.exp2(s.times(constant(math.Log2E), held))
		n, share := s.times(e, s.polynomial(e, 1, 2)), s.vector()
		VDIVPS(s.polynomial(n, 1, 2), s.load(constant(1)), share)
		VFMADD231PS(held, s.times(share, s.times(e, s.polynomial(e, 4, 4))), n)
		return s.times(share, n)
	})
	slope("squaredReLU", func(y reg.VecVirtual) reg.VecVirtual {
		VMAXPS(y, s.zero(), y)
		VADDPS(y, y, y)
		return y
	})
}

// softcap takes tanh as m/(m + 2) for m = e²ˣ − 1, which unlike the plain kernel is accurate near zero.
func (s isa) softcap() {
	s.inPlaceWith("softcap", nil, []string{"limit", "inverse"}, func(x reg.VecVirtual, _ []Mem, scalars []reg.VecVirtual) {
		f, whole := s.splitExponent(s.times(constant(2*math.Log2E), s.times(scalars[1], x)))
		power, m := s.scaleByPower(s.load(constant(1)), whole), s.vector()
		VSUBPS(constant(1), power, m)
		taylor := exp2Taylor(8)
		VFMADD231PS(s.times(f, s.polynomial(f, taylor[:len(taylor)-1]...)), power, m)
		VDIVPS(s.polynomial(m, 1, 2), m, x)
		VMULPS(scalars[0], x, x)
	})
}

func (s isa) updates() {
	blend := func(name string, added func(y Mem) reg.VecVirtual) {
		s.inPlaceWith(name, []string{"y"}, []string{"keep", "share"}, func(x reg.VecVirtual, y []Mem, factors []reg.VecVirtual) {
			VMULPS(factors[0], x, x)
			VFMADD231PS(added(y[0]), factors[1], x)
			// A moment that decays for long would become a slow denormal.
			VADDPS(constant(0x1p-100), x, x)
			VSUBPS(constant(0x1p-100), x, x)
		})
	}
	blend("blend", func(y Mem) reg.VecVirtual { return s.load(y) })
	blend("blendSquares", func(y Mem) reg.VecVirtual { return s.times(y, s.load(y)) })
	s.inPlaceWith("descend", []string{"y", "z"}, []string{"keep", "share", "epsilon"}, func(x reg.VecVirtual, yz []Mem, factors []reg.VecVirtual) {
		step := s.vector()
		VSQRTPS(yz[1], step)
		VADDPS(factors[2], step, step)
		VDIVPS(step, s.load(yz[0]), step)
		VMULPS(factors[0], x, x)
		VFMADD231PS(step, factors[1], x)
	})
}

func (s isa) largest() {
	s.begin("largest", "(x []float32, count int) (peak float32)")
	x := pointer("x")
	peak := s.load(Mem{Base: x})
	s.acrossRow(floats("count"), func(offset reg.Register) { VMAXPS(at(x, offset), peak, peak) })
	if s.lanes == avx512.lanes {
		upper := YMM()
		VEXTRACTF64X4(U8(1), peak, upper)
		VMAXPS(upper, peak.AsY(), peak.AsY())
	}
	other := XMM()
	VEXTRACTF128(U8(1), peak.AsY(), other)
	for _, swap := range []U8{0b01_00_11_10, 0b10_11_00_01} {
		VMAXPS(other, peak.AsX(), peak.AsX())
		VPERMILPS(swap, peak.AsX(), other)
	}
	VMAXPS(peak.AsX(), other, other)
	Store(other, Return("peak"))
	end()
}

func (s isa) exponentials() {
	s.begin("exponentials", "(dst, x []float32, count int, centre float32) (sum float32)")
	dst, x, centre, sum := pointer("dst"), pointer("x"), s.splat("centre"), s.zero()
	s.acrossRow(floats("count"), func(offset reg.Register) {
		v := s.load(at(x, offset))
		VSUBPS(centre, v, v)
		e := s.exp2(s.times(constant(math.Log2E), v))
		VMOVUPS(e, at(dst, offset))
		VADDPS(e, sum, sum)
	})
	Store(s.total(sum), Return("sum"))
	end()
}
