package syrinx

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/syrinx/syrinx/internal/hub/hubtest"
	"github.com/syrinx/syrinx/whisper"
)

func copyFile(t *testing.T, from, to string) string {
	t.Helper()
	data, err := os.ReadFile(from)
	check(t, err)
	check(t, os.WriteFile(to, data, 0o666))
	return to
}

func copyOfPreset(t *testing.T) *Voice {
	path := copyFile(t, tinyPreset, filepath.Join(t.TempDir(), "copy.onnx"))
	copyFile(t, tinyPreset+".json", path+".json")
	voice, err := OpenVoice(t.Context(), path, VoiceOptions{Offline: true})
	check(t, err)
	return voice
}

// startHub serves the tiny model under the published names.
func startHub(t *testing.T) *hubtest.Server {
	server := hubtest.New(t, map[string]string{
		"SWivid/F5-TTS/F5TTS_v1_Base/model_1250000.safetensors": tinyModel + "/model.safetensors",
		"SWivid/F5-TTS/F5TTS_v1_Base/vocab.txt":                 tinyModel + "/vocab.txt",
		"charactr/vocos-mel-24khz/pytorch_model.bin":            tinyModel + "/vocos/pytorch_model.bin",
		"charactr/vocos-mel-24khz/config.yaml":                  tinyModel + "/vocos/config.yaml",
	})
	server.Setenv()
	return server
}

func TestLeastRecentlyUsedPresetIsDropped(t *testing.T) {
	engine, backend := openMetered(t, Options{Offline: true})
	r := presetRequest(t, "One. Two.")
	r.Seed = new(uint64(1))
	want, programs, favourite := speak(t, engine, r), backend.programs, r
	favourite.Voice = copyOfPreset(t)
	speak(t, engine, favourite)
	kept := engine.presets[1]
	var samples []float32
	for piece, err := range engine.Stream(t.Context(), r) {
		check(t, err)
		// These push out the model that the stream is in the middle of using.
		for i := 0; samples == nil && i < maxPresets; i++ {
			speak(t, engine, Request{Text: "Go.", Voice: copyOfPreset(t)})
			speak(t, engine, favourite)
		}
		samples = append(samples, piece.Samples...)
	}
	if !slices.Equal(samples, want.Samples) || len(engine.presets) != maxPresets || backend.programs > maxPresets*programs || !slices.Contains(engine.presets, kept) {
		t.Errorf("the speech changed, or the wrong models stayed: %d, with %d programs", len(engine.presets), backend.programs)
	}
}

func TestCallersTakeTurnsInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine := &Engine{turn: make(chan struct{}, 1), lifetime: t.Context()}
		var order string
		for _, name := range "abc" {
			go func() {
				for range 2 {
					_ = engine.onDevice(t.Context(), func(context.Context) error {
						order += string(name)
						time.Sleep(time.Second)
						return nil
					})
				}
			}()
			synctest.Wait()
		}
		time.Sleep(time.Minute)
		check(t, engine.onDevice(t.Context(), func(context.Context) error { return nil }))
		if order != "abcabc" {
			t.Errorf("the turns went %s", order)
		}
	})
}

func TestDownloadHoldsUpNoPresetAndOutlastsItsCaller(t *testing.T) {
	startHub(t)
	stalled, resume := make(chan struct{}), make(chan struct{})
	stall := sync.OnceFunc(func() { close(stalled); <-resume })
	engine, _ := openMetered(t, Options{Progress: func(file string, _, _ int64) {
		if filepath.Base(file) == "pytorch_model.bin" { // the last to be fetched
			stall()
		}
	}})
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-stalled; cancel() }()
	if _, err := engine.Speak(ctx, quickRequest(t)); !errors.Is(err, context.Canceled) || errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v, want cancellation", err)
	}
	speak(t, engine, presetRequest(t, "One."))
	close(resume)
	if engine.awaitLoad(); engine.cloner.Load() == nil {
		t.Error("the load ended with its caller")
	}
}

func TestUploadGivesWayBetweenMatrices(t *testing.T) {
	engine, backend := openMetered(t, Options{Model: tinyModel})
	var other sync.WaitGroup
	start := sync.OnceFunc(func() {
		other.Go(func() {
			_ = engine.onDevice(t.Context(), func(context.Context) error {
				if backend.onMatrix = nil; engine.cloner.Load() != nil {
					t.Error("a caller had to wait for the whole model")
				}
				return nil
			})
		})
	})
	backend.onMatrix = func() { start(); time.Sleep(100 * time.Millisecond) } // slow, until the other has had its turn
	check(t, engine.Preload(t.Context(), quickRequest(t).Voice))
	other.Wait()
}

func TestCloseEndsALoadAndAFailedOneIsTriedAgain(t *testing.T) {
	server, r := startHub(t), quickRequest(t)
	engine, backend := openMetered(t, Options{})
	server.SetFaults(hubtest.Fault{Status: 403})
	if err := engine.Preload(t.Context(), r.Voice); !errors.Is(err, ErrUnavailable) {
		t.Errorf("a refusal by the hub gave %v", err)
	}
	server.SetFaults()
	backend.onMatrix = sync.OnceFunc(func() {
		go func() { _ = engine.Close() }()
		<-engine.lifetime.Done()
	})
	if _, err := engine.Speak(t.Context(), r); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v, want ErrClosed", err)
	}
	if check(t, engine.Close()); backend.programs != 0 {
		t.Errorf("%d programs were left", backend.programs)
	}
}

func TestSharedClipIsHeardOnce(t *testing.T) {
	engine := openListener(t)
	// With no cache for transcripts, only the voice itself can remember.
	t.Setenv("SYRINX_CACHE", copyFile(t, tinyPreset+".json", filepath.Join(t.TempDir(), "file")))
	var hearings atomic.Int32
	engine.hear = func(ctx context.Context, samples []float32, o whisper.Options) (*whisper.Transcript, error) {
		hearings.Add(1)
		return hearTones(ctx, samples, o)
	}
	r := Request{Text: "Go.", Voice: toneVoice(t, tones(toneText(1)), ""), Steps: 1}
	var calls sync.WaitGroup
	for range 3 {
		calls.Go(func() {
			for _, result := range engine.SpeakAll(t.Context(), []Request{r, r}) {
				if result.Err != nil {
					t.Error(result.Err)
				}
			}
		})
	}
	if calls.Wait(); hearings.Load() != 1 {
		t.Errorf("the clip was heard %d times", hearings.Load())
	}
}

func TestRequestsLeaveNothingBehind(t *testing.T) {
	engine, backend := openMetered(t, Options{Model: tinyModel})
	serve := func(count int) (heap float64, programs int) {
		for i := range count {
			// As a server's, each has a voice of its own.
			speak(t, engine, presetRequest(t, fmt.Sprint("Number ", i%5)))
			if i%10 == 0 {
				speak(t, engine, quickRequest(t))
			}
		}
		return heapBytes(), backend.programs
	}
	early, programs := serve(10)
	if late, later := serve(30); late-early > 50e3 || later != programs {
		t.Errorf("the heap grew by %.0f bytes, and %d programs became %d", late-early, programs, later)
	}
}
