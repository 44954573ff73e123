package batch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/gpu"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/codec"
)

const (
	// A window is enough for chunks of like length to meet, and little enough that devices share the work evenly.
	windowTasks, windowTextBytes = 32, 8 << 10
	// heldSeconds is the most speech that is held whole. A longer item goes to its file a chunk at a time.
	heldSeconds = 60
)

// Local executes tasks on this machine's engines, which all hold the same model.
type Local struct {
	Engines []*syrinx.Engine
	// Voices governs the download of published presets.
	Voices syrinx.VoiceOptions
}

// Execute keeps every engine busy with a window of tasks at a time.
func (l Local) Execute(ctx context.Context, work Work) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	voices := &voiceCache{work: work, options: l.Voices}
	defer voices.close()
	var running sync.WaitGroup
	for _, engine := range l.Engines {
		running.Go(func() {
			if err := (speaker{engine, work, voices}).run(ctx, Room{windowTasks, windowTextBytes, len(l.Engines)}); err != nil {
				stop(err)
			}
		})
	}
	running.Wait()
	return context.Cause(ctx)
}

// A speaker gives work to one engine.
type speaker struct {
	engine *syrinx.Engine
	work   Work
	voices *voiceCache
}

func (s speaker) run(ctx context.Context, window Room) error {
	for {
		tasks, err := s.work.Next(ctx, window)
		if err != nil || len(tasks) == 0 {
			return err
		}
		if err := s.speakWindow(ctx, tasks); err != nil {
			return err
		}
	}
}

func (s speaker) speakWindow(ctx context.Context, tasks []Task) error {
	var held []Task
	var requests []syrinx.Request
	for _, task := range tasks {
		request, seconds, err := s.prepare(ctx, task)
		switch {
		case err != nil:
			err = s.deliver(ctx, task, Failure(err))
		case task.Slot == 0 && seconds > heldSeconds:
			err = s.deliver(ctx, task, encoded(task.Format, s.engine.Stream(ctx, request)))
		default:
			held, requests = append(held, task), append(requests, request)
		}
		if err != nil {
			return err
		}
	}
	for i, result := range s.engine.SpeakAll(ctx, requests) {
		if result.Err == nil && held[i].Slot > 0 {
			result.Speech, result.Err = fit(ctx, s.engine, held[i], requests[i], result.Speech)
		}
		whole := func(yield func(*syrinx.Speech, error) bool) { yield(result.Speech, result.Err) }
		if err := s.deliver(ctx, held[i], encoded(held[i].Format, whole)); err != nil {
			return err
		}
	}
	return nil
}

func (s speaker) prepare(ctx context.Context, task Task) (r syrinx.Request, seconds float64, err error) {
	switch {
	case task.Version != TaskVersion:
		return r, 0, unavailable(fmt.Errorf("the task is of version %d, and this Syrinx takes %d; run the same version on every machine", task.Version, TaskVersion))
	case !(task.Slot >= 0 && task.Slot <= syrinx.MaxSpeechSeconds):
		return r, 0, fmt.Errorf("a cue cannot last %g s; correct its times", task.Slot)
	}
	if err := task.Format.Check(); err != nil {
		return r, 0, unavailable(err)
	}
	if r, err = s.voices.request(ctx, task); err != nil {
		return r, 0, err
	}
	r.Progress = func(done float64) { s.work.Progress(task, done) }
	paceKnown := r.Voice.Transcript() != "" // until Whisper has heard a clip, its plan is a guess
	if seconds, err = plannedSeconds(r); err == nil && task.Slot > 0 && seconds > task.Slot && task.onlyClones() && paceKnown {
		r, err = lasting(r, task.Slot) // which saves speaking it once only to find it too long
	}
	return r, seconds, err
}

// deliver also ends the run when the device is lost, since every later task would fail with it.
func (s speaker) deliver(ctx context.Context, task Task, produce Producer) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var failure error
	err := s.work.Deliver(ctx, task, func(w io.WriteSeeker) (outcome Outcome, _ error) {
		outcome, failure = produce(w)
		return outcome, failure
	})
	if err == nil && (errors.Is(failure, gpu.ErrDeviceLost) || errors.Is(failure, syrinx.ErrClosed)) {
		return failure
	}
	return err
}

// unavailable marks a fault of this machine, so that a worker leaves the task to another.
func unavailable(err error) error { return unavailableError{err} }

type unavailableError struct{ error }

func (unavailableError) Is(target error) bool { return target == syrinx.ErrUnavailable }

func (u unavailableError) Unwrap() error { return u.error }

func encoded(format codec.Format, pieces iter.Seq2[*syrinx.Speech, error]) Producer {
	return func(w io.WriteSeeker) (o Outcome, _ error) {
		var encoder codec.Writer
		samples := 0
		for piece, err := range pieces {
			if err == nil && encoder == nil {
				if encoder, err = codec.NewWriter(w, format, piece.SampleRate, audio.Synthetic); err == nil {
					defer func() { _ = encoder.Close() }() // frees it after a failure
				}
			}
			if err == nil {
				err = encoder.Write(piece.Samples)
			}
			if err != nil {
				return Outcome{}, err
			}
			samples += len(piece.Samples)
			o.SampleRate, o.Seconds = piece.SampleRate, float64(samples)/float64(piece.SampleRate)
			o.warn(piece.Warnings)
		}
		return o, encoder.Close()
	}
}
