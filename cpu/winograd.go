package cpu

import (
	"context"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/half"
	"github.com/syrinx/syrinx/internal/pack"
)

// Winograd's F(4, 4) makes four rows from four taps in 7 products, not 16. It takes the rows and the taps for
// polynomials, multiplies their values at seven points, and interpolates. Longer kernels go four taps at a time. Each
// four read the rows of the next stride, so at each point they add up to an ordinary convolution over strides.
const (
	stride = 4
	points = 2*stride - 1
)

// The seventh point is infinity. These lose the fewest bits of those that were tried.
var finitePoints = [points - 1]float64{0.25, -0.25, 0.875, -0.875, 2, -2}

// The three transforms, each with a row for every value that it makes.
var toPoints, tapsToPoints, fromPoints = winogradTransforms()

func winogradTransforms() (inputs [points * points]float32, taps [points * points]float32, outputs [stride * points]float32) {
	for p := range points {
		// Lagrange's polynomial for the point, or for infinity the one that is zero at all the others.
		polynomial, scale := [points]float64{1}, 1.0
		for q, root := range finitePoints {
			if q == p {
				continue
			}
			for i := points - 1; i > 0; i-- {
				polynomial[i] = polynomial[i-1] - root*polynomial[i]
			}
			polynomial[0] *= -root
			if p < len(finitePoints) {
				scale /= finitePoints[p] - root
			}
		}
		for i, coefficient := range polynomial {
			inputs[p*points+i] = float32(coefficient)
		}
		for i, power := 0, 1.0; i < stride && p < len(finitePoints); i, power = i+1, power*finitePoints[p] {
			taps[p*points+i], outputs[i*points+p] = float32(scale*power), float32(power)
		}
	}
	taps[(points-1)*points+stride-1], outputs[len(outputs)-1] = 1, 1
	return inputs, taps, outputs
}

// suitsWinograd leaves float32 matrices to the direct sum, whose rounding error is a quarter as large.
func (b *Backend) suitsWinograd(m graph.Matrix) bool {
	const (
		leastInputs = 32      // below which the transforms cost more than they save
		mostDepth   = 1024    // above which rounding errors pass 2e-6
		cached      = 1 << 17 // weights, beyond which a small saving does not pay for reading more of them
	)
	strides := pack.CeilDiv(m.Taps, stride)
	saving := float64(stride*m.Taps) / float64(points*strides)
	return b.mix != nil && m.Precision == graph.F16 && m.Groups == 1 &&
		m.Inputs >= leastInputs && m.Inputs%b.lanes == 0 && strides*m.Inputs <= mostDepth &&
		(saving > 1.5 || saving > 1.25 && m.Outputs*m.Inputs*m.Taps <= cached)
}

// newWinogradMatrix stores each panel as [point][stride][input][width], in float32.
func (b *Backend) newWinogradMatrix(ctx context.Context, layout pack.Layout) (*matrix, error) {
	m := &matrix{Layout: layout, strides: pack.CeilDiv(layout.Taps, stride)}
	narrow := make([]byte, layout.Panels()*layout.PanelBytes())
	err := layout.Fill(ctx, narrow, 0, b.pool.size())
	if err != nil {
		return nil, err
	}
	tap := m.Inputs * m.Width
	if m.memory, err = b.count(b.slabs.allocate(4 * m.Panels() * points * m.strides * tap)); err != nil {
		return nil, err
	}
	b.pool.each(m.Panels(), func(w *worker, panel int) {
		// Zeros stand for the taps that fill the last stride, and for the three planes that mix takes beyond it.
		taps := aligned(&w.weights, (m.strides*stride+points-stride)*tap)
		clear(taps[m.Taps*tap:])
		half.Widen(taps[:m.Taps*tap], pack.Cast[uint16](narrow[panel*m.PanelBytes():][:m.PanelBytes()]))
		b.mix(m.atPoint(panel, 0), m.strides*tap, tap, taps, tap, stride*tap, m.strides, tap, tapsToPoints[:])
	})
	return m, nil
}

func (m *matrix) atPoint(panel, point int) []float32 {
	size := m.strides * m.Inputs * m.Width
	return pack.Cast[float32](m.bytes)[(panel*points+point)*size:]
}

// multiplyAtPoints takes a tile that starts at a multiple of stride times the dilation.
func (b *Backend) multiplyAtPoints(w *worker, s *graph.Step, op graph.MatMul, t tile, first, end int) {
	m := s.Matrix.(*matrix)
	phases := b.groupInputs(w, s.In[0], op, m, t, 0)
	// Every phase has the room of the first, which is the longest.
	made := pack.CeilDiv(phases[0].rows, stride)
	read := made + m.strides - 1
	// The odd cache line keeps the planes from competing for one cache set.
	inputPlane, sumPlane := len(phases)*read*m.Inputs+16, len(phases)*made*m.Width+16
	scratch := aligned(&w.weights, points*(inputPlane+sumPlane))
	inputs, sums := scratch[:points*inputPlane], scratch[points*inputPlane:]
	for i, p := range phases {
		rows := pack.CeilDiv(p.rows, stride) + m.strides - 1
		b.mix(inputs[i*read*m.Inputs:], inputPlane, m.Inputs, p.values, m.Inputs, stride*m.Inputs, rows, m.Inputs, toPoints[:])
	}
	outRow := len(phases) * s.Out.RowStride
	for panel := first; panel < end; panel++ {
		for point := range points {
			for i, p := range phases {
				b.gemm(sums[point*sumPlane+i*made*m.Width:], m.Width, inputs[point*inputPlane+i*read*m.Inputs:], m.Inputs, 1,
					m.atPoint(panel, point), pack.CeilDiv(p.rows, stride), m.strides*m.Inputs, false)
			}
		}
		for i, p := range phases {
			out, from := at(s.Out, t.item, t.row+i)[m.column(panel):], sums[i*made*m.Width:]
			whole, rest := p.rows/stride, p.rows%stride
			if whole > 0 {
				b.mix(out, outRow, stride*outRow, from, sumPlane, m.Width, whole, m.Width, fromPoints[:])
			}
			if rest > 0 {
				b.mix(out[whole*stride*outRow:], outRow, 0, from[whole*m.Width:], sumPlane, 0, 1, m.Width, fromPoints[:rest*points])
			}
		}
	}
}
