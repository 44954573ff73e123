package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/codec"
	"github.com/syrinx/syrinx/internal/hub/hubtest"
)

const (
	digitsModel      = "../../models/digits"
	digitsClip       = digitsModel + "/voices/cori.wav"
	digitsTranscript = "Zero six three seven four five eight."
	tinyModel        = "../../testdata/tiny"
	tinyPreset       = "../../piper/testdata/tiny.onnx"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func decode(t *testing.T, file []byte) *audio.Clip {
	t.Helper()
	clip, err := codec.Decode(t.Context(), bytes.NewReader(file))
	check(t, err)
	return clip
}

func toJSON(value any) io.Reader {
	data, _ := json.Marshal(value)
	return bytes.NewReader(data)
}

// startHub serves the tiny models under the published names.
func startHub(t *testing.T) *hubtest.Server {
	files := map[string]string{
		"SWivid/F5-TTS/F5TTS_v1_Base/model_1250000.safetensors": tinyModel + "/model.safetensors",
		"SWivid/F5-TTS/F5TTS_v1_Base/vocab.txt":                 tinyModel + "/vocab.txt",
		"charactr/vocos-mel-24khz/pytorch_model.bin":            tinyModel + "/vocos/pytorch_model.bin",
		"charactr/vocos-mel-24khz/config.yaml":                  tinyModel + "/vocos/config.yaml",
	}
	for _, name := range []string{woman, man, british} {
		path := "rhasspy/piper-voices/en/" + strings.ReplaceAll(name, "-", "/") + "/" + name + ".onnx"
		files[path], files[path+".json"] = tinyPreset, tinyPreset+".json"
	}
	hub := hubtest.New(t, files)
	hub.Setenv()
	return hub
}

func openEngine(t *testing.T, o syrinx.Options) *syrinx.Engine {
	o.Device = "cpu"
	engine, err := syrinx.Open(t.Context(), o)
	check(t, err)
	t.Cleanup(func() { check(t, engine.Close()) })
	return engine
}

// A script stands in for the engine, so that a test decides when each piece is ready.
type script func(ctx context.Context, r syrinx.Request, say func(seconds float64) bool) error

func (s script) Stream(ctx context.Context, r syrinx.Request) iter.Seq2[*syrinx.Speech, error] {
	return func(yield func(*syrinx.Speech, error) bool) {
		wanted := true
		err := s(ctx, r, func(seconds float64) bool {
			piece := &syrinx.Speech{SampleRate: r.SampleRate, Samples: make([]float32, int(seconds*float64(r.SampleRate)))}
			for i := range piece.Samples {
				piece.Samples[i] = float32(i%100-50) / 100
			}
			wanted = yield(piece, nil)
			return wanted
		})
		if err != nil && wanted {
			yield(nil, err)
		}
	}
}

func (script) PrepareVoice(context.Context, *syrinx.Voice) ([]string, error) { return nil, nil }
func (script) Device() string                                                { return "a script" }

func saysASecond(_ context.Context, _ syrinx.Request, say func(float64) bool) error {
	say(1)
	return nil
}

// A site is a server under test. It offers the preset "tiny", and starts with no saved voices.
type site struct {
	*Server
	client
	stop func() error

	mu  sync.Mutex
	log strings.Builder
}

func newSite(t *testing.T, o Options) *site {
	home := t.TempDir()
	t.Setenv("SYRINX_HOME", filepath.Join(home, "home"))
	t.Setenv("SYRINX_CACHE", filepath.Join(home, "cache"))
	s := &site{}
	o.Listen, o.Presets = "127.0.0.1:0", append(o.Presets, tinyPreset)
	o.Queue, o.MaxText, o.Drain = cmp.Or(o.Queue, 4), cmp.Or(o.MaxText, 4096), cmp.Or(o.Drain, time.Second)
	o.Log = func(line string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.log.WriteString(line + "\n")
	}
	var err error
	s.Server, err = New(t.Context(), o)
	check(t, err)
	s.client = newClient(t, s.URL(), o.APIKey)
	return s
}

func (s *site) serve(engine Engine) *site {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- s.Serve(ctx, engine) }()
	s.stop = sync.OnceValue(func() error {
		s.http.CloseIdleConnections()
		cancel()
		return <-ended
	})
	s.t.Cleanup(func() {
		_ = s.stop()
		if s.t.Failed() {
			s.t.Log(s.logged())
		}
	})
	return s
}

func start(t *testing.T, engine Engine, o Options) *site { return newSite(t, o).serve(engine) }

func (s *site) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

// eventually waits for what must come, however loaded the machine is.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
