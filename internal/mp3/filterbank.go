package mp3

import "math"

const (
	subbands = 32
	slots    = 18               // the samples of one subband in a granule
	lines    = subbands * slots // the samples of a granule, and the lines of its spectrum
	taps     = 512
)

// A filterBank turns each granule into a spectrum. All blocks are long ones.
type filterBank struct {
	input   [taps - subbands + lines]float64 // oldest first
	subband [subbands][2 * slots]float64     // the last granule, then this one
}

// The cosines repeat with the opposite sign every 64 taps, so the window takes that sign and is folded to 64 values.
var window = func() (w [taps]float64) {
	for n := range w {
		w[n] = float64(lowPass[min(n, taps-n)]) / 65536 / subbands * float64(1-n/64%2*2)
	}
	return w
}()

var modulation = func() (m [subbands][64]float64) {
	for band := range m {
		for n := range m[band] {
			m[band][n] = math.Cos(float64((2*band+1)*(n-16)) * math.Pi / 64)
		}
	}
	return m
}()

// mdct includes the sine window and the scale.
var mdct = func() (m [slots][2 * slots]float64) {
	for line := range m {
		for n := range m[line] {
			sine := math.Sin((float64(n) + 0.5) * math.Pi / (2 * slots))
			m[line][n] = sine * math.Cos(float64((2*n+1+slots)*(2*line+1))*math.Pi/(4*slots)) * 2 / slots
		}
	}
	return m
}()

// aliasTangents give the rotations between the lines on either side of a boundary of subbands.
var aliasTangents = [...]float64{-0.6, -0.535, -0.33, -0.185, -0.095, -0.041, -0.0142, -0.0037}

func (f *filterBank) analyse(granule []float64, spectrum *[lines]float64) {
	copy(f.input[:], f.input[lines:])
	copy(f.input[taps-subbands:], granule)
	for slot := range slots {
		f.split(slot)
	}
	for band := range f.subband {
		samples := f.subband[band][:]
		for line := range slots {
			spectrum[band*slots+line] = dot(mdct[line][:], samples)
		}
		copy(samples, samples[slots:])
	}
	for i, tangent := range aliasTangents {
		cos := 1 / math.Sqrt(1+tangent*tangent)
		for edge := slots; edge < lines; edge += slots {
			below, above := spectrum[edge-1-i], spectrum[edge+i]
			spectrum[edge-1-i], spectrum[edge+i] = cos*(below+tangent*above), cos*(above-tangent*below)
		}
	}
}

// split makes one sample of each subband.
func (f *filterBank) split(slot int) {
	recent := (*[taps]float64)(f.input[slot*subbands:])
	var folded [64]float64
	for n := range taps {
		folded[n%64] += window[n] * recent[taps-1-n]
	}
	for band := range subbands {
		x := dot(modulation[band][:], folded[:])
		if band&slot&1 == 1 { // Odd subbands come out with their frequencies reversed.
			x = -x
		}
		f.subband[band][slots+slot] = x
	}
}

func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}
