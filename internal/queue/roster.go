package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/syrinx/syrinx/internal/batch"
)

const maxWorkers = 4096

// A roster offers a batch, and keeps count of those who answer.
type roster struct {
	coordinator *Coordinator
	link        *link
	self        string // this machine's worker, whose comings and goings are no news
	members     map[string]member

	lock     sync.Mutex
	offer    offer
	progress map[string]float64
}

type member struct {
	name    string
	refused bool
	heard   time.Time
}

func newRoster(c *Coordinator, l *link, o offer) *roster {
	return &roster{coordinator: c, link: l, offer: o, members: map[string]member{}, progress: map[string]float64{}}
}

// require has the offer ask for what a task needs.
func (r *roster) require(task batch.Task) {
	r.lock.Lock()
	defer r.lock.Unlock()
	b, o := buildOf(task), &r.offer
	o.Model, o.Precision, o.Whisper = cmp.Or(b.Model, o.Model), cmp.Or(b.Precision, o.Precision), cmp.Or(b.Whisper, o.Whisper)
}

// keep runs until the context ends, or a worker finds that the server can store no more.
func (r *roster) keep(ctx context.Context) error {
	answers := make(chan *nats.Msg, maxWorkers)
	subscription, err := r.link.conn.ChanSubscribe(presenceSubject(r.offer.Batch), answers)
	if err != nil {
		return queueFailure(err)
	}
	defer func() { _ = subscription.Unsubscribe() }()
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	r.announce()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
			if len(answers) == 0 {
				r.expire()
			}
			r.announce()
		case message := <-answers:
			if p, ok := decode[presence](message.Data); ok && p.Fault != "" {
				return queueFailure(errors.New(shorten(p.Fault)))
			} else if ok {
				r.hear(p)
			}
		}
	}
}

func (r *roster) announce() {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.link.tell(offerSubject, r.offer)
}

// close tells workers to drop what they still hold.
func (r *roster) close() {
	r.offer.Closed = true
	r.announce()
}

func (r *roster) hear(p presence) {
	old, known := r.members[p.Worker]
	m := member{fmt.Sprintf("%.80s", p.Name), p.Refusal != "", time.Now()}
	switch {
	case p.Leaving:
		r.remove(p.Worker, "left")
		return
	case !known && len(r.members) == maxWorkers:
		return
	}
	r.members[p.Worker] = m
	if !known || old.refused != m.refused {
		if m.refused {
			r.coordinator.notify(fmt.Sprintf("refused the worker %s: %s", m.name, shorten(p.Refusal)))
		} else if p.Worker != r.self {
			r.coordinator.notify(fmt.Sprintf("the worker %s joined", m.name))
		}
		r.count()
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	for item, done := range p.Progress {
		if done >= 0 && done <= 1 && isDigest(item) && len(r.progress) < maxTasksAhead {
			r.progress[item] = done
		}
	}
}

func (r *roster) expire() {
	for id, m := range r.members {
		// One that was refused is remembered, so that it is mentioned once.
		if !m.refused && time.Since(m.heard) > r.offer.AckWait {
			r.remove(id, "has gone silent; others will redo its items")
		}
	}
}

func (r *roster) remove(id, how string) {
	m, known := r.members[id]
	delete(r.members, id)
	if known && !m.refused {
		if id != r.self {
			r.coordinator.notify(fmt.Sprintf("the worker %s %s", m.name, how))
		}
		r.count()
	}
}

func (r *roster) count() {
	workers := 0
	for _, m := range r.members {
		if !m.refused {
			workers++
		}
	}
	r.lock.Lock()
	changed := workers != r.offer.Workers
	r.offer.Workers = workers
	r.lock.Unlock()
	if changed && r.coordinator.Workers != nil {
		r.coordinator.Workers(workers)
	}
}

// takeProgress returns what workers have said of their long items since it was last called.
func (r *roster) takeProgress() map[string]float64 {
	r.lock.Lock()
	defer r.lock.Unlock()
	progress := r.progress
	r.progress = map[string]float64{}
	return progress
}
