package gpu_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/gpu"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/backendtest"
)

// A rig is a back end with the tuner on and few variants, and what it has said.
type rig struct {
	*gpu.Backend
	said []string
}

func openTuned(t *testing.T, cache string) *rig {
	t.Helper()
	backendtest.RequireGPU(t)
	t.Setenv("SYRINX_KERNELS", "")
	t.Setenv("SYRINX_CACHE", cache)
	backend, err := gpu.Open(0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(backend.Close)
	r := &rig{Backend: backend}
	r.Notify = func(message string) { r.said = append(r.said, message) }
	r.Shrink("gemm-direct-16x8", "gemm-direct-8x8", "gemv-split-64x1", "attention-direct-16x8")
	return r
}

func (r *rig) hasSaid(part string) bool {
	return slices.ContainsFunc(r.said, func(message string) bool { return strings.Contains(message, part) })
}

// multiply returns the kernel that a product gets.
func (r *rig) multiply(ctx context.Context) (kernel string, err error) {
	if err := r.Profile(func(timing graph.Timing) { kernel = timing.Kernel }); err != nil {
		return "", err
	}
	session := graph.NewSession(r, graph.F16)
	defer session.Close()
	x := graph.Constant(graph.NewAxis(8), make([]float32, 8*4))
	product := x.MatMul(graph.NewWeight(graph.Values(make([]float32, 16)), 4, 4))
	program, err := session.Compile(ctx, session.NewVariable(1, x.Axis(), 4).Set(product))
	if err == nil {
		err = program.Run(ctx)
	}
	return kernel, err
}

func (r *rig) mustMultiply(t *testing.T) string {
	t.Helper()
	kernel, err := r.multiply(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return kernel
}

// spoil changes the first of the rig's two product kernels.
func (r *rig) spoil(old, replacement string) {
	r.Rewrite(func(source string) string {
		if strings.Contains(source, "THREAD_ROWS = 16u") {
			return strings.Replace(source, old, replacement, 1)
		}
		return source
	})
}

func TestTunerDropsAWrongKernelAndRemembers(t *testing.T) {
	cache := t.TempDir()
	first := openTuned(t, cache)
	first.spoil("quad < input_quads", "quad < input_quads - 1u")
	if got := first.mustMultiply(t); got != "gemm-direct-8x8" || !first.hasSaid("not using the kernel gemm-direct-16x8") {
		t.Errorf("used %s, saying %q", got, first.said)
	}
	second := openTuned(t, cache)
	if got := second.mustMultiply(t); got != "gemm-direct-8x8" || len(second.said) > 0 {
		t.Errorf("from the cache, used %s, saying %q", got, second.said)
	}

	files, _ := filepath.Glob(filepath.Join(cache, "tuning", "*.json"))
	if len(files) != 1 {
		t.Fatalf("the cache holds %q", files)
	}
	if err := os.Truncate(files[0], 200); err != nil {
		t.Fatal(err)
	}
	damaged := openTuned(t, cache)
	// A learned matrix is never uploaded, and must start the tuner all the same.
	if backendtest.RunTraining(t, damaged, "product {[1]"); !damaged.hasSaid("damaged") || !damaged.hasSaid("choosing") {
		t.Errorf("with a damaged cache, said %q", damaged.said)
	}
	adapters, _ := gpu.Adapters()
	if used, tuned := adapters[0].UsesMatrixUnits(); used || !tuned {
		t.Errorf("after rebuilding: matrix units %v, tuned %v", used, tuned)
	}
}

func TestTunerChecksWhatItsWorkloadsLack(t *testing.T) {
	r := openTuned(t, t.TempDir())
	r.Rewrite(func(source string) string {
		switch {
		case !strings.Contains(source, "CONVOLVES = true"):
			return strings.Replace(source, "terms + HEAD_QUADS", "terms", 1)
		case strings.Contains(source, "THREAD_ROWS = 16u"):
			return strings.Replace(source, "* dispatch.dilation", "", 1)
		}
		return strings.Replace(source, "leaky_relu(x, dispatch.slope)", "x", 1)
	})
	trials, err := r.Retune(t.Context(), graph.F16)
	if err != nil || len(trials) != 4 {
		t.Fatalf("got %+v, %v", trials, err)
	}
	for _, trial := range trials {
		if want := map[string]string{"product f16": "convolution", "attention f16": "relative terms"}[trial.Work]; !strings.Contains(trial.Failure, want) {
			t.Errorf("%+v, want a failure on %s", trial, want)
		}
	}
}

func TestTunerSkipsAKernelThatEndedTheProcess(t *testing.T) {
	cache, afterCrash := t.TempDir(), t.TempDir()
	first := openTuned(t, cache)
	first.Rewrite(func(source string) string {
		// This is the cache as a crash in the driver's compiler would leave it.
		if strings.Contains(source, "THREAD_ROWS = 16u") {
			if err := os.CopyFS(afterCrash, os.DirFS(cache)); err != nil && !errors.Is(err, os.ErrExist) {
				t.Error(err)
			}
		}
		return source
	})
	first.mustMultiply(t)
	next := openTuned(t, afterCrash)
	if got := next.mustMultiply(t); got != "gemm-direct-8x8" || !next.hasSaid("an earlier run ended") {
		t.Errorf("used %s, saying %q", got, next.said)
	}
}

func TestTunerWorksWithoutACache(t *testing.T) {
	notAFolder := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(notAFolder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	r := openTuned(t, notAFolder)
	if r.mustMultiply(t); !r.hasSaid("SYRINX_CACHE") {
		t.Errorf("said %q", r.said)
	}
}

func TestCancelledTuningBlamesNoKernel(t *testing.T) {
	r := openTuned(t, t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r.Rewrite(func(source string) string {
		cancel()
		return source
	})
	if _, err := r.multiply(ctx); !errors.Is(err, context.Canceled) || r.hasSaid("not using") {
		t.Errorf("got %v, saying %q", err, r.said)
	}
}

func TestAKernelThatDoesNotCompileIsReplaced(t *testing.T) {
	r := &rig{Backend: open(t, 0)}
	r.Notify = func(message string) { r.said = append(r.said, message) }
	r.Shrink("gemm-direct-16x8", "gemm-direct-8x8")
	r.spoil("fn main", "nonsense")
	if got := r.mustMultiply(t); got != "gemm-direct-8x8" || !r.hasSaid("gemm-direct-16x8") {
		t.Errorf("used %s, saying %q", got, r.said)
	}
	r.Shrink("gemm-direct-16x8")
	if _, err := r.multiply(t.Context()); err == nil || !strings.Contains(err.Error(), "--device cpu") {
		t.Errorf("with no kernel left, got %v", err)
	}
}

func TestPinnedKernels(t *testing.T) {
	t.Setenv("SYRINX_KERNELS", "gemv-split-16x64, gemm-direct-8x8")
	if got := (&rig{Backend: open(t, 0)}).mustMultiply(t); got != "gemm-direct-8x8" {
		t.Errorf("used %s", got)
	}
	t.Setenv("SYRINX_KERNELS", "gemm-fast")
	if _, err := gpu.Open(0); err == nil || !strings.Contains(err.Error(), `"gemm-fast"`) {
		t.Errorf("got %v", err)
	}
}

// This is also the default run's check of every variant, on the tuner's cases.
func TestRetuneTriesEveryVariantAndChoosesTheFastest(t *testing.T) {
	t.Setenv("SYRINX_CACHE", t.TempDir())
	backend := open(t, 0)
	backend.Shrink()
	trials, err := backend.Retune(t.Context(), graph.Int4)
	if err != nil {
		t.Fatal(err)
	}
	chosen, tried := map[string]gpu.Trial{}, map[string]bool{}
	for _, trial := range trials {
		if tried[trial.Variant] = true; trial.Chosen {
			chosen[trial.Work] = trial
		}
		if trial.Failure != "" || trial.GFLOPS > chosen[trial.Work].GFLOPS {
			t.Errorf("%+v, where %+v was chosen", trial, chosen[trial.Work])
		}
	}
	if len(chosen) != 5 || len(tried) != len(backend.Variants()) {
		t.Errorf("tried %v, and chose %v", tried, chosen)
	}
}
