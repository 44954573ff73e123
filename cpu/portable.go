package cpu

import "math"

const portablePanel = 8

// portable is the plain Go twin of the assembly.
var portable = kernels{
	name: "portable", lanes: 1, tileRows: 1, panel: portablePanel,
	gemm: gemmPortable, mix: mixPortable, trainingKernels: portableTraining,
	add: func(x []float32, xRow int, y []float32, yRow, rows, columns int) {
		for row := range rows {
			for i, value := range y[row*yRow:][:columns] {
				x[row*xRow+i] += value
			}
		}
	},
	multiply: func(x []float32, xRow int, y []float32, yRow, rows, columns int) {
		for row := range rows {
			for i, value := range y[row*yRow:][:columns] {
				x[row*xRow+i] *= value
			}
		}
	},
	addProduct: func(x []float32, xRow int, y []float32, yRow int, z []float32, zRow, rows, columns int) {
		for row := range rows {
			for i, value := range y[row*yRow:][:columns] {
				x[row*xRow+i] += value * z[row*zRow+i]
			}
		}
	},
	rotate: rotatePortable,
	silu:   activation(func(x float64) float64 { return x / (1 + math.Exp(-x)) }),
	gelu:   activation(func(x float64) float64 { return x * math.Erfc(-x/math.Sqrt2) / 2 }),
	geluTanh: activation(func(x float64) float64 {
		return x / (1 + math.Exp(-2*math.Sqrt2/math.SqrtPi*(x+0.044715*x*x*x)))
	}),
	mish:    activation(func(x float64) float64 { return x * math.Tanh(math.Log1p(math.Exp(x))) }),
	sigmoid: activation(func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }),
	tanh:    activation(math.Tanh),
	ramp: func(x []float32, xRow int, y []float32, yRow, rows, columns int, above, below float32) {
		for row := range rows {
			for i, value := range y[row*yRow:][:columns] {
				x[row*xRow+i] = max(above*value, below*value)
			}
		}
	},
	moments: func(x []float32, count int, centre float32) (float32, float32) {
		var sum, squares float64
		for _, value := range x[:count] {
			d := float64(value - centre)
			sum, squares = sum+d, squares+d*d
		}
		return float32(sum), float32(squares)
	},
	standardize: func(dst, x []float32, count int, centre, scale float32) {
		for i, value := range x[:count] {
			dst[i] = (value - centre) * scale
		}
	},
	softmax: softmaxPortable,
	dotRows: func(dst, x, y []float32, yRow, rows, columns int) {
		for row := range rows {
			var sum float32
			for i, value := range y[row*yRow:][:columns] {
				sum += x[i] * value
			}
			dst[row] = sum
		}
	},
	addRows: func(dst, x, y []float32, yRow, rows, columns int) {
		for row, weight := range x[:rows] {
			for i, value := range y[row*yRow:][:columns] {
				dst[i] += weight * value
			}
		}
	},

	peakFloat:      peakPortable[float32],
	integerKernels: integerKernels{quantizePortable, gemmInt8Portable, gemmInt4Portable, peakPortable[int32], false},
}

func peakPortable[T float32 | int32](rounds int) int {
	var s0, s1, s2, s3, s4, s5, s6, s7 T = 0, 1, 2, 3, 4, 5, 6, 7
	x := T(rounds >> 62) // zero, which the compiler cannot know
	for range rounds {
		s0, s1, s2, s3, s4, s5, s6, s7 = s0*x+x, s1*x+x, s2*x+x, s3*x+x, s4*x+x, s5*x+x, s6*x+x, s7*x+x
	}
	return 8*rounds + int(s0+s1+s2+s3+s4+s5+s6+s7)
}

func gemmPortable(c []float32, cRow int, a []float32, aRow, aStep int, b []float32, rows, depth int, accumulate bool) {
	for row := range rows {
		var s0, s1, s2, s3, s4, s5, s6, s7 float32
		for k, i := 0, row*aRow; k < depth; k, i = k+1, i+aStep {
			x, w := a[i], (*[portablePanel]float32)(b[k*portablePanel:])
			s0, s1, s2, s3 = s0+x*w[0], s1+x*w[1], s2+x*w[2], s3+x*w[3]
			s4, s5, s6, s7 = s4+x*w[4], s5+x*w[5], s6+x*w[6], s7+x*w[7]
		}
		out := c[row*cRow:][:portablePanel]
		if !accumulate {
			clear(out)
		}
		for i, sum := range [portablePanel]float32{s0, s1, s2, s3, s4, s5, s6, s7} {
			out[i] += sum
		}
	}
}

func rotatePortable(x []float32, xRow int, angles []float32, anglesRow, rows, columns int) {
	for row := range rows {
		pairs, turns := x[row*xRow:], angles[row*anglesRow:]
		for i := 0; i < columns; i += 2 {
			a, b, cos, sin := pairs[i], pairs[i+1], turns[i], turns[i+1]
			pairs[i], pairs[i+1] = a*cos-b*sin, a*sin+b*cos
		}
	}
}

func activation(f func(float64) float64) unaryKernel {
	return func(x []float32, xRow, rows, columns int) {
		for row := range rows {
			values := x[row*xRow:][:columns]
			for i, value := range values {
				values[i] = float32(f(float64(value)))
			}
		}
	}
}

func softmaxPortable(scores []float32, keys int, peaks, totals, weighted []float32, head int) {
	exp2 := func(x float32) float32 { return float32(math.Exp(math.Ln2 * float64(max(x, -100)))) }
	for query := range portablePanel {
		peak := peaks[query]
		for key := range keys {
			peak = max(peak, scores[key*portablePanel+query])
		}
		decay, total := exp2(peaks[query]-peak), float32(0)
		for key := range keys {
			weight := exp2(scores[key*portablePanel+query] - peak)
			scores[key*portablePanel+query] = weight
			total += weight
		}
		peaks[query], totals[query] = peak, totals[query]*decay+total
		for channel := range head {
			weighted[channel*portablePanel+query] *= decay
		}
	}
}

func mixPortable(x []float32, xPlane, xRow int, y []float32, yPlane, yRow, rows, columns int, shares []float32) {
	for row := range rows {
		for plane := range len(shares) / points {
			sums := x[plane*xPlane+row*xRow:][:columns]
			clear(sums)
			for j, share := range shares[plane*points:][:points] {
				for i, value := range y[j*yPlane+row*yRow:][:columns] {
					sums[i] += share * value
				}
			}
		}
	}
}
