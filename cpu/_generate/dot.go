package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A dotSet is a way to multiply bytes, four to a lane, into 32-bit sums.
type dotSet struct {
	isa
	vnni bool
}

var dotSets = []dotSet{
	{isa{"VNNI512", 16, 12, nil}, true},
	{isa{"VNNI256", 8, 6, nil}, true},
	{isa{"AVX512", 16, 12, nil}, false},
	{isa{"AVX2", 8, 4, nil}, false},
}

// accumulate adds weights·input to each sum.
func (d dot) accumulate(sums, weights [2]reg.Register, input reg.Register) {
	wide := d.lanes == avx512.lanes
	products, magnitudes := d.register(3), d.register(4)
	if !d.vnni && d.bits == 8 {
		VPABSB(input, magnitudes)
		if wide {
			VPMOVB2M(input, reg.K1)
		}
	}
	for i, sum := range sums {
		switch {
		case d.vnni && wide:
			VPDPBUSD(input, weights[i], sum)
			continue
		case d.vnni:
			narrowDot(input, weights[i], sum)
			continue
		case d.short:
			VPMADDUBSW(input, weights[i], products)
			VPADDW(products, sum, sum)
			continue
		case d.bits == 4:
			VPMADDUBSW(input, weights[i], products)
		// VPMADDUBSW saturates unless its unsigned side is below 128, so that side is
		// the input's magnitude, and the weights take its sign.
		case wide:
			VMOVAPS(weights[i], products)
			VPSUBB(weights[i], d.register(5), reg.K1, products)
			VPMADDUBSW(products, magnitudes, products)
		default:
			VPSIGNB(input, weights[i], products)
			VPMADDUBSW(products, magnitudes, products)
		}
		VPMADDWD(bits(0x00010001), products, products)
		VPADDD(products, sum, sum)
	}
}

// narrowDot is VPDPBUSD in its AVX encoding, which Go's assembler lacks.
func narrowDot(input, weights, sum reg.Register) {
	d, w, x := number(sum), number(weights), number(input)
	prefix := 0xc4 | (^d>>3&1<<7|1<<6|^x>>3&1<<5|0b00010)<<8 | (^w&15<<3|0b101)<<16 | 0x50<<24
	Instruction(&ir.Instruction{Opcode: "LONG", Operands: []Op{U32(prefix)}})
	Instruction(&ir.Instruction{Opcode: "BYTE", Operands: []Op{U8(0xc0 | d&7<<3 | x&7)}})
}

func number(r reg.Register) uint32 { return uint32(r.(reg.Physical).PhysicalIndex()) }

type dot struct {
	dotSet
	rowAddressing
	bits int
	// short sums have 16 bits, which hold their half of 32 products of 4 bits by 8.
	short bool
}

// register numbers downwards from the last, while sums take them from the first.
func (d dot) register(index int) reg.Register {
	if d.lanes == avx512.lanes {
		return d.physical(31 - index)
	}
	return d.physical(15 - index)
}

func (d dot) physical(index int) reg.Register {
	spec := reg.S256
	if d.lanes == avx512.lanes {
		spec = reg.S512
	}
	return reg.Vector.Lookup(reg.Index(index), spec)
}

// product multiplies quantised rows by one quantised panel. Integer sums stay
// in registers for a group, and are then scaled and added to c.
func (s dotSet) product(name string, bits int, short bool) {
	s.begin(name, "(c []float32, cRow int, a []byte, aRow int, b []byte, rows, groups, group int)")
	d := dot{s, newRowAddressing(integer("aRow")), bits, short}
	d.eachTile(s.tileRows, d.tile)
}

func (d dot) tile(height int) {
	sums := make([][2]reg.Register, height)
	for row := range sums {
		sums[row] = [2]reg.Register{d.physical(2 * row), d.physical(2*row + 1)}
	}
	weights, input := [2]reg.Register{d.register(0), d.register(1)}, d.register(2)
	if !d.vnni {
		VXORPS(d.register(5), d.register(5), d.register(5))
	}
	eachPlace := func(c reg.Register, body func(row, half int, place Mem)) {
		for row := range sums {
			for half := range 2 {
				body(row, half, Mem{Base: c, Disp: half * d.vectorBytes()})
			}
			ADDQ(d.cRow, c)
		}
	}
	VXORPS(input, input, input)
	eachPlace(clone(d.c), func(_, _ int, place Mem) { VMOVUPS(input, place) })

	rows, b := d.pointers(height), pointer("b")
	repeat(fmt.Sprint("group", height), integer("groups"), func() {
		for row, pair := range sums {
			if d.short {
				VXORPS(pair[0], pair[0], pair[0])
			} else {
				VPBROADCASTD(rows.at(row, 0), pair[0])
			}
			VMOVAPS(pair[0], pair[1])
		}
		octets := integer("group")
		SHRQ(U8(3), octets)
		repeat(fmt.Sprint("octet", height), octets, func() {
			for quad := range 2 {
				d.loadWeights(weights, b, quad)
				for row, pair := range sums {
					VPBROADCASTD(rows.at(row, 4+4*quad), input)
					d.accumulate(pair, weights, input)
				}
			}
			bytes := d.vectorBytes() * d.bits / 2
			prefetch(b, bytes)
			ADDQ(U32(bytes), b)
			rows.advance(U8(8))
		})

		for half, scales := range weights {
			VMOVUPS(Mem{Base: b, Disp: half * d.vectorBytes()}, scales)
		}
		eachPlace(clone(d.c), func(row, half int, place Mem) {
			sum := sums[row][half]
			if half == 0 {
				VBROADCASTSS(rows.at(row, 4), input)
			}
			if d.short {
				d.widen(sum, rows.at(row, -shortGroup), half == 0)
			}
			VCVTDQ2PS(sum, sum)
			VMULPS(weights[half], sum, sum)
			VFMADD213PS(place, input, sum)
			VMOVUPS(sum, place)
		})
		ADDQ(U32(2*d.vectorBytes()), b)
		rows.advance(U8(8))
	})
}

const shortGroup = 32

// widen joins a short sum's halves, and adds the group's bias.
func (d dot) widen(sum reg.Register, bias Mem, load bool) {
	if load {
		VPBROADCASTD(bias, d.register(3))
	}
	VPMADDWD(bits(0x00010001), sum, sum)
	VPADDD(d.register(3), sum, sum)
}

// loadWeights takes the first or second four of eight inputs.
func (d dot) loadWeights(weights [2]reg.Register, b reg.Register, quad int) {
	for half, w := range weights {
		if d.bits == 8 {
			VMOVUPS(Mem{Base: b, Disp: (2*quad + half) * d.vectorBytes()}, w)
			continue
		}
		VMOVUPS(Mem{Base: b, Disp: half * d.vectorBytes()}, w)
		if quad == 1 {
			VPSRLD(U8(4), w, w)
		}
		VANDPS(bits(0x0f0f0f0f), w, w)
	}
}
