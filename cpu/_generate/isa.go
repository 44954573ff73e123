package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An isa is an instruction set for which every kernel is written.
type isa struct {
	name     string
	lanes    int
	tileRows int // as many as leave registers for two vectors of weights and an input
	vector   func() reg.VecVirtual
}

var (
	avx2   = isa{"AVX2", 8, 6, YMM}
	avx512 = isa{"AVX512", 16, 12, ZMM}
)

const floatBytes, cacheLine = 4, 64

func (s isa) vectorBytes() int { return s.lanes * floatBytes }

func (s isa) begin(name, signature string) {
	TEXT(name+s.name, NOSPLIT, "func"+signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

func pointer(name string) reg.Register { return Load(Param(name).Base(), GP64()) }

func integer(name string) reg.Register { return Load(Param(name), GP64()) }

// floats loads a count of floats as a count of bytes.
func floats(name string) reg.Register {
	r := integer(name)
	SHLQ(U8(2), r)
	return r
}

func (s isa) splat(name string) reg.VecVirtual {
	v := s.vector()
	VBROADCASTSS(Load(Param(name), XMM()), v)
	return v
}

func (s isa) load(from Op) reg.VecVirtual {
	v := s.vector()
	VMOVUPS(from, v)
	return v
}

func (s isa) zero() reg.VecVirtual {
	v := s.vector()
	VXORPS(v, v, v)
	return v
}

var constants = map[uint32]Mem{}

// bits returns a vector in memory with that pattern in every lane.
func bits(pattern uint32) Mem {
	if _, made := constants[pattern]; !made {
		constants[pattern] = GLOBL(fmt.Sprintf("c%08x", pattern), RODATA|NOPTR)
		for offset := 0; offset < avx512.vectorBytes(); offset += 8 {
			DATA(offset, U64(uint64(pattern)<<32|uint64(pattern)))
		}
	}
	return constants[pattern]
}

func constant(value float32) Mem { return bits(math.Float32bits(value)) }

// polynomial evaluates by Horner's rule, highest power first.
func (s isa) polynomial(x Op, coefficients ...float32) reg.VecVirtual {
	p := s.load(constant(coefficients[0]))
	for _, c := range coefficients[1:] {
		VFMADD213PS(constant(c), x, p)
	}
	return p
}

// exp2 returns 2^x to within 2e-7. It clamps x to ±100, which keeps products
// clear of overflow and of slow denormals, and it lets NaN through.
func (s isa) exp2(x Op) reg.VecVirtual {
	f, whole := s.splitExponent(x)
	return s.scaleByPower(s.polynomial(f, exp2Taylor(7)...), whole)
}

func (s isa) splitExponent(x Op) (fraction, whole reg.VecVirtual) {
	const nearest = U8(8)
	f, high, whole := s.load(constant(-100)), s.load(constant(100)), s.vector()
	VMAXPS(x, f, f)
	VMINPS(f, high, f)
	if s.lanes == avx512.lanes {
		VRNDSCALEPS(nearest, f, whole)
	} else {
		VROUNDPS(nearest, f, whole)
	}
	VSUBPS(whole, f, f)
	return f, whole
}

func exp2Taylor(terms int) []float32 {
	taylor := make([]float32, terms)
	for k, term := 0, 1.0; k < terms; k++ {
		taylor[terms-1-k] = float32(term)
		term *= math.Ln2 / float64(k+1)
	}
	return taylor
}

// scaleByPower multiplies p by 2^whole, and uses whole up.
func (s isa) scaleByPower(p, whole reg.VecVirtual) reg.VecVirtual {
	if s.lanes == avx512.lanes {
		VSCALEFPS(whole, p, p)
		return p
	}
	const bias, mantissaBits = 127, 23
	VCVTPS2DQ(whole, whole)
	VPADDD(bits(bias), whole, whole)
	VPSLLD(U8(mantissaBits), whole, whole)
	VMULPS(whole, p, p)
	return p
}

// repeat runs body count times, at least once, and uses count up.
func repeat(label string, count reg.Register, body func()) {
	Label(label)
	body()
	DECQ(count)
	JNZ(LabelRef(label))
}

// acrossRow runs body with the byte offset of each vector that a row touches.
func (s isa) acrossRow(bytes reg.Register, body func(offset reg.Register)) {
	s.across("vector", bytes, body)
}

func (s isa) across(label string, bytes reg.Register, body func(offset reg.Register)) {
	offset := GP64()
	XORQ(offset, offset)
	Label(label)
	body(offset)
	ADDQ(U8(s.vectorBytes()), offset)
	CMPQ(offset, bytes)
	JLT(LabelRef(label))
}

func at(base, offset reg.Register) Mem { return Mem{Base: base, Index: offset, Scale: 1} }

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}
