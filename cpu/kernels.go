package cpu

type (
	// A gemmKernel sets c[rows × panel] to a·b, or adds that to it. Element
	// (i, k) of a is at i·aRow + k·aStep, and b is [depth × panel].
	gemmKernel[Weight float32 | uint16] func(c []float32, cRow int, a []float32, aRow, aStep int, b []Weight, rows, depth int, accumulate bool)

	// These update the tile x in place. They may run on to the end of the last
	// vector that a row touches.
	unaryKernel   func(x []float32, xRow, rows, columns int)
	binaryKernel  func(x []float32, xRow int, y []float32, yRow, rows, columns int)
	ternaryKernel func(x []float32, xRow int, y []float32, yRow int, z []float32, zRow, rows, columns int)
)

// kernels are the inner loops for one instruction set. Every count that they
// are given is at least one, and the assembly checks no bounds.
type kernels struct {
	name     string
	lanes    int
	tileRows int // the height at which gemm is fastest
	panel    int // the width of a panel

	gemm     gemmKernel[float32]
	gemmHalf gemmKernel[uint16] // nil if float16 must be widened first
	// widenAbove, if set, is the height above which widening a panel once costs
	// less than gemmHalf's doing so for every tile.
	widenAbove int

	add, multiply              binaryKernel
	rotate                     binaryKernel // y holds a cosine and a sine for each pair
	addProduct                 ternaryKernel
	silu, gelu, geluTanh, mish unaryKernel
	sigmoid, tanh              unaryKernel
	// ramp sets x to max(above·y, below·y): a copy, a scaling or a leaky ReLU.
	ramp func(x []float32, xRow int, y []float32, yRow, rows, columns int, above, below float32)

	// moments sums x − centre and its square over whole vectors.
	moments func(x []float32, count int, centre float32) (sum, squares float32)
	// standardize sets dst to (x − centre)·scale.
	standardize func(dst, x []float32, count int, centre, scale float32)
	// softmax takes one block of an online softmax in base 2, for a panel of
	// queries. It turns scores [keys × panel] into weights relative to the new
	// peaks, and rescales totals and weighted [head × panel] to match.
	softmax func(scores []float32, keys int, peaks, totals, weighted []float32, head int)

	// These take rows of whole vectors. dotRows sets dst[i] to x·(row i of y),
	// and addRows adds x[i]·(row i of y) to dst for each i.
	dotRows, addRows func(dst, x, y []float32, yRow, rows, columns int)

	// mix sets plane i of x to the sum of shares[7i+j]·(plane j of y), for as
	// many planes as there are shares. Without it, convolutions are direct.
	mix func(x []float32, xPlane, xRow int, y []float32, yPlane, yRow, rows, columns int, shares []float32)

	// peakFloat does nothing but multiply-adds, and returns how many.
	peakFloat func(rounds int) int

	integerKernels
	trainingKernels
}

// trainingKernels serve gradients, losses and the optimiser.
type trainingKernels struct {
	// These multiply x by an activation's derivative at y.
	siluSlope, geluSlope, geluTanhSlope, mishSlope binaryKernel
	sigmoidSlope, tanhSlope, squaredReLUSlope      binaryKernel
	// softcap sets x to limit·tanh(x·inverse).
	softcap func(x []float32, xRow, rows, columns int, limit, inverse float32)

	// These set x to keep·x plus a share of y, of y², or of y/(√z + ε).
	blend, blendSquares func(x []float32, xRow int, y []float32, yRow, rows, columns int, keep, share float32)
	descend             func(x []float32, xRow int, y []float32, yRow int, z []float32, zRow, rows, columns int, keep, share, epsilon float32)

	// These take whole vectors. exponentials sets dst to e to the power of x − centre, and sums that.
	largest      func(x []float32, count int) float32
	exponentials func(dst, x []float32, count int, centre float32) float32
}

// integerKernels multiply by quantised weights, in integers.
type integerKernels struct {
	// quantize writes, for each group of a row: an int32 that sums start from,
	// which is −bias·Σ codes and cancels the weights' bias; the int8 codes,
	// rounded to even; and their float32 scale, max|x|/127.
	quantize func(dst []byte, x []float32, groups, group int, bias int32)
	// These set c[rows × panel] to a·b, where a has rows from quantize, aRow
	// bytes apart, and b is a panel as [pack.Layout.GroupBytes] describes.
	gemmInt8, gemmInt4 integerProduct
	peakInteger        func(rounds int) int
	unsigned           bool // gemmInt8 takes codes plus 128
}

type integerProduct func(c []float32, cRow int, a []byte, aRow int, b []byte, rows, groups, group int)

func (k kernels) with(name string, integers integerKernels) kernels {
	k.name, k.integerKernels = name, integers
	return k
}
