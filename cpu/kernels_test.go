package cpu

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/syrinx/syrinx/internal/half"
	"github.com/syrinx/syrinx/internal/noise"
	"github.com/syrinx/syrinx/internal/pack"
)

// These tests reach the corners of the assembly that the table of cases may miss.

// wholeNumbers are small enough that their products and sums are exact.
func wholeNumbers(random *noise.Generator, count int) []float32 {
	values := random.Normal(count)
	for i, value := range values {
		values[i] = float32(math.Round(8 * float64(value)))
	}
	return values
}

func TestProductsOfEveryHeightAndDepth(t *testing.T) {
	random := noise.New(1)
	for _, set := range supportedKernels() {
		for rows := 1; rows <= 2*set.tileRows+1; rows++ {
			for depth := 1; depth <= 9; depth++ {
				checkProduct(t, set, random, rows, depth, depth, 1, rows%2 == 0)
				checkProduct(t, set, random, rows, depth, 1, rows, rows%2 == 1)
			}
		}
	}
}

func checkProduct(t *testing.T, set *kernels, random *noise.Generator, rows, depth, aRow, aStep int, accumulate bool) {
	cRow := set.panel + 1
	a, b, before := wholeNumbers(random, rows*depth), wholeNumbers(random, depth*set.panel), wholeNumbers(random, (rows+1)*cRow)
	want := slices.Clone(before)
	for row := range rows {
		out := want[row*cRow:][:set.panel]
		if !accumulate {
			clear(out)
		}
		for i, weight := range b {
			out[i%set.panel] += a[row*aRow+i/set.panel*aStep] * weight
		}
	}
	check := func(kernel string, run func(c []float32)) {
		got := slices.Clone(before)
		if run(got); !slices.Equal(got, want) {
			t.Fatalf("%s: %s is wrong for %d rows, depth %d, step %d", set.name, kernel, rows, depth, aStep)
		}
	}
	check("gemm", func(c []float32) { set.gemm(c, cRow, a, aRow, aStep, b, rows, depth, accumulate) })
	if set.gemmHalf != nil {
		narrow := make([]uint16, len(b))
		half.Narrow(narrow, b)
		check("gemmHalf", func(c []float32) { set.gemmHalf(c, cRow, a, aRow, aStep, narrow, rows, depth, accumulate) })
	}
}

func TestQuantizingMatchesPortable(t *testing.T) {
	const groups, group = 4, 96
	x := noise.New(1).Normal(groups * group)
	copy(x, []float32{127, 0.5, 1.5, 2.5, -0.5, -1.5, -127})
	clear(x[group:][:group])
	want := make([]byte, groups*(group+groupOverhead)+1)
	portable.quantize(want, x, groups, group, 8)
	for _, set := range supportedKernels() {
		got := make([]byte, len(want))
		if set.quantize(got, x, groups, group, 8); !bytes.Equal(got, want) {
			t.Errorf("%s gave\n%x, want\n%x", set.name, got, want)
		}
	}
}

func TestLargestCodesDoNotOverflow(t *testing.T) {
	multiplyLargestCodes(t, 32)
	multiplyLargestCodes(t, 256)
}

func multiplyLargestCodes(t *testing.T, group int) {
	for _, set := range supportedKernels() {
		int8Bias := 0
		if set.unsigned {
			int8Bias = 128
		}
		for _, c := range []struct{ bits, code, bias int }{{8, 127, int8Bias}, {8, -127, int8Bias}, {4, 7, 8}, {4, -8, 8}} {
			gemm, stored := set.gemmInt8, byte(c.code+c.bias)
			if c.bits == 4 {
				gemm, stored = set.gemmInt4, stored*0x11
			}
			panel := append(bytes.Repeat([]byte{stored}, group*set.panel*c.bits/8), pack.Cast[byte](slices.Repeat([]float32{1}, set.panel))...)
			for _, input := range []float32{127, -127} {
				row, got := make([]byte, group+groupOverhead), make([]float32, set.panel)
				set.quantize(row, slices.Repeat([]float32{input}, group), 1, group, int32(c.bias))
				gemm(got, 0, row, 0, panel, 1, 1, group)
				if want := input * float32(group*c.code); slices.Min(got) != want || slices.Max(got) != want {
					t.Errorf("%s: %d-bit %d times %g gave %g, want %g", set.name, c.bits, c.code, input, got, want)
				}
			}
		}
	}
}

func TestActivationsKeepNaNAndSaturate(t *testing.T) {
	for _, set := range supportedKernels() {
		for name, activate := range map[string]unaryKernel{"silu": set.silu, "gelu": set.gelu, "gelu tanh": set.geluTanh, "mish": set.mish} {
			x := make([]float32, max(set.lanes, 4))
			copy(x, []float32{float32(math.NaN()), 1e6, -1e6, 0})
			activate(x, 0, 1, 4)
			if !math.IsNaN(float64(x[0])) || x[1] != 1e6 || !(math.Abs(float64(x[2])) < 1e-20) || x[3] != 0 {
				t.Errorf("%s: %s of NaN, 1e6, -1e6 and 0 is %g", set.name, name, x[:4])
			}
		}
	}
}

func TestPeakLoopsCountTheirWork(t *testing.T) {
	for _, set := range supportedKernels() {
		for _, peak := range []func(int) int{set.peakFloat, set.peakInteger} {
			if one, many := peak(1), peak(100); one < set.lanes || many != 100*one {
				t.Errorf("%s: one round is %d multiply-adds and a hundred are %d", set.name, one, many)
			}
		}
	}
}
