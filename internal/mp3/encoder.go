// Package mp3 encodes speech as mono MPEG audio layer III, at a constant bit rate.
//
// Each frame holds all its own data, so it can leave as soon as its samples have come.
package mp3

import (
	"math"

	"github.com/syrinx/syrinx/internal/audio"
)

const (
	// Decoded audio lags by the sum of these. Decoders know their own share.
	encoderDelay, decoderDelay = 528, 529
	// minFrames lets a reader confirm the first header by the next.
	minFrames = 2
)

// An Encoder makes the same bytes however its input is cut.
type Encoder struct {
	mode
	resampler *audio.Resampler // nil if MP3 has the input's rate
	bank      filterBank
	waiting   []float64 // less than a frame

	samples, frames int64
	checksum        uint16 // of the frames
}

// NewEncoder takes samples at a positive rate. If MP3 lacks it, they are resampled to the next above, or to 48 kHz.
func NewEncoder(rate int) *Encoder {
	e := &Encoder{mode: modeFor(rate)}
	if e.rate != rate {
		e.resampler = audio.NewResampler(rate, e.rate)
	}
	return e
}

// Append adds to b the frames that the samples complete. Samples beyond ±1 are clipped, and NaN is silence.
func (e *Encoder) Append(b []byte, samples []float32) []byte {
	clipped := make([]float32, len(samples))
	for i, x := range samples {
		if !math.IsNaN(float64(x)) {
			clipped[i] = max(-1, min(x, 1))
		}
	}
	if e.resampler != nil {
		clipped = e.resampler.Write(clipped)
	}
	return e.take(b, clipped)
}

// Finish adds the last frames to b. Only Summary may be called after it.
func (e *Encoder) Finish(b []byte) []byte {
	if e.resampler != nil {
		b = e.take(b, e.resampler.Flush())
	}
	for e.frames < minFrames || e.padding() < decoderDelay {
		e.waiting = append(e.waiting, make([]float64, e.frameSamples()-len(e.waiting))...)
		b = e.appendFrame(b)
	}
	return b
}

// padding is how many samples the frames hold after the input's last.
func (e *Encoder) padding() int64 { return e.frames*int64(e.frameSamples()) - encoderDelay - e.samples }

func (e *Encoder) take(b []byte, samples []float32) []byte {
	e.samples += int64(len(samples))
	for _, x := range samples {
		if e.waiting = append(e.waiting, float64(x)); len(e.waiting) == e.frameSamples() {
			b = e.appendFrame(b)
		}
	}
	return b
}

func (e *Encoder) appendFrame(b []byte) []byte {
	size := int(e.bytesOf(e.frames+1) - e.bytesOf(e.frames))
	var storage [2]granule
	granules := storage[:e.granules()]
	room := 8 * (size - e.dataStart())
	for i := range granules {
		g := &granules[i]
		e.bank.analyse(e.waiting[i*lines:][:lines], &g.spectrum)
		g.fit(room/(len(granules)-i), e.bands)
		room -= g.bits
	}

	w := bitWriter{bytes: b}
	e.writeHeader(&w, size)
	// No data lies in earlier frames, and no scale factors are shared.
	if e.version == mpeg1 {
		w.put(0, 9+5+4)
	} else {
		w.put(0, 8+1)
	}
	for i := range granules {
		granules[i].writeSideInfo(&w, e.version)
	}
	for i := range granules {
		granules[i].writeValues(&w, e.bands)
	}
	w.padTo(len(b) + size)

	e.waiting = e.waiting[:0]
	e.frames++
	e.checksum = crc16(e.checksum, w.bytes[len(b):])
	return w.bytes
}
