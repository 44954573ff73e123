package syrinx

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/syrinx/syrinx/gpu"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/device"
	"github.com/syrinx/syrinx/whisper"
)

// Options choose the models and the device. The zero value clones with the
// published F5TTS_v1_Base and Vocos, on the best device, with f16 weights.
type Options struct {
	// Model clones voices. It is a name such as "F5TTS_v1_Base", a checkpoint
	// file, a bundle's f5w.json, a folder that holds one of those, or
	// hf://owner/repo/path.
	Model string
	// Vocab is a file or an hf:// address. The default is the one inside a file
	// from [Convert], or else vocab.txt beside the checkpoint.
	Vocab string
	// Variant is "v1" or "v0". The default is what a file from [Convert] says, or
	// upstream's YAML beside the checkpoint. Failing those, both are tried on the first clip.
	Variant string
	// NoEMA takes the raw weights of a training checkpoint, not their average.
	NoEMA bool
	// LoRA is an adapter that tts train wrote for the model.
	LoRA string
	// Vocoder is "vocos", a file, a folder or an hf:// address. The default is
	// the vocos folder beside the checkpoint, or else the published Vocos.
	Vocoder string
	// Whisper transcribes. It is a name such as "whisper-small", the default, a
	// folder or hf://owner/repo.
	Whisper string

	// Device is "auto", "cpu", "gpu" or "gpu:N". The default, auto, takes the best
	// hardware adapter, or else the CPU; gpu takes a software adapter too.
	Device string
	// Precision is the type in which weights are stored: "f32", "f16", the
	// default, "int8" or "int4". A quantised file runs as it is, except at "f32".
	Precision string
	// Threads is how many the CPU back end uses. The default is one for each core.
	Threads int

	// Offline forbids downloads.
	Offline bool
	// Notify, if set, receives what a user should be told, such as the licence
	// of a download, a line at a time.
	Notify func(message string)
	// Progress, if set, is called as each file downloads, with sizes in bytes.
	// It and Notify may be called from any goroutine, and must not call the engine.
	Progress func(file string, done, total int64)
}

// An Engine holds models on a device. It is safe for concurrent use: calls take
// turns on the device, a chunk at a time, in the order in which they ask.
type Engine struct {
	options   Options
	device    string
	backend   device.Backend
	precision graph.Precision

	clonerParts *catalog.Model
	loading     sync.Mutex // guards load
	load        *clonerLoad
	cloner      atomic.Pointer[cloner]
	// batchFrames is the most that a batch may hold, with every chunk counted as its longest.
	batchFrames atomic.Int64

	preparing chan struct{} // full while a clip is being prepared

	turn    chan struct{}  // full while the device, or one of the models below, is in use
	presets []loadedPreset // the least recently used first
	whisper *whisper.Model
	// hear is transcribe, unless a test stands in for Whisper.
	hear func(context.Context, []float32, whisper.Options) (*whisper.Transcript, error)

	lifetime context.Context
	close    func() error
}

// Open opens the device. It loads the cloning model at once if Model or LoRA is
// set, and every other model when it is first needed, downloading those that are
// not in the Hugging Face cache. The context governs only this call.
func Open(ctx context.Context, o Options) (*Engine, error) {
	if o.Notify == nil {
		o.Notify = func(string) {}
	}
	choice, err := device.Choose(o.Device, o.Precision, o.Threads)
	if err != nil {
		return nil, err
	}
	parts, err := o.locate()
	if err != nil {
		return nil, err
	}
	backend, err := choice.Open(o.Notify)
	if err != nil {
		return nil, err
	}
	e := newEngine(o, backend, choice.Precision, parts)
	if o.Model != "" || o.LoRA != "" {
		if _, err := e.loadCloner(ctx); err != nil {
			_ = e.Close()
			return nil, err
		}
	}
	return e, nil
}

func newEngine(o Options, backend device.Backend, precision graph.Precision, parts *catalog.Model) *Engine {
	lifetime, end := context.WithCancel(context.Background())
	e := &Engine{
		options: o, device: device.Describe(backend), backend: backend, precision: precision,
		clonerParts: parts, preparing: make(chan struct{}, 1),
		turn: make(chan struct{}, 1), lifetime: lifetime,
	}
	e.hear = e.transcribe
	e.batchFrames.Store(batchFramesOn(backend))
	e.close = sync.OnceValue(func() error {
		end()
		e.awaitLoad()
		e.turn <- struct{}{} // never given back
		defer e.backend.Close()
		return e.releaseModels()
	})
	return e
}

// Device describes the device in use, for people to read.
func (e *Engine) Device() string { return e.device }

// Precision returns the type of the weights on the device, such as "f16". For a
// quantised file that is the narrowest that it has. Only the cloning model is
// quantised, so until that is loaded the answer is "f16" or "f32".
func (e *Engine) Precision() string {
	if c := e.cloner.Load(); c != nil {
		return c.precision.String()
	}
	return dense(e.precision).String()
}

// Close frees the device. Calls in flight stop and return [ErrClosed], as do
// later ones. Closing again does nothing.
func (e *Engine) Close() error { return e.close() }

func (e *Engine) notify(message string) { e.options.Notify(message) }

func (e *Engine) onDevice(ctx context.Context, work func(context.Context) error) error {
	return e.holding(ctx, e.turn, work)
}

// holding waits for a lock and runs work as whileOpen does.
func (e *Engine) holding(ctx context.Context, lock chan struct{}, work func(context.Context) error) error {
	select {
	case lock <- struct{}{}:
		defer func() { <-lock }()
	case <-ctx.Done():
		return ctx.Err()
	case <-e.lifetime.Done():
		return ErrClosed
	}
	return e.whileOpen(ctx, work)
}

// whileOpen runs work, whose context also ends when the engine is closed.
func (e *Engine) whileOpen(ctx context.Context, work func(context.Context) error) error {
	bounded, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.lifetime, cancel)()
	err := cmp.Or(ctx.Err(), e.lifetime.Err())
	if err == nil {
		err = work(bounded)
	}
	if err != nil && e.lifetime.Err() != nil {
		return ErrClosed
	}
	if errors.Is(err, gpu.ErrDeviceLost) {
		return unavailable(ctx, err)
	}
	return err
}
