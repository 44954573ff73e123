package mp3

import (
	"math"
	"sort"
)

const (
	unitGain = 210 // the gain at which a step is 1; four more double it
	// minGain keeps the noise well under that of 16 bits. Finer steps would only code rounding errors.
	minGain, maxGain = 120, 255
	maxValue         = escape + 1<<13 - 1
	maxGranuleBits   = 1<<12 - 1
	// rounding is under a half since the decoder's power of 4/3 moves the midpoint between two steps.
	rounding = 0.4054
)

// A granule is a spectrum, quantised with one step for all its bands.
type granule struct {
	spectrum [lines]float64
	values   [lines]int // without signs
	gain     int
	layout
}

// fit takes the finest step that needs no more than the given bits.
func (g *granule) fit(bits int, bands []int) {
	var (
		compressed [lines]float64
		peak       float64
	)
	for i, x := range g.spectrum {
		root := math.Sqrt(math.Abs(x))
		compressed[i] = root * math.Sqrt(root)
		peak = max(peak, compressed[i])
	}
	fits := func(gain int) bool {
		scale := math.Exp2(float64(unitGain-gain) * 3 / 16)
		if peak*scale > maxValue {
			return false
		}
		for i, x := range compressed {
			g.values[i] = int(x*scale + rounding)
		}
		g.gain, g.layout = gain, bestLayout(&g.values, bands)
		return g.bits <= min(bits, maxGranuleBits)
	}
	// At maxGain all values are zero, which always fits.
	fits(minGain + sort.Search(maxGain-minGain, func(i int) bool { return fits(minGain + i) }))
}

func (g *granule) writeSideInfo(w *bitWriter, v version) {
	w.put(g.bits, 12)
	w.put(g.pairsEnd/2, 9)
	w.put(g.gain, 8)
	if v == mpeg1 {
		w.put(0, 4) // no scale factors
	} else {
		w.put(0, 9)
	}
	w.put(0, 1) // a long block
	for _, t := range g.tables {
		w.put(t.number, 5)
	}
	w.put(g.splits[0]-1, 4)
	w.put(g.splits[1]-g.splits[0]-1, 3)
	if v == mpeg1 {
		w.put(0, 1) // no pre-emphasis
	}
	w.put(0, 1) // the scale factors' unit
	w.put(g.quadBook, 1)
}

func (g *granule) writeValues(w *bitWriter, bands []int) {
	for line, region := 0, 0; line < g.pairsEnd; line += 2 {
		if bands != nil && region < len(g.splits) && line == bands[g.splits[region]] {
			region++
		}
		t := g.tables[region]
		w.putCode(pairBooks[t.book], int(pairOf(g.values[line], g.values[line+1])))
		for i := line; i < line+2; i++ {
			if g.values[i] >= escape {
				w.put(g.values[i]-escape, t.escapeBits)
			}
			g.writeSign(w, i)
		}
	}
	for line := g.pairsEnd; line < g.quadEnd; line += 4 {
		w.putCode(quadBooks[g.quadBook], quadOf(g.values[line:]))
		for i := line; i < line+4; i++ {
			g.writeSign(w, i)
		}
	}
}

func (g *granule) writeSign(w *bitWriter, line int) {
	if g.values[line] != 0 {
		w.put(int(math.Float64bits(g.spectrum[line])>>63), 1)
	}
}
