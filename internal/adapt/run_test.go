package adapt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/cpu"
	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/noise"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/train"
	"github.com/syrinx/syrinx/weights"
)

const tinyModel = "../../testdata/tiny"

func putClip(t *testing.T, folder, name string, seconds float64, level float32, words string) {
	const rate = 8000
	samples := noise.New(0).Normal(int(seconds * rate))
	for i := range samples {
		samples[i] *= level
	}
	var wav strings.Builder
	must(t, audio.EncodeWAV(&wav, samples, rate, audio.Tags{}))
	if put(t, filepath.Join(folder, name+".wav"), wav.String()); words != "" {
		put(t, filepath.Join(folder, name+".txt"), words)
	}
}

// small returns a run of four steps on five clips, and what it says.
func small(t *testing.T) (Options, *strings.Builder) {
	t.Setenv("SYRINX_HOME", t.TempDir())
	said, data := &strings.Builder{}, t.TempDir()
	say := func(line string) { fmt.Fprintln(said, line) }
	for i := range 5 {
		putClip(t, data, fmt.Sprint(i), 0.3+0.05*float64(i), 0.1, fmt.Sprint("Take ", i))
	}
	return Options{
		Options: syrinx.Options{Model: tinyModel, Device: "cpu", Threads: 1, Offline: true, Notify: say},
		Data:    data, Output: filepath.Join(t.TempDir(), "voice.safetensors"),
		Steps: 4, BatchFrames: 100, HeldOut: 0.2, EvaluateEvery: 4,
		Voice: train.Voice{Say: say, Warn: say, Working: func(string, float64) {}},
	}, said
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func TestAnInterruptedRunResumesExactly(t *testing.T) {
	o, said := small(t)
	whole, err := Run(t.Context(), o)
	must(t, err)

	o.Output = filepath.Join(t.TempDir(), "voice.safetensors")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o.Working = func(task string, done float64) {
		if task == "training" && done == 0.75 {
			cancel()
		}
	}
	if _, err := Run(ctx, o); !errors.Is(err, context.Canceled) || isFile(o.Output) {
		t.Fatalf("the interrupted run returned %v, or left an adapter", err)
	}
	resumed, err := Run(t.Context(), o)
	must(t, err)
	if !bytes.Equal(read(t, whole.Output), read(t, resumed.Output)) || fmt.Sprint(whole.Losses) != fmt.Sprint(resumed.Losses) || !strings.Contains(said.String(), "resuming after step 3") {
		t.Errorf("the adapters differ, or the losses %v and %v do:\n%s", whole.Losses, resumed.Losses, said)
	}

	put(t, filepath.Join(o.Data, "1.txt"), "Other words.")
	_, err = Run(t.Context(), o)
	wantError(t, err, "cannot resume", `"data"`)
}

func TestARunKeepsItsOutputToItself(t *testing.T) {
	o, _ := small(t)
	second := o
	o.Working = func(task string, done float64) {
		if task == "training" && done == 0.5 {
			_, err := Run(t.Context(), second)
			wantError(t, err, "another run is training")
			put(t, o.Output, "mine")
		}
	}
	_, err := Run(t.Context(), o)
	if wantError(t, err, "would overwrite"); string(read(t, o.Output)) != "mine" {
		t.Error("a file that came during the run was replaced")
	}
	must(t, os.Remove(o.Output))
	if result, err := Run(t.Context(), second); err != nil || result.StepSeconds != 0 || !isFile(o.Output) {
		t.Errorf("the checkpoint did not give the adapter: %+v, %v", result, err)
	}
}

func TestDivergingKeepsTheLastGoodCheckpoint(t *testing.T) {
	o, said := small(t)
	// The rate is harmless at first, and each step's weight decay then multiplies the weights.
	o.Steps, o.EvaluateEvery, o.SaveEvery, o.Rate, o.Warmup = 100, 100, 1, 1e6, 1000
	_, err := Run(t.Context(), o)
	if wantError(t, err, "still holds step", "had run away"); !errors.Is(err, train.ErrDiverged) || isFile(o.Output) {
		t.Fatalf("got %v, or an adapter", err)
	}
	_, rest, _ := strings.Cut(err.Error(), "still holds step ")
	var kept int
	_, err = fmt.Sscanf(rest, "%d", &kept)
	must(t, err)
	o.Steps, o.Rate = kept+1, 1e-9
	_, err = Run(t.Context(), o)
	if must(t, err); !strings.Contains(said.String(), fmt.Sprint("resuming after step ", kept)) {
		t.Errorf("the run did not resume:\n%s", said)
	}
}

// The first release that could wrote this, and every later one must resume it.
func TestTheStoredCheckpointResumes(t *testing.T) {
	o, said := small(t)
	clip, err := filepath.Abs(tinyModel + "/clips/short.wav")
	must(t, err)
	o.Data, o.Rank, o.Steps, o.HeldOut = put(t, filepath.Join(t.TempDir(), metadataName), clip+"|Zero six."), 1, 3, 0
	// The rate of a warm-up does not depend on the number of steps, which was 2.
	o.Warmup, o.Rate = 20, 0.1
	whole, err := Run(t.Context(), o)
	must(t, err)
	must(t, os.Remove(whole.Output))
	put(t, whole.Checkpoint, string(read(t, "../../testdata/stored/format1-lora.checkpoint")))
	resumed, err := Run(t.Context(), o)
	must(t, err)
	if got, want := resumed.Losses.Training[2], whole.Losses.Training[2]; !strings.Contains(said.String(), "resuming after step 2") || !(math.Abs(float64(got-want)) < 1e-4) {
		t.Errorf("the third loss is %g, want %g:\n%s", got, want, said)
	}
}

// Training adds the adapter's product to each layer's output, and speaking adds it to the matrix.
func TestTheMergedModelHasTheLossThatTrainingReported(t *testing.T) {
	o, _ := small(t)
	o.Rank, o.Alpha, o.Rate = 6, 9, 0.01
	result, err := Run(t.Context(), o)
	must(t, err)
	r := run{Options: &o}
	r.base, err = o.locateBase()
	must(t, err)
	defer r.base.close()
	must(t, r.read(t.Context()))
	config := r.base.config(&o)
	config.LoRA, err = f5.ReadLoRA(result.Output)
	must(t, err)
	merged, err := f5.NewTrainee(r.base.file, config)
	must(t, err)
	backend := cpu.New(1)
	defer backend.Close()
	session := graph.NewSession(backend, graph.F32)
	defer session.Close()
	trainer, err := train.New(t.Context(), session, r.plan.task(session, merged, 0), train.Defaults(1))
	must(t, err)
	got, err := trainer.Evaluate(t.Context())
	must(t, err)
	if before, after := result.Losses.HeldOut[0].Loss, result.Losses.HeldOut[1].Loss; !(math.Abs(got/after-1) < 1e-5 && after < 0.99*before) {
		t.Errorf("training went from %g to %g, and the merged model has %g", before, after, got)
	}
}

func TestPassesAddUpToTheBatch(t *testing.T) {
	file, err := weights.Open(tinyModel + "/model.safetensors")
	must(t, err)
	defer func() { must(t, file.Close()) }()
	backend := cpu.New(1)
	defer backend.Close()
	var clips []*clip
	for i, frames := range []int{9, 20, 31} {
		clips = append(clips, &clip{mel: noise.New(uint64(i)).Normal(100 * frames), tokens: []int32{int32(i), 5}})
	}
	step := func(room, passes int) train.Progress {
		trainee, err := f5.NewTrainee(file, f5.Config{})
		must(t, err)
		session, settings := graph.NewSession(backend, graph.F32), train.Defaults(1)
		defer session.Close()
		settings.Accumulate = passes
		p := plan{batches: [][]*clip{clips}, longest: 31, room: room, passes: passes}
		trainer, err := train.New(t.Context(), session, p.task(session, trainee, 0), settings)
		must(t, err)
		progress, err := trainer.Step(t.Context())
		must(t, err)
		return progress
	}
	together, apart := step(3, 1), step(1, 4)
	if math.Abs(apart.Loss/together.Loss-1) > 1e-5 || math.Abs(apart.GradientNorm/together.GradientNorm-1) > 1e-4 {
		t.Errorf("one pass gives %+v, and four give %+v", together, apart)
	}
}

func TestUnfitClipsAreReported(t *testing.T) {
	o, said := small(t)
	putClip(t, o.Data, "long", 31, 0.1, "")
	putClip(t, o.Data, "brief", 0.1, 0.1, "Hm.")
	putClip(t, o.Data, "more/quiet", 1, 0, "Hush.")
	putClip(t, o.Data, "twin", 0.3, 0.1, "Take 0")
	putClip(t, o.Data, "wordy", 0.31, 0.1, strings.Repeat("word ", 20))
	putClip(t, o.Data, "greek", 0.32, 0.1, "An ω.")
	put(t, filepath.Join(o.Data, "._0.wav"), "not audio")
	o.Steps = 1
	result, err := Run(t.Context(), o)
	if must(t, err); result.Clips+result.HeldOutClips != 6 {
		t.Errorf("got %+v, want 6 clips", result)
	}
	for _, part := range []string{"longer than 30 s", "long.wav", "brief.wav", "as silent", "quiet.wav", "twin.wav", "wordy.wav", `"ω"`, "greek.wav"} {
		if !strings.Contains(said.String(), part) {
			t.Errorf("%q is not in:\n%s", part, said)
		}
	}
}

func TestFaultsStopTheRunBeforeAnyWork(t *testing.T) {
	t.Setenv("HF_HOME", t.TempDir())
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	model := filepath.Join(t.TempDir(), "model")
	must(t, os.CopyFS(model, os.DirFS("../../testdata/backbones/E2TTS_Small")))
	for _, c := range []struct {
		want  string
		usage bool
		spoil func(*Options)
	}{
		{"is empty", false, func(o *Options) { o.Data = t.TempDir() }},
		{"no clip that can be used", false, func(o *Options) { o.Data = t.TempDir(); putClip(t, o.Data, "a", 1, 0, "Hush.") }},
		{"2.txt holds no words", false, func(o *Options) { put(t, filepath.Join(o.Data, "2.txt"), "\n") }},
		{"mute.wav has no text", false, func(o *Options) { putClip(t, o.Data, "mute", 1, 0.1, "") }},
		{"cannot read the clip", false, func(o *Options) { put(t, filepath.Join(o.Data, "2.wav"), "RIFF") }},
		{"none of the letters", false, func(o *Options) { put(t, filepath.Join(o.Data, "2.txt"), "ωω") }},
		{"no folder", false, func(o *Options) { o.Output = filepath.Join(o.Data, "gone", "a.safetensors") }},
		{"not an adapter", true, func(o *Options) { o.Model, o.Output = model, filepath.Join(model, "model.safetensors") }},
		{"write into the model", true, func(o *Options) { o.Model, o.Output = model, filepath.Join(model, "a.safetensors") }},
		{"holds other files", true, func(o *Options) { o.Full, o.Model, o.Output = true, model, model }},
		{"finished adapter", true, func(o *Options) {
			o.Output = put(t, filepath.Join(t.TempDir(), "a.safetensors"), string(read(t, "../../testdata/stored/format1-lora.safetensors")))
		}},
		{"line 1 lists a clip above the header on line 2", false, func(o *Options) {
			put(t, filepath.Join(o.Data, "metadata.csv"), "1.wav|One.\naudio_file|text\n2.wav|Two.\n")
		}},
		{"writes a folder", true, func(o *Options) { o.Full = true }},
		{"rank is 999", true, func(o *Options) { o.Rank = 999 }},
		{"needs --full", true, func(o *Options) { o.Config = "model.yaml" }},
		{"steps is 0", true, func(o *Options) { o.Steps = 0 }},
		{"--held-out", true, func(o *Options) { o.HeldOut = math.NaN() }},
	} {
		o, _ := small(t)
		folder := filepath.Dir(o.Output)
		c.spoil(&o)
		_, err := Run(t.Context(), o)
		left, _ := os.ReadDir(folder)
		if wantError(t, err, c.want); errors.Is(err, setting.ErrInvalid) != c.usage || len(left) > 0 {
			t.Errorf("%v is the wrong kind of error, or left %v", err, left)
		}
	}
}
