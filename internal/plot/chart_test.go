package plot

import (
	"bytes"
	"image/color"
	"image/png"
	"io"
	"math"
	"slices"
	"testing"
)

func TestChartPutsPointsOnItsScales(t *testing.T) {
	var file bytes.Buffer
	falling, flat := Series{Name: "training", Points: []Point{{0, 4}, {80, 0}}}, Series{Name: "held out", Points: []Point{{20, 1}}, Marked: true}
	if err := Chart(&file, "step", "loss", falling, flat); err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []color.Color{seriesColors[0], color.RGBA{255, 255, 255, 255}, seriesColors[1]} {
		x, y := chartArea.Min.X+chartArea.Dx()/4, chartArea.Min.Y+chartArea.Dy()*(i+1)/4
		if got := picture.At(x-1, y-1); got != want {
			t.Errorf("at step 20, a loss of %d is %v, not %v", 3-i, got, want)
		}
	}
}

func TestTicksAreRoundAndLegible(t *testing.T) {
	for _, c := range []struct {
		low, high, finest float64
		want              []string
	}{
		{0, 599, 1, []string{"0", "100", "200", "300", "400", "500", "600"}},
		{0, 0, 1, []string{"0", "1"}},
		{0.31, 0.52, 1e-9, []string{"0.30", "0.35", "0.40", "0.45", "0.50", "0.55"}},
		{2, 1.7e9, 1e-9, []string{"0", "5.0e+08", "1.0e+09", "1.5e+09", "2.0e+09"}},
	} {
		var labels []string
		newScale(c.low, c.high, c.finest, 0, 100).eachTick(func(_ int, label string) { labels = append(labels, label) })
		if !slices.Equal(labels, c.want) {
			t.Errorf("%g to %g has the ticks %q", c.low, c.high, labels)
		}
	}
}

func TestChartRefusesWhatItCannotDraw(t *testing.T) {
	for _, points := range [][]Point{nil, {{0, 1}, {1, math.NaN()}}, {{0, math.Inf(1)}}} {
		if Chart(io.Discard, "", "", Series{Points: points}) == nil {
			t.Errorf("%v was drawn", points)
		}
	}
}
