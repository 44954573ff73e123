package mp3

import "math"

const bandCount = 22

// A layout says how a granule's values are coded: three regions of pairs, then quads of 0 and 1, then zeros.
type layout struct {
	bits              int
	pairsEnd, quadEnd int    // in lines
	splits            [2]int // the bands at which the second and third regions start
	tables            [3]table
	quadBook          int
}

// bestLayout finds the regions and tables that take the fewest bits. With no bands, one table serves all regions.
func bestLayout(values *[lines]int, bands []int) layout {
	l := layout{quadEnd: lines}
	for l.quadEnd > 0 && values[l.quadEnd-1]|values[l.quadEnd-2] == 0 {
		l.quadEnd -= 2
	}
	var quadBits [2]int
	for l.pairsEnd = l.quadEnd; l.pairsEnd >= 4; l.pairsEnd -= 4 {
		quad := values[l.pairsEnd-4 : l.pairsEnd]
		if quad[0]|quad[1]|quad[2]|quad[3] > 1 {
			break
		}
		for i, b := range quadBooks {
			quadBits[i] += int(b.lengths[quadOf(quad)])
		}
	}
	if quadBits[1] < quadBits[0] {
		l.quadBook = 1
	}
	l.bits = quadBits[l.quadBook] + l.chooseRegions(values[:l.pairsEnd], bands)
	for _, v := range values[:l.quadEnd] {
		l.bits += min(v, 1) // its sign
	}
	return l
}

// chooseRegions returns the bits that the pairs take, without their signs.
func (l *layout) chooseRegions(values []int, bands []int) int {
	var c costs
	if bands == nil {
		c.measure(0, values)
		only, bits := c.bestTable(0, 1)
		l.splits, l.tables = [2]int{1, 2}, [3]table{only, only, only}
		return bits
	}
	for band := range bandCount {
		c.measure(band, values[min(bands[band], len(values)):min(bands[band+1], len(values))])
	}
	var (
		lastTables [bandCount + 1]table
		lastBits   [bandCount + 1]int
	)
	for band := range lastTables {
		lastTables[band], lastBits[band] = c.bestTable(band, bandCount)
	}
	const maxFirstBands, maxSecondBands = 16, 8
	fewest := math.MaxInt
	for second := 1; second <= maxFirstBands; second++ {
		first, firstBits := c.bestTable(0, second)
		for third := second + 1; third <= min(second+maxSecondBands, bandCount); third++ {
			middle, middleBits := c.bestTable(second, third)
			if bits := firstBits + middleBits + lastBits[third]; bits < fewest && bands[third] != disputedEdge {
				fewest, l.splits, l.tables = bits, [2]int{second, third}, [3]table{first, middle, lastTables[third]}
			}
		}
	}
	return fewest
}

// costs holds sums over the bands before each, so that any run of bands is priced by a difference.
type costs struct {
	codeBits [bandCount + 1][bookCount]int
	escapes  [bandCount + 1]int
	largest  [bandCount]int // of each band alone
}

func (c *costs) measure(band int, values []int) {
	c.codeBits[band+1], c.escapes[band+1] = c.codeBits[band], c.escapes[band]
	for _, v := range values {
		c.largest[band] = max(c.largest[band], v)
		if v >= escape {
			c.escapes[band+1]++
		}
	}
	for i, b := range pairBooks {
		if b.largest < min(c.largest[band], escape) {
			continue
		}
		for line := 0; line < len(values); line += 2 {
			c.codeBits[band+1][i] += int(b.lengths[pairOf(values[line], values[line+1])])
		}
	}
}

func (c *costs) bestTable(from, to int) (best table, fewest int) {
	largest := 0
	for _, v := range c.largest[from:to] {
		largest = max(largest, v)
	}
	fewest = math.MaxInt
	for _, t := range tables {
		if t.largest < largest {
			continue
		}
		if bits := c.codeBits[to][t.book] - c.codeBits[from][t.book] + t.escapeBits*(c.escapes[to]-c.escapes[from]); bits < fewest {
			best, fewest = t, bits
		}
	}
	return best, fewest
}
