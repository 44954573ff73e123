package plot

import (
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"strconv"
)

// A Point is a place on a chart.
type Point struct{ X, Y float64 }

// A Series is a line through points, which are in order of X.
type Series struct {
	Name   string
	Points []Point
	Marked bool // with a square at each point
}

var (
	chartBounds = image.Rect(0, 0, 960, 560)
	chartArea   = image.Rect(100, 50, 915, 490)

	ink, grid    = color.Gray{Y: 40}, color.Gray{Y: 228}
	seriesColors = []color.Color{color.RGBA{31, 119, 180, 255}, color.RGBA{230, 97, 1, 255}}
)

// A scale maps a range that ends at whole ticks to pixels.
type scale struct {
	low, high, tick float64
	from, to        int
}

// newScale picks ticks of 1, 2 or 5 times a power of ten, and of at least the finest.
func newScale(low, high, finest float64, from, to int) scale {
	const mostTicks = 8
	least := max((high-low)/mostTicks, max(high, -low)/1e4, finest)
	tick := math.Pow(10, math.Floor(math.Log10(least)))
	for _, multiple := range []float64{1, 2, 5, 10} {
		if tick*multiple >= least {
			tick *= multiple
			break
		}
	}
	low = math.Floor(low/tick) * tick
	return scale{low, max(math.Ceil(high/tick)*tick, low+tick), tick, from, to}
}

func (s scale) pixel(value float64) int {
	return s.from + int(math.Round((value-s.low)/(s.high-s.low)*float64(s.to-s.from)))
}

func (s scale) eachTick(visit func(pixel int, label string)) {
	const longest = 7
	decimals := max(0, -int(math.Floor(math.Log10(s.tick)+1e-9)))
	for i := range int(math.Round((s.high-s.low)/s.tick)) + 1 {
		value := s.low + float64(i)*s.tick
		label := strconv.FormatFloat(value, 'f', decimals, 64)
		if len(label) > longest {
			label = strconv.FormatFloat(value, 'e', 1, 64)
		}
		visit(s.pixel(value), label)
	}
}

// Chart writes a line chart as a PNG, with labelled axes and a legend. X counts
// something, so its ticks are whole. Series with no points are left out.
func Chart(w io.Writer, xLabel, yLabel string, series ...Series) error {
	low, high := Point{math.Inf(1), math.Inf(1)}, Point{math.Inf(-1), math.Inf(-1)}
	for _, s := range series {
		for _, p := range s.Points {
			low, high = Point{min(low.X, p.X), min(low.Y, p.Y)}, Point{max(high.X, p.X), max(high.Y, p.Y)}
		}
	}
	if extent := high.X - low.X + high.Y - low.Y; math.IsNaN(extent) || math.IsInf(extent, 0) {
		return errors.New("a chart needs at least one point, and all must be finite")
	}
	x, y := newScale(low.X, high.X, 1, chartArea.Min.X, chartArea.Max.X), newScale(low.Y, high.Y, 1e-9, chartArea.Max.Y, chartArea.Min.Y)
	c := canvas{image.NewRGBA(chartBounds)}
	c.fill(chartBounds, color.White)
	c.axes(x, y, xLabel, yLabel)
	legend := chartArea.Max.X
	for i, s := range series {
		if len(s.Points) == 0 {
			continue
		}
		shade := seriesColors[i%len(seriesColors)]
		c.series(s, x, y, shade)
		legend -= textWidth(s.Name)
		c.text(image.Pt(legend, 18), s.Name)
		c.fill(image.Rect(legend-32, 23, legend-8, 27), shade)
		legend -= 56
	}
	return png.Encode(w, c.RGBA)
}

type canvas struct{ *image.RGBA }

func (c canvas) fill(r image.Rectangle, shade color.Color) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			c.Set(x, y, shade)
		}
	}
}

func (c canvas) axes(x, y scale, xLabel, yLabel string) {
	a := chartArea
	x.eachTick(func(at int, label string) {
		c.fill(image.Rect(at, a.Min.Y, at+1, a.Max.Y), grid)
		c.text(image.Pt(at-textWidth(label)/2, a.Max.Y+12), label)
	})
	y.eachTick(func(at int, label string) {
		c.fill(image.Rect(a.Min.X, at, a.Max.X, at+1), grid)
		c.text(image.Pt(a.Min.X-10-textWidth(label), at-textHeight/2), label)
	})
	c.fill(image.Rect(a.Min.X, a.Min.Y, a.Min.X+1, a.Max.Y), ink)
	c.fill(image.Rect(a.Min.X, a.Max.Y, a.Max.X, a.Max.Y+1), ink)
	c.text(image.Pt((a.Min.X+a.Max.X-textWidth(xLabel))/2, a.Max.Y+40), xLabel)
	c.text(image.Pt(a.Min.X-10-textWidth(yLabel), 18), yLabel)
}

func (c canvas) series(s Series, x, y scale, shade color.Color) {
	dot := func(p image.Point, size int) {
		c.fill(image.Rect(0, 0, size, size).Add(p).Sub(image.Pt(size/2, size/2)), shade)
	}
	var last image.Point
	for i, point := range s.Points {
		p := image.Pt(x.pixel(point.X), y.pixel(point.Y))
		if i == 0 {
			last = p
		}
		way := p.Sub(last)
		steps := max(way.X, way.Y, -way.Y, 1)
		for step := range steps {
			dot(last.Add(way.Mul(step+1).Div(steps)), 2)
		}
		if last = p; s.Marked {
			dot(p, 7)
		}
	}
}
