package cpu

import (
	"math"
	"slices"
)

var portableTraining = trainingKernels{
	sigmoidSlope: slope(func(y float64) float64 { return logistic(y) * logistic(-y) }),
	tanhSlope:    slope(func(y float64) float64 { return 4 * logistic(2*y) * logistic(-2*y) }),
	siluSlope: slope(func(y float64) float64 {
		sigma := logistic(y)
		return sigma * (1 + y*(1-sigma))
	}),
	geluSlope: slope(func(y float64) float64 {
		return math.Erfc(-y/math.Sqrt2)/2 + y*math.Exp(-y*y/2)/(math.Sqrt2*math.SqrtPi)
	}),
	geluTanhSlope: slope(func(y float64) float64 {
		const k, cubic = 2 * math.Sqrt2 / math.SqrtPi, 0.044715
		sigma := logistic(k * (y + cubic*y*y*y))
		return sigma * (1 + y*(1-sigma)*k*(1+3*cubic*y*y))
	}),
	mishSlope: slope(func(y float64) float64 {
		tanh := math.Tanh(math.Log1p(math.Exp(y)))
		return tanh + y*(1-tanh*tanh)*logistic(y)
	}),
	squaredReLUSlope: slope(func(y float64) float64 { return 2 * max(y, 0) }),
	softcap: func(x []float32, xRow, rows, columns int, limit, _ float32) {
		activation(func(x float64) float64 { return float64(limit) * math.Tanh(x/float64(limit)) })(x, xRow, rows, columns)
	},
	blend: func(x []float32, xRow int, y []float32, yRow, rows, columns int, keep, share float32) {
		for row := range rows {
			for i, value := range y[row*yRow:][:columns] {
				x[row*xRow+i] = neverDenormal(keep*x[row*xRow+i] + share*value)
			}
		}
	},
	blendSquares: func(x []float32, xRow int, y []float32, yRow, rows, columns int, keep, share float32) {
		for row := range rows {
			for i, value := range y[row*yRow:][:columns] {
				x[row*xRow+i] = neverDenormal(keep*x[row*xRow+i] + share*value*value)
			}
		}
	},
	descend: func(x []float32, xRow int, y []float32, yRow int, z []float32, zRow, rows, columns int, keep, share, epsilon float32) {
		for row := range rows {
			for i, value := range y[row*yRow:][:columns] {
				x[row*xRow+i] = keep*x[row*xRow+i] + share*(value/(float32(math.Sqrt(float64(z[row*zRow+i])))+epsilon))
			}
		}
	},
	largest: func(x []float32, count int) float32 { return slices.Max(x[:count]) },
	exponentials: func(dst, x []float32, count int, centre float32) float32 {
		var sum float64
		for i, value := range x[:count] {
			e := math.Exp(max(float64(value-centre), -100*math.Ln2))
			dst[i], sum = float32(e), sum+e
		}
		return float32(sum)
	},
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func neverDenormal(x float32) float32 { return float32(x+0x1p-100) - 0x1p-100 }

func slope(at func(y float64) float64) binaryKernel {
	return func(x []float32, xRow int, y []float32, yRow, rows, columns int) {
		for row := range rows {
			for i, value := range y[row*yRow:][:columns] {
				x[row*xRow+i] *= float32(at(float64(value)))
			}
		}
	}
}
