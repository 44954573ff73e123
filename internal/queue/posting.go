package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const maxPostings = 256

// A posting is a batch as a worker knows it.
type posting struct {
	batch    string
	lifetime context.Context // ends when the batch does
	end      context.CancelFunc
	judging  sync.Mutex

	offer    offer
	heard    time.Time
	judged   *build
	refusal  string
	channel  *channel // set once, when the worker first fits
	progress map[string]float64
}

// silent reports whether the coordinator has stopped, though it may be run again.
func (p *posting) silent() bool {
	return p.lifetime.Err() != nil || time.Since(p.heard) > max(p.offer.AckWait, 20*beat)
}

// within narrows a context to the batch's lifetime.
func (p *posting) within(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(p.lifetime, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

func (w *worker) hear(message *nats.Msg) {
	o, ok := decode[offer](message.Data)
	if !ok || w.only != "" && o.Batch != w.only {
		return
	}
	w.lock.Lock()
	defer w.lock.Unlock()
	w.postings = slices.DeleteFunc(w.postings, func(p *posting) bool { return p.lifetime.Err() != nil })
	i := slices.IndexFunc(w.postings, func(p *posting) bool { return p.batch == o.Batch })
	if i < 0 {
		if i = len(w.postings); i == maxPostings {
			return
		}
		lifetime, end := context.WithCancel(context.Background())
		w.postings = append(w.postings, &posting{batch: o.Batch, lifetime: lifetime, end: end, progress: map[string]float64{}})
	}
	p := w.postings[i]
	p.offer, p.heard = o, time.Now()
	if o.Closed {
		p.end()
	} else if p.judged != nil && *p.judged == o.build {
		w.answer(p)
	}
}

// answer needs the lock held.
func (w *worker) answer(p *posting) {
	w.link.tell(presenceSubject(p.batch), presence{Worker: w.id, Name: w.name, Refusal: p.refusal, Progress: p.progress})
}

// forgetSilent is for between shifts, when no result is waiting for a coordinator to come back.
func (w *worker) forgetSilent() {
	w.lock.Lock()
	defer w.lock.Unlock()
	for _, p := range w.postings {
		if p.silent() {
			p.end()
		}
	}
}

// openPostings returns the running batches that the worker fits.
func (w *worker) openPostings(ctx context.Context) (open []*posting, err error) {
	w.lock.Lock()
	running := slices.DeleteFunc(slices.Clone(w.postings), (*posting).silent)
	w.lock.Unlock()
	for _, p := range running {
		if fits, err := w.judge(ctx, p); err != nil {
			return nil, err
		} else if fits {
			open = append(open, p)
		}
	}
	return open, nil
}

// judge decides once for each build that a batch asks for, and tells both ends.
func (w *worker) judge(ctx context.Context, p *posting) (fits bool, err error) {
	p.judging.Lock()
	defer p.judging.Unlock()
	o := w.offerOf(p)
	if p.judged != nil && *p.judged == o.build {
		return p.refusal == "", nil
	}
	refusal := shorten(w.objection(ctx, o.build))
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	if refusal == "" && p.channel == nil {
		if joined, err := w.join(ctx, p); !joined {
			return false, err
		}
	}
	w.lock.Lock()
	p.judged, p.refusal = &o.build, refusal
	w.answer(p)
	w.served = w.served || refusal == ""
	// Where this is the only batch and the first, the worker was started wrongly, and waiting would hide that.
	mistaken := o.Sole && !w.served
	w.lock.Unlock()
	if refusal == "" {
		return true, nil
	}
	line := fmt.Sprintf("refused by the batch %.8s: %s", p.batch, refusal)
	if mistaken {
		return false, errors.New(line)
	}
	w.notify(line)
	return false, nil
}

func (w *worker) join(ctx context.Context, p *posting) (joined bool, err error) {
	bounded, cancel := p.within(ctx)
	defer cancel()
	c, err := joinChannel(bounded, w.link, p.batch)
	switch {
	case err == nil:
		p.channel = c
		w.notify(fmt.Sprintf("joined the batch %.8s", p.batch))
		return true, nil
	case bounded.Err() != nil || vanished(err):
		p.end()
		return false, ctx.Err()
	}
	return false, fmt.Errorf("cannot join the batch %.8s: %w", p.batch, err)
}

func (w *worker) offerOf(p *posting) offer {
	w.lock.Lock()
	defer w.lock.Unlock()
	return p.offer
}
