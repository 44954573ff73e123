package syrinx

import (
	"context"
	"errors"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/internal/backendtest"
	"github.com/syrinx/syrinx/internal/hub/hubtest"
	"github.com/syrinx/syrinx/whisper"
)

func speakAll(ctx context.Context, t *testing.T, engine *Engine, requests []Request) []Result {
	t.Helper()
	results := make([]Result, len(requests))
	for i, result := range engine.SpeakAll(ctx, requests) {
		if results[i] != (Result{}) {
			t.Errorf("request %d was yielded twice", i)
		}
		results[i] = result
	}
	if i := slices.Index(results, Result{}); i >= 0 {
		t.Fatalf("request %d was never yielded", i)
	}
	return results
}

func seeded(requests ...Request) []Request {
	for i := range requests {
		requests[i].Seed = new(uint64(i))
	}
	return requests
}

func digitsRequests(t *testing.T) []Request {
	cori, john := loadVoice(t, digitsClip, ""), loadVoice(t, "models/digits/voices/john.wav", "")
	return seeded(
		Request{Text: "Four two.", Voice: cori, Steps: 2},
		Request{Text: "Nine one eight.\n\nSix.", Voice: john, Steps: 2},
		Request{Text: "Seven.", Voice: john, Steps: 2},
	)
}

func TestBatchesEqualSoloRunsOnTheCPU(t *testing.T) {
	engine, backend := openMetered(t, Options{Model: digitsModel, Whisper: "whisper/testdata/multilingual"})
	requests, preset := digitsRequests(t), presetVoice(t)
	cori := requests[0].Voice
	requests = seeded(append(requests,
		Request{Text: "One. [p] A preset. [main] Two.", Voice: cori, Voices: map[string]*Voice{"p": preset}, Steps: 2},
		Request{Text: "...", Voice: cori},
		Request{Text: "Only a preset.", Voice: preset},
		Request{Text: "Five three.", Voice: cori, Steps: 2, Verify: true},
		Request{Text: "Zero.", Voice: cori, Steps: 1, Guidance: new(0.0)},
	)...)
	hearings := 0
	engine.hear = func(context.Context, []float32, whisper.Options) (*whisper.Transcript, error) {
		hearings++
		return &whisper.Transcript{Text: []string{"Five three.", "Five."}[hearings%2]}, nil
	}
	results := speakAll(t.Context(), t, engine, requests)
	if backend.widest < 2*4 || hearings != 2 {
		t.Errorf("the widest batch had %d items, and %d takes were heard", backend.widest, hearings)
	}
	for i, r := range requests {
		solo, err := engine.Speak(t.Context(), r)
		if (err != nil) != (i == 4) || (results[i].Err != nil) != (i == 4) || !reflect.DeepEqual(results[i].Speech, solo) {
			t.Errorf("request %d differs from its solo run, with the errors %v and %v", i, results[i].Err, err)
		}
	}
	if err := results[4].Err; errors.Is(err, ErrUnavailable) {
		t.Errorf("%v is the request's own fault", err)
	}
}

func TestBatchesEqualSoloRunsOnTheGPU(t *testing.T) {
	backendtest.RequireGPU(t)
	if isSoftware(t, "gpu") && os.Getenv("SYRINX_SLOW_CASES") == "" {
		t.Skip("a software adapter takes long; SYRINX_SLOW_CASES=1 runs it")
	}
	engine, backend := openMetered(t, Options{Model: digitsModel, Device: "gpu"})
	requests := digitsRequests(t)
	for i, result := range speakAll(t.Context(), t, engine, requests) {
		check(t, result.Err)
		solo := speak(t, engine, requests[i])
		mel, audio := backendtest.RelativeError(result.Speech.Mel, solo.Mel), backendtest.RelativeError(result.Speech.Samples, solo.Samples)
		if t.Logf("request %d: mel error %.1e, audio error %.1e", i, mel, audio); !(mel <= tolerances["f32"].mel && audio <= tolerances["f32"].audio) {
			t.Errorf("request %d differs from its solo run", i)
		}
	}
	if backend.widest != 2*len(requests) {
		t.Errorf("the widest batch had %d items", backend.widest)
	}
}

func TestBatchTakesChunksOfLikeLengthAndOneSampler(t *testing.T) {
	for _, c := range []struct {
		frames, want []int
		room         int
	}{
		{[]int{500, 900, 520, -500, 300, 700, 490}, []int{500, 490, 520, 700}, 8192},
		{[]int{500, 480, 490}, []int{500, 490}, 1024},
		{[]int{500, 500}, []int{500}, 0},
		{slices.Repeat([]int{9}, 40), slices.Repeat([]int{9}, f5.MaxBatch), 1 << 20},
	} {
		var jobs []*cloneJob
		for _, frames := range c.frames { // a negative number has another sampler
			jobs = append(jobs, &cloneJob{Request: f5.Request{Noise: make([]float32, 100*max(frames, -frames)), Sampler: f5.Sampler{Midpoint: frames < 0}}})
		}
		var got []int
		for _, j := range chooseBatch(jobs, c.room) {
			got = append(got, j.frames())
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("of %v in %d frames it took %v, want %v", c.frames, c.room, got, c.want)
		}
	}
}

func TestBatchShrinksToWhatTheDeviceHolds(t *testing.T) {
	engine, backend := openMetered(t, Options{Model: tinyModel})
	r := quickRequest(t)
	want := speak(t, engine, r)
	backend.bufferLimit = 1 << 20
	for _, result := range speakAll(t.Context(), t, engine, slices.Repeat([]Request{r}, 8)) {
		if !reflect.DeepEqual(result.Speech, want) {
			t.Fatalf("the speech differs, with the error %v", result.Err)
		}
	}
	if room := engine.batchFrames.Load(); room >= f5.MaxFrames || backend.widest <= 2 {
		t.Errorf("batches now take %d frames, and the widest had %d items", room, backend.widest)
	}
}

func TestFaultsOfTheModelOrTheDeviceAreToldApart(t *testing.T) {
	server := hubtest.New(t, nil)
	server.Setenv()
	engine, backend := openMetered(t, Options{})
	clone, preset := quickRequest(t), presetRequest(t, "One.")
	speakAll(t.Context(), t, engine, []Request{clone})
	once := len(server.Requests())
	server.Setenv() // forgets that the files are absent
	results := speakAll(t.Context(), t, engine, []Request{clone, preset, clone, clone})
	if !errors.Is(results[0].Err, ErrUnavailable) || results[1].Err != nil || !errors.Is(results[3].Err, ErrUnavailable) || len(server.Requests()) > 2*once {
		t.Errorf("got %v after %d requests to the hub, where one try takes %d", results, len(server.Requests())-once, once)
	}
	backend.lost = true
	if _, err := engine.Speak(t.Context(), preset); !errors.Is(err, ErrUnavailable) {
		t.Errorf("a lost device gave %v", err)
	}
}

func TestSpeakAllCanBeLeftOrCancelled(t *testing.T) {
	engine, _ := openMetered(t, Options{Model: tinyModel})
	r := quickRequest(t)
	want, long := speak(t, engine, r), r
	long.Text = strings.Repeat("One.\n\n", 9)
	before := runtime.NumGoroutine()
	for range engine.SpeakAll(t.Context(), []Request{r, long, long, long}) {
		if !reflect.DeepEqual(speak(t, engine, r), want) { // the device is free
			t.Error("the batch changed another call")
		}
		break
	}
	for runtime.NumGoroutine() > before { // a leak hangs here
		runtime.Gosched()
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reports := 0
	r.Progress = func(float64) { reports++; cancel() }
	for _, result := range speakAll(ctx, t, engine, slices.Repeat([]Request{r}, 3)) {
		if !errors.Is(result.Err, context.Canceled) || reports != 3 {
			t.Errorf("got %v after %d reports of progress", result.Err, reports)
		}
	}
}

// SYRINX_SLOW_CASES=1 speaks 1,000 items.
func TestManyItemsTakeFlatMemory(t *testing.T) {
	engine, backend := openMetered(t, Options{Model: tinyModel})
	engine.batchFrames.Store(2048)
	voice := loadVoice(t, shortClip, shortTranscript)
	requests := make([]Request, 2*maxUnderWay)
	if os.Getenv("SYRINX_SLOW_CASES") != "" {
		requests = make([]Request, 1000)
	}
	for i := range requests {
		requests[i] = Request{Text: "Go on and on" + strings.Repeat(" on", i%3), Voice: voice, Steps: 1, Guidance: new(0.0), Compat: true}
	}
	var done, programs int
	var early, bytes float64
	for _, result := range engine.SpeakAll(t.Context(), requests) {
		check(t, result.Err)
		bytes += 4 * float64(len(result.Speech.Samples))
		switch done++; done {
		case 8:
			early, programs = heapBytes(), backend.programs
		case len(requests) - maxUnderWay: // the last moment with as many under way
			late := heapBytes()
			if t.Logf("the heap went from %.0f to %.0f bytes", early, late); late-early > bytes/3 || backend.programs > programs {
				t.Errorf("the heap grew over %.0f bytes of speech, or %d programs became %d", bytes, programs, backend.programs)
			}
		}
	}
}
