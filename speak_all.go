package syrinx

import (
	"context"
	"iter"
	"slices"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/vocoder"
)

// maxUnderWay is how many requests a batch is chosen from.
const maxUnderWay = 2 * f5.MaxBatch

// A Result is what [Engine.Speak] would have returned for one of the requests of [Engine.SpeakAll].
type Result struct {
	Speech *Speech
	Err    error
}

// SpeakAll yields the index of each request once, with its result, in the order
// in which they finish. On a GPU, cloned chunks of similar length share a batch,
// which changes them only by rounding. A request that fails does not stop the
// others, and a model that fails to load is not tried again. Memory does not grow
// with the number of requests, and the device is free while the loop's body runs.
func (e *Engine) SpeakAll(ctx context.Context, requests []Request) iter.Seq2[int, Result] {
	return func(yield func(int, Result) bool) {
		t := &troupe{engine: e, requests: requests, failures: failures{}}
		defer func() {
			for _, m := range t.waiting {
				m.stop()
			}
		}()
		for t.started < len(requests) || len(t.waiting) > 0 {
			for _, m := range t.advance(ctx) {
				if m.job, _ = m.resume(); m.job != nil {
					continue
				}
				t.waiting = slices.DeleteFunc(t.waiting, func(other *member) bool { return other == m })
				if !yield(m.index, m.result) {
					return
				}
			}
		}
	}
}

// A troupe is the state of one call of SpeakAll.
type troupe struct {
	engine   *Engine
	requests []Request
	failures failures

	started int
	waiting []*member // the oldest first
}

// A member is a request's performance as a coroutine, which pauses whenever it has a chunk to clone.
type member struct {
	*performance
	index  int
	resume func() (*cloneJob, bool)
	stop   func()

	job    *cloneJob
	result Result
}

// advance starts a request if there is room, and otherwise runs a batch. It returns the members that can go on.
func (t *troupe) advance(ctx context.Context) (ready []*member) {
	room := int(t.engine.batchFrames.Load())
	if t.started < len(t.requests) && (len(t.waiting) == 0 || room > 0 && !t.full()) {
		return []*member{t.start(ctx)}
	}
	jobs := make([]*cloneJob, len(t.waiting))
	for i, m := range t.waiting {
		jobs[i] = m.job
	}
	batch := chooseBatch(jobs, room)
	t.engine.clone(ctx, batch...)
	for _, m := range t.waiting {
		if slices.Contains(batch, m.job) {
			ready = append(ready, m)
		}
	}
	return ready
}

// full keeps the unfinished speech to about what one call of Speak may hold.
func (t *troupe) full() bool {
	samples := 0.0
	for _, m := range t.waiting {
		samples += m.score.seconds() * float64(m.score.rate)
	}
	return len(t.waiting) >= maxUnderWay || samples >= MaxSpeechSeconds*vocoder.SampleRate
}

func (t *troupe) start(ctx context.Context) *member {
	m := &member{performance: t.engine.newPerformance(t.requests[t.started]), index: t.started}
	m.failures = t.failures
	m.keepWhisper = func() bool { return slices.ContainsFunc(t.requests, Request.needsWhisper) }
	m.resume, m.stop = iter.Pull(func(pause func(*cloneJob) bool) {
		m.clone = func(_ context.Context, job *cloneJob) {
			if !pause(job) {
				job.err = errStopped
			}
		}
		m.result.Speech, m.result.Err = m.speak(ctx)
	})
	t.started, t.waiting = t.started+1, append(t.waiting, m)
	return m
}

func (r Request) needsWhisper() bool {
	return r.Verify || r.Voice != nil && r.Voice.clip != nil && !r.Voice.clip.prepared(r.Compat)
}
