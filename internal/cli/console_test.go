package cli

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// A turnstile counts the writes that begin while another lasts.
type turnstile struct {
	inside, overlaps, notes atomic.Int32
}

func (w *turnstile) Write(p []byte) (int, error) {
	if w.inside.Add(1) > 1 {
		w.overlaps.Add(1)
	}
	defer w.inside.Add(-1)
	runtime.Gosched()
	w.notes.Add(int32(bytes.Count(p, []byte("note: "))))
	return len(p), nil
}

func TestMessagesAndProgressMayComeFromAnyGoroutine(t *testing.T) {
	const goroutines, rounds = 4, 50
	for _, terminal := range []bool{false, true} {
		stderr := &turnstile{}
		c := NewConsole("tts", strings.NewReader(""), nil, stderr)
		c.Meter.terminal = terminal
		var running sync.WaitGroup
		for i := range goroutines {
			running.Go(func() {
				for round := range rounds {
					c.Meter.Download(fmt.Sprint("file", i), int64(round), rounds)
					c.Note("a licence")
					c.Meter.Show("speaking", 0.5)
					c.Meter.Clear()
				}
			})
		}
		running.Wait()
		if overlaps, notes := stderr.overlaps.Load(), stderr.notes.Load(); overlaps > 0 || notes != goroutines*rounds {
			t.Errorf("with terminal %t: %d writes overlapped, and %d notes came", terminal, overlaps, notes)
		}
	}
}
