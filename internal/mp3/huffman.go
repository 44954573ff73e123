package mp3

import (
	"maps"
	"slices"
	"strings"
)

// escape is the largest value in a tree. In tables with escape bits, the rest of a value follows it.
const escape = 15

// A book gives the code of each pair x<<4 | y.
type book struct {
	codes   [256]uint32
	lengths [256]uint8
	largest int
}

func newBook(tree string) *book {
	digit := func(i int) int { return strings.IndexByte("0123456789abcdefghij", tree[i]) }
	b := &book{}
	var next uint32 // left-aligned
	for i := 0; i < len(tree); i += 3 {
		pair, length := digit(i)<<4|digit(i+1), digit(i+2)
		b.codes[pair], b.lengths[pair] = next>>(32-length), uint8(length)
		b.largest = max(b.largest, digit(i))
		next += 1 << (32 - length)
	}
	return b
}

// A table is a way to code a region's pairs.
type table struct {
	number     int
	book       int // in pairBooks
	escapeBits int
	largest    int
}

const bookCount = 16

var (
	quadBooks         = [2]*book{newBook(quadTrees[0]), newBook(quadTrees[1])}
	pairBooks, tables = newTables()
)

func newTables() (books [bookCount]*book, all []table) {
	books[0], all = &book{}, []table{{}} // Table 0 codes zeros in no bits.
	for i, first := range slices.Sorted(maps.Keys(pairTrees)) {
		b := newBook(pairTrees[first])
		books[i+1] = b
		sharers := 1
		if escapeBits[first] > 0 {
			sharers = 8
		}
		for number := first; number < first+sharers; number++ {
			all = append(all, table{number, i + 1, escapeBits[number], b.largest + 1<<escapeBits[number] - 1})
		}
	}
	return books, all
}

func pairOf(x, y int) uint8 { return uint8(min(x, escape)<<4 | min(y, escape)) }

func quadOf(v []int) int { return v[0]<<3 | v[1]<<2 | v[2]<<1 | v[3] }

// A bitWriter appends bits, the highest first.
type bitWriter struct {
	bytes   []byte
	pending uint64
	count   int // of the bits pending
}

func (w *bitWriter) put(value, bits int) {
	w.pending = w.pending<<bits | uint64(value)
	for w.count += bits; w.count >= 8; w.count -= 8 {
		w.bytes = append(w.bytes, byte(w.pending>>(w.count-8)))
	}
}

func (w *bitWriter) putCode(b *book, symbol int) { w.put(int(b.codes[symbol]), int(b.lengths[symbol])) }

// padTo adds zeros until there are size bytes.
func (w *bitWriter) padTo(size int) {
	w.put(0, -w.count&7)
	w.bytes = append(w.bytes, make([]byte, size-len(w.bytes))...)
}
