package sentences

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/syrinx/syrinx/internal/spoken"
	"github.com/syrinx/syrinx/internal/text"
	"github.com/syrinx/syrinx/internal/textfile"
)

const (
	// grace is how long a text that is all there may take to show its end.
	grace = 150 * time.Millisecond
	// floodBytes within one grace come from a file, not from a writer.
	floodBytes = 16 << 10
	// lull is the pause after which a stop that ends the text so far is taken to end a sentence.
	lull = time.Second
)

// A Feed reads ahead of its consumer, so that the writer is never held up.
type Feed struct {
	name  string
	limit int

	lock    sync.Mutex
	data    []byte
	end     error         // io.EOF, or why reading failed
	arrived chan struct{} // signals a change in those two

	cutter cutter
	taken  int // bytes that Next has returned
	ready  int // bytes after those that make a sentence
}

// Follow starts to read a text of at most limit bytes. The name is for errors.
// Its goroutine lasts until the reader ends, since a read cannot be interrupted.
func Follow(r io.Reader, name string, limit int, lexicon *spoken.Lexicon) *Feed {
	f := &Feed{name: name, limit: limit, arrived: make(chan struct{}, 1), cutter: cutter{options: spoken.Options{English: true, Lexicon: lexicon}}}
	go f.read(io.LimitReader(r, int64(limit)+1))
	return f
}

func (f *Feed) read(r io.Reader) {
	block := make([]byte, 64<<10)
	for err := error(nil); err == nil; {
		var n int
		n, err = r.Read(block)
		f.lock.Lock()
		f.data, f.end = append(f.data, block[:n]...), err
		f.lock.Unlock()
		select {
		case f.arrived <- struct{}{}:
		default:
		}
	}
}

func (f *Feed) state() (data []byte, ended bool) {
	f.lock.Lock()
	defer f.lock.Unlock()
	return f.data, f.end != nil
}

// wait returns once something has arrived, or else reports the timeout, which may be nil.
func (f *Feed) wait(ctx context.Context, timeout <-chan time.Time) (timedOut bool) {
	select {
	case <-f.arrived:
	case <-ctx.Done():
	case <-timeout:
		return true
	}
	return false
}

// EndsSoon reports whether the text is all there, or is within a moment.
func (f *Feed) EndsSoon(ctx context.Context) bool {
	before, timeout, timedOut := 0, time.After(grace), false
	for {
		data, ended := f.state()
		switch {
		case ended || ctx.Err() != nil:
			return true
		case timedOut && len(data)-before < floodBytes:
			return false
		case timedOut:
			before, timeout = len(data), time.After(grace)
		}
		timedOut = f.wait(ctx, timeout)
	}
}

// Await returns once [Feed.Next] has no need to wait.
func (f *Feed) Await(ctx context.Context) {
	for idle := false; f.ready == 0 && ctx.Err() == nil; {
		data, ended := f.state()
		if f.ready = f.cutter.cut(data[f.taken:], idle); f.ready > 0 && !isUTF8(data[f.taken:][:f.ready]) {
			f.ready = 0 // only the whole text shows its encoding
			_, _ = f.Whole(ctx)
			return
		}
		switch {
		case ended || f.ready > 0:
			return
		case idle:
			idle = f.wait(ctx, nil)
		default:
			idle = f.wait(ctx, time.After(lull))
		}
	}
}

func isUTF8(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// Next returns the next sentence with the white space before it, then whatever follows the last one, and then io.EOF.
func (f *Feed) Next(ctx context.Context) (string, error) {
	f.Await(ctx)
	data, _ := f.state()
	if f.ready == 0 || len(data) > f.limit {
		f.cutter.passed = 0
		whole, err := f.Whole(ctx)
		switch {
		case err != nil:
			return "", err
		case f.taken == len(data):
			return "", io.EOF
		case f.taken == 0:
			f.taken = len(data)
			return whole, nil
		}
		f.ready = len(data) - f.taken
	}
	start := f.taken
	f.taken, f.ready = start+f.ready, 0
	sentence, err := text.Decode(data[start:f.taken])
	if err != nil {
		// This counts lines from the start.
		_, inWhole := f.decode(data[:f.taken])
		return "", cmp.Or(inWhole, f.cannotRead(err))
	}
	return sentence, nil
}

// Whole waits for the end, and returns all the text.
func (f *Feed) Whole(ctx context.Context) (string, error) {
	for ctx.Err() == nil {
		if data, ended := f.state(); ended && errors.Is(f.end, io.EOF) {
			return f.decode(data)
		} else if ended {
			return "", f.cannotRead(textfile.WithoutPath(f.end))
		}
		f.wait(ctx, nil)
	}
	return "", ctx.Err()
}

func (f *Feed) decode(data []byte) (string, error) {
	whole, err := textfile.Read(bytes.NewReader(data), f.limit)
	if err != nil {
		return "", f.cannotRead(err)
	}
	return whole, nil
}

func (f *Feed) cannotRead(err error) error {
	return fmt.Errorf("cannot read the text from %s: %w", f.name, err)
}
