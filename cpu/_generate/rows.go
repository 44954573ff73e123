package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// rowsPerPointer is how many rows x86 addressing reaches from one register,
// given the stride and its triple.
const rowsPerPointer = 4

// rowAddressing walks the rows of a product's left operand a and its result c.
// Strides are in bytes.
type rowAddressing struct{ c, cRow, a, aRow, aRow3 reg.Register }

func newRowAddressing(aRow reg.Register) rowAddressing {
	r := rowAddressing{c: pointer("c"), cRow: floats("cRow"), a: pointer("a"), aRow: aRow, aRow3: GP64()}
	LEAQ(Mem{Base: aRow, Index: aRow, Scale: 2}, r.aRow3)
	return r
}

// eachTile writes the rest of a kernel. The last tile has its own code for each
// height, so that no work is wasted.
func (r rowAddressing) eachTile(tileRows int, tile func(height int)) {
	rows := integer("rows")
	Label("next")
	CMPQ(rows, U8(tileRows))
	JLT(LabelRef("rest"))
	tile(tileRows)
	for _, walk := range [][2]reg.Register{{r.a, r.aRow}, {r.c, r.cRow}} {
		advance := GP64()
		IMUL3Q(U8(tileRows), walk[1], advance)
		ADDQ(advance, walk[0])
	}
	SUBQ(U8(tileRows), rows)
	JMP(LabelRef("next"))

	Label("rest")
	for height := 1; height < tileRows; height++ {
		other := fmt.Sprint("not", height)
		CMPQ(rows, U8(height))
		JNE(LabelRef(other))
		tile(height)
		end()
		Label(other)
	}
	end()
}

// tileRows points into each row of a tile of a.
type tileRows struct {
	rowAddressing
	bases []reg.Register
}

func (r rowAddressing) pointers(height int) tileRows {
	bases := []reg.Register{clone(r.a)}
	for len(bases)*rowsPerPointer < height {
		next := GP64()
		LEAQ(Mem{Base: bases[len(bases)-1], Index: r.aRow, Scale: rowsPerPointer}, next)
		bases = append(bases, next)
	}
	return tileRows{r, bases}
}

func (t tileRows) at(row, offset int) Mem {
	place := [rowsPerPointer]Mem{{}, {Index: t.aRow, Scale: 1}, {Index: t.aRow, Scale: 2}, {Index: t.aRow3, Scale: 1}}[row%rowsPerPointer]
	place.Base, place.Disp = t.bases[row/rowsPerPointer], offset
	return place
}

func (t tileRows) advance(bytes Op) {
	for _, base := range t.bases {
		ADDQ(bytes, base)
	}
}

// prefetch asks for the weights that will be wanted soon, at the rate that they are used.
func prefetch(weights reg.Register, bytes int) {
	const ahead = 2048
	for line := 0; line < bytes; line += cacheLine {
		PREFETCHT0(Mem{Base: weights, Disp: ahead + line})
	}
}
