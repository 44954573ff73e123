package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// maxEventAudio keeps an event's line under the 64 KiB that simple readers allow.
const maxEventAudio = 32 << 10

var errAudioEnded = errors.New("the audio has ended")

// An outlet sends audio to a client at once, bare or as server-sent events. It is safe for concurrent use,
// since ffmpeg's output and the progress each come from a goroutine of their own.
type outlet struct {
	w            http.ResponseWriter
	events       bool
	header       http.Header // goes with the first bytes
	onFirstAudio func()
	unsent       atomic.Pointer[float64] // the latest progress

	mu sync.Mutex
	// allowance is how much longer writes may wait. It grows with the audio, so a client that plays as it reads never uses it up.
	allowance                  time.Duration
	begun, sounded, audioEnded bool
}

func (o *outlet) allow(d time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.allowance += d
}

// warn adds headers, which reach the client only if nothing has been sent yet.
func (o *outlet) warn(warnings []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, warning := range warnings {
		quoted, earlier := strconv.QuoteToASCII(warning), o.header.Values(warningHeader)
		if len(earlier) < maxWarningHeaders && !slices.Contains(earlier, quoted) {
			o.header.Add(warningHeader, quoted)
		}
	}
}

func (o *outlet) endAudio() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.audioEnded = true
}

func (o *outlet) Write(audio []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.audioEnded {
		return 0, errAudioEnded
	}
	if !o.sounded {
		o.sounded = true
		o.onFirstAudio()
	}
	if !o.events {
		return len(audio), o.send(audio)
	}
	o.sendProgress() // audio must not overtake it, since the page draws the one over the other
	for block := range slices.Chunk(audio, maxEventAudio) {
		if err := o.sendEvent(object{"type": "speech.audio.delta", "audio": block}); err != nil {
			return 0, err
		}
	}
	return len(audio), nil
}

func (o *outlet) sendEvent(event object) error {
	data, err := json.Marshal(event)
	if err != nil {
		return err
	}
	return o.send(fmt.Appendf(nil, "data: %s\n\n", data))
}

func (o *outlet) send(p []byte) error {
	started := time.Now()
	allowWriting(o.w, o.allowance)
	if !o.begun {
		o.begun = true
		maps.Copy(o.w.Header(), o.header)
		o.w.WriteHeader(http.StatusOK)
	}
	_, err := o.w.Write(p)
	if err == nil {
		err = http.NewResponseController(o.w).Flush()
	}
	o.allowance -= time.Since(started)
	return err
}

// reportProgress returns a function for [syrinx.Request.Progress]. That holds the device, so it never waits for the client.
func (o *outlet) reportProgress() (report func(done float64), stop func()) {
	wake := make(chan struct{}, 1)
	var sender sync.WaitGroup
	sender.Go(func() {
		for range wake {
			o.mu.Lock()
			o.sendProgress()
			o.mu.Unlock()
		}
	})
	report = func(done float64) {
		o.unsent.Store(&done)
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	return report, func() { close(wake); sender.Wait() }
}

func (o *outlet) sendProgress() {
	if done := o.unsent.Swap(nil); done != nil {
		_ = o.sendEvent(object{"type": "speech.progress", "done": math.Round(*done*1000) / 1000}) // a failure ends the request's context
	}
}

// finish sends the last event, and passes on a failure so that the connection is aborted.
func (o *outlet) finish(seed uint64, warnings []string, failure error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case failure != nil:
		if o.events && o.begun {
			_ = o.sendEvent(object{"type": "error", "error": refusalFor(failure)})
		}
		return failure
	case o.events:
		// Clients expect the usage, though no tokens are counted here.
		usage := object{"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}
		return o.sendEvent(object{"type": "speech.audio.done", "usage": usage, "seed": seed, "warnings": append([]string{}, warnings...)})
	}
	// This renews the deadline for the end of the body.
	return o.send(nil)
}
