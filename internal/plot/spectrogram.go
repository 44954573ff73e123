// Package plot draws spectrograms and line charts.
package plot

import (
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"slices"
)

const (
	maxWidth   = 2400
	bandPixels = 4 // the height of a band, and the most width that a frame gets

	// visibleRange is 80 dB in natural logarithms. A fixed range keeps digital silence from washing out the speech.
	visibleRange = 4 * math.Ln10
)

// rampStops go from black through purple and orange to pale yellow, growing steadily lighter.
var rampStops = [][3]float64{
	{0, 0, 4}, {32, 12, 74}, {86, 16, 110}, {136, 34, 106}, {186, 54, 85},
	{227, 89, 51}, {249, 141, 10}, {249, 202, 50}, {252, 255, 164},
}

// Spectrogram writes rows of natural-log mel bands as a PNG: time runs to the right, low bands lie at the bottom,
// and louder is lighter. Long audio is squeezed into 2400 pixels.
func Spectrogram(w io.Writer, logMel []float32, bands int) error {
	if bands < 1 || len(logMel) == 0 || len(logMel)%bands != 0 {
		return fmt.Errorf("cannot draw %d values as frames of %d bands", len(logMel), bands)
	}
	for i, value := range logMel {
		if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
			return fmt.Errorf("cannot draw the spectrogram: frame %d holds %v", i/bands, value)
		}
	}
	frames := len(logMel) / bands
	width, height := min(frames*bandPixels, maxWidth), bands*bandPixels
	picture := image.NewPaletted(image.Rect(0, 0, width, height), ramp())
	peak := float64(slices.Max(logMel))
	frameAt := func(x int) int { return int(int64(x) * int64(frames) / int64(width)) }
	for x := range width {
		// A column shows the loudest of its frames, so that short sounds survive squeezing.
		column := logMel[frameAt(x)*bands : max(frameAt(x+1), frameAt(x)+1)*bands]
		for band := range bands {
			loudest := column[band]
			for i := band; i < len(column); i += bands {
				loudest = max(loudest, column[i])
			}
			shade := uint8(math.Round(math.MaxUint8 * max(0, 1-(peak-float64(loudest))/visibleRange)))
			for row := range bandPixels {
				picture.SetColorIndex(x, height-1-band*bandPixels-row, shade)
			}
		}
	}
	return png.Encode(w, picture)
}

func ramp() color.Palette {
	palette := make(color.Palette, math.MaxUint8+1)
	for shade := range palette {
		position := float64(shade*(len(rampStops)-1)) / math.MaxUint8
		stop := min(int(position), len(rampStops)-2)
		blend := func(channel int) uint8 {
			low, high := rampStops[stop][channel], rampStops[stop+1][channel]
			return uint8(math.Round(low + (high-low)*(position-float64(stop))))
		}
		palette[shade] = color.RGBA{R: blend(0), G: blend(1), B: blend(2), A: math.MaxUint8}
	}
	return palette
}
