package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const queryArguments = "(dst, x, y []float32, yRow, rows, columns int)"

// dotRows takes four rows at a time, whose sums hide each other's latency and share the adding of their lanes.
func (s isa) dotRows() {
	s.begin("dotRows", queryArguments)
	dst, x, y, yRow, bytes := pointer("dst"), pointer("x"), pointer("y"), floats("yRow"), floats("columns")
	rows, yRow3 := integer("rows"), GP64()
	LEAQ(Mem{Base: yRow, Index: yRow, Scale: 2}, yRow3)
	Label("four")
	CMPQ(rows, U8(rowsPerPointer))
	JLT(LabelRef("rest"))
	sums := [rowsPerPointer]reg.VecVirtual{s.zero(), s.zero(), s.zero(), s.zero()}
	own := tileRows{rowAddressing{aRow: yRow, aRow3: yRow3}, []reg.Register{clone(y)}}
	next := tileRows{own.rowAddressing, []reg.Register{clone(y)}}
	next.advance(bytes)
	s.across("quad", bytes, func(offset reg.Register) {
		query := s.load(at(x, offset))
		for row, sum := range sums {
			VFMADD231PS(own.at(row, 0), query, sum)
			PREFETCHT0(next.at(row, 0)) // the next head's, since rows are too far apart for the processor to guess
		}
		own.advance(U8(s.vectorBytes()))
		next.advance(U8(s.vectorBytes()))
	})
	VMOVUPS(totals(sums), Mem{Base: dst})
	ADDQ(U8(rowsPerPointer*floatBytes), dst)
	LEAQ(Mem{Base: y, Index: yRow, Scale: rowsPerPointer}, y)
	SUBQ(U8(rowsPerPointer), rows)
	JNZ(LabelRef("four"))
	end()

	Label("rest")
	repeat("row", rows, func() {
		sum := s.zero()
		s.acrossRow(bytes, func(offset reg.Register) { VFMADD231PS(at(y, offset), s.load(at(x, offset)), sum) })
		VMOVSS(s.total(sum), Mem{Base: dst})
		ADDQ(U8(floatBytes), dst)
		ADDQ(yRow, y)
	})
	end()
}

// totals adds the lanes of each of four vectors of AVX2.
func totals(v [4]reg.VecVirtual) reg.Register {
	VHADDPS(v[1], v[0], v[0])
	VHADDPS(v[3], v[2], v[2])
	VHADDPS(v[2], v[0], v[0])
	x := XMM()
	VEXTRACTF128(U8(1), v[0], x)
	VADDPS(v[0].AsX(), x, x)
	return x
}

// addRows keeps in registers the sums of 64 columns at a time, which is the usual head, and then of a vector at a time.
func (s isa) addRows() {
	const headBytes = 64 * floatBytes
	s.begin("addRows", queryArguments)
	dst, y, yRow, left := pointer("dst"), pointer("y"), floats("yRow"), floats("columns")
	for _, bytes := range []int{headBytes, s.vectorBytes()} {
		again, done := fmt.Sprint("columns", bytes), fmt.Sprint("done", bytes)
		Label(again)
		CMPQ(left, U32(bytes))
		JLT(LabelRef(done))
		s.addColumns(dst, clone(y), yRow, bytes)
		ADDQ(U32(bytes), dst)
		ADDQ(U32(bytes), y)
		SUBQ(U32(bytes), left)
		JMP(LabelRef(again))
		Label(done)
	}
	end()
}

func (s isa) addColumns(dst, y, yRow reg.Register, bytes int) {
	sums := make([]reg.VecVirtual, bytes/s.vectorBytes())
	for i := range sums {
		sums[i] = s.load(Mem{Base: dst, Disp: i * s.vectorBytes()})
	}
	x := pointer("x")
	repeat(fmt.Sprint("row", bytes), integer("rows"), func() {
		weight := s.vector()
		VBROADCASTSS(Mem{Base: x}, weight)
		for i, sum := range sums {
			VFMADD231PS(Mem{Base: y, Disp: i * s.vectorBytes()}, weight, sum)
		}
		for line := 0; line < bytes; line += cacheLine {
			PREFETCHT0(Mem{Base: y, Disp: bytes + line})
		}
		ADDQ(U8(floatBytes), x)
		ADDQ(yRow, y)
	})
	for i, sum := range sums {
		VMOVUPS(sum, Mem{Base: dst, Disp: i * s.vectorBytes()})
	}
}
