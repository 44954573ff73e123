package train

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// sample holds the first 20 steps of the toy.
const sample = "testdata/version1.checkpoint"

func saving(t *testing.T, path string) *toy {
	y := newToy(t).randomized()
	y.settings.Checkpoint, y.settings.SaveEvery = path, 10
	return y
}

// expectExactResumption finishes the run at path, and compares it with one that nothing disturbed.
func expectExactResumption(t *testing.T, path string, done int) {
	resumed, whole := saving(t, path).trainer(t), saving(t, "").trainer(t)
	if resumed.Done() != done {
		t.Fatalf("the run resumed after step %d, not %d", resumed.Done(), done)
	}
	must(t, errors.Join(resumed.Run(t.Context(), nil), whole.Run(t.Context(), nil)))
	if !reflect.DeepEqual(resumed.Curve(), whole.Curve()) || !reflect.DeepEqual(valuesOf(t, resumed), valuesOf(t, whole)) {
		t.Error("the resumed run differs")
	}
}

func TestAKilledRunResumesExactly(t *testing.T) {
	const variable = "SYRINX_TEST_DOOMED_CHECKPOINT"
	if path := os.Getenv(variable); path != "" {
		self, err := os.FindProcess(os.Getpid())
		must(t, err)
		must(t, saving(t, path).trainer(t).Run(t.Context(), func(p Progress) {
			if p.Step == 27 {
				must(t, self.Kill())
				select {}
			}
		}))
	}
	path := filepath.Join(t.TempDir(), "run")
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+path)
	if output, err := child.CombinedOutput(); err == nil {
		t.Fatalf("the run was not killed: %s", output)
	}
	expectExactResumption(t, path, 20)
}

func TestAnInterruptedRunSavesAndResumesExactly(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := saving(t, path).trainer(t).Run(ctx, func(p Progress) {
		if p.Step == 15 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	expectExactResumption(t, path, 15)
	expectExactResumption(t, path, 50)
}

func TestDivergenceKeepsTheLastGoodCheckpoint(t *testing.T) {
	// A checkpoint is due after step 20, and the last after step 50.
	for _, c := range []struct {
		step  int
		scale float64
		want  string
		kept  int
	}{
		{20, math.NaN(), "the loss is NaN after 20 steps", 10},
		{1, 1e30, "the gradient is +Inf after 1 steps; lower", 0},
		{50, math.NaN(), "the evaluated loss is NaN after 50 steps", 40},
	} {
		path := filepath.Join(t.TempDir(), "run")
		y := saving(t, path)
		if c.step == 50 {
			y.HeldOutBatches = 0
		}
		err := y.trainer(t).Run(t.Context(), func(p Progress) {
			if p.Step == c.step {
				must(t, y.scale.Write([]float32{float32(c.scale)}))
			}
		})
		if !errors.Is(err, ErrDiverged) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), path) != (c.kept > 0) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if kept := saving(t, path).trainer(t).Done(); kept != c.kept {
			t.Errorf("%s: step %d was kept, not %d", c.want, kept, c.kept)
		}
	}
}

func readSample(t testing.TB) []byte {
	data, err := os.ReadFile(sample)
	must(t, err)
	return data
}

func toyResuming(t *testing.T, data []byte) *toy {
	y := newToy(t)
	y.settings.Checkpoint = filepath.Join(t.TempDir(), "run")
	must(t, os.WriteFile(y.settings.Checkpoint, data, 0o600))
	return y
}

func TestTheSampleResumes(t *testing.T) {
	y := toyResuming(t, readSample(t))
	trainer := y.trainer(t)
	if trainer.Done() != 20 {
		t.Fatalf("it holds %d steps", trainer.Done())
	}
	must(t, trainer.Run(t.Context(), nil))
	y.expectPyTorch(t, trainer)
}

func TestARunResumesAtAnotherRate(t *testing.T) {
	stride := func(rate float64) (moved float64, line string) {
		y := toyResuming(t, readSample(t))
		y.settings.Rate = rate
		trainer := y.trainer(t)
		before := valuesOf(t, trainer)
		_, err := trainer.Step(t.Context())
		must(t, err)
		return float64(valuesOf(t, trainer)["bias"][0] - before["bias"][0]), trainer.describeResumption()
	}
	// AdamW's update is proportional to the rate.
	whole, plain := stride(0.05)
	half, changed := stride(0.025)
	if !(math.Abs(half/whole-0.5) < 1e-3) {
		t.Errorf("half the rate moves a weight by %g, and the whole by %g", half, whole)
	}
	if strings.Contains(plain, "in place of") || !strings.HasSuffix(changed, "a learning rate of 0.025 in place of 0.05") {
		t.Errorf("the runs say %q and %q", plain, changed)
	}
}

func TestUnfitCheckpointsAreRefusedAndSpared(t *testing.T) {
	good := readSample(t)
	changed := func(index int) []byte {
		data := slices.Clone(good)
		data[index]++
		return data
	}
	for _, c := range []struct {
		want  string
		data  []byte
		alter func(*toy)
	}{
		{"not a training checkpoint", []byte("notes that were at this path before"), nil},
		{"version 2", changed(len(magic)), nil},
		{"damaged", good[:len(good)-100], nil},
		{"damaged", good[:100], nil},
		{"damaged", changed(len(good) - 100), nil},
		{"damaged", append(slices.Clone(good), 0), nil},
		{`"seed" as "0", not "5"`, good, func(y *toy) { y.settings.Seed = 5 }},
		{"all 20 steps at a learning rate of 0.05", good, func(y *toy) { y.settings.Steps, y.settings.Rate = 20, 0.5 }},
		{`"data" as "toy", not ""`, good, func(y *toy) { y.Identity = nil }},
		{"another model", good, func(y *toy) { delete(y.Weights, "bias") }},
		{"20 steps, which is more than the 19", good, func(y *toy) { y.settings.Steps = 19 }},
	} {
		y := toyResuming(t, c.data)
		if c.alter != nil {
			c.alter(y)
		}
		_, err := New(t.Context(), y.session, y.Task, y.settings)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if after, err := os.ReadFile(y.settings.Checkpoint); err != nil || !bytes.Equal(after, c.data) {
			t.Errorf("%s: the file was changed", c.want)
		}
	}
}

func FuzzCheckpoint(f *testing.F) {
	good := readSample(f)
	f.Add(good)
	f.Add(good[:len(good)/2])
	f.Add([]byte(magic + "\x01\x00\x00\x00\xff\xff\xff\x07{}"))
	trainer := newToy(f).trainer(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := trainer.load(t.Context(), bufio.NewReader(bytes.NewReader(data))); (err == nil) != bytes.Equal(data, good) {
			t.Errorf("loading gave %v", err)
		}
	})
}
