package queue

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

// A lease is a ticket in a worker's hands. The server is told that it is alive until it is settled or handed back.
type lease struct {
	worker  *worker
	posting *posting
	message *nats.Msg
	ticket  ticket
	order   order
	behind  int // tickets that were waiting after this one
	release context.CancelFunc
	claimed atomic.Bool
}

func (l *lease) wanted() bool { return l.posting.lifetime.Err() == nil }

// lease returns nil if the batch has no ticket at hand. Errors are left to the coordinator, which meets them too.
func (w *worker) lease(ctx context.Context, p *posting, wait bool) *lease {
	message, err := p.channel.pull(wait)
	if message == nil {
		if err != nil && wait {
			pause(ctx)
		}
		return nil
	}
	t, ok := decode[ticket](message.Data)
	history, err := message.Metadata()
	if !ok || err != nil {
		_ = message.Term()
		return nil
	}
	t.Losses = int(min(uint64(t.Losses)+history.NumDelivered-1, maxLosses))
	held, release := context.WithCancel(p.lifetime)
	l := &lease{worker: w, posting: p, message: message, ticket: t, behind: int(min(history.NumPending, maxTasksAhead)), release: release}
	go l.renew(held, w.offerOf(p).AckWait/6)
	return l
}

func (l *lease) renew(held context.Context, interval time.Duration) {
	for {
		select {
		case <-held.Done():
			return
		case <-time.After(interval):
			_ = l.message.InProgress()
		}
	}
}

// open reads the order, and reports whether it is to be spoken. If not, the lease is over.
func (l *lease) open(ctx context.Context) bool {
	bounded, cancel := l.posting.within(ctx)
	defer cancel()
	err := l.readOrder(bounded)
	switch {
	case bounded.Err() != nil:
		l.handBack(ctx)
	case err != nil:
		if l.settle(ctx, report{Error: err.Error()}) != nil {
			l.handBack(ctx)
		}
	case l.worker.objection(ctx, buildOf(l.order.Task)) != "":
		// The ticket has overtaken the offer that will say so.
		l.handBack(ctx)
		pause(ctx)
	default:
		return true
	}
	return false
}

func (l *lease) readOrder(ctx context.Context) (err error) {
	if l.ticket.Losses >= maxLosses {
		return fmt.Errorf("%d workers stopped while they had this item; try it alone, to see why", maxLosses)
	}
	data := bytes.NewBuffer(l.ticket.Order)
	if l.ticket.Stored != nil {
		data = new(bytes.Buffer)
		if err := l.posting.channel.download(ctx, inputs, *l.ticket.Stored, data); err != nil {
			return fmt.Errorf("cannot fetch the task from the queue: %w", err)
		}
	}
	l.order, err = decodeOrder(data.Bytes())
	return err
}

// settle files a report, and only then gives up the ticket. It fails only if the context ends, and the lease then stands.
func (l *lease) settle(ctx context.Context, r report) error {
	r.Item, r.Run = l.ticket.Item, l.ticket.Run
	r.Error, r.Outcome.Warnings = shorten(r.Error), shortenAll(r.Outcome.Warnings)
	bounded, cancel := l.posting.within(ctx)
	defer cancel()
	if err := l.posting.channel.send(bounded, reports, r.Item, r); err != nil {
		return l.abandon(ctx, err)
	}
	l.release()
	_ = l.message.Ack() // if this is lost, the item is spoken twice
	return nil
}

// abandon deals with a result that the server would not take.
func (l *lease) abandon(ctx context.Context, cause error) error {
	switch w, p := l.worker, l.posting; {
	case ctx.Err() != nil:
		return ctx.Err()
	case !l.wanted() || vanished(cause):
		p.end()
	default:
		fault := shorten("a result could not be stored: " + cause.Error())
		w.notify(fault)
		w.link.tell(presenceSubject(p.batch), presence{Worker: w.id, Fault: fault})
	}
	l.release()
	return nil
}

// handBack queues a copy of the ticket, since the server would count a plain refusal against the item.
func (l *lease) handBack(ctx context.Context) {
	defer l.release()
	ctx, cancel := parting(ctx)
	defer cancel()
	p := l.posting
	if !l.wanted() || !p.channel.conn.IsConnected() {
		return
	}
	// A copy of an earlier run's ticket would outlive its withdrawal.
	if l.ticket.Run == l.worker.offerOf(p).Run {
		if _, err := p.channel.js.Publish(ctx, l.message.Subject, encode(l.ticket)); err == nil {
			_ = l.message.Ack()
			return
		}
	}
	_ = l.message.Nak()
}
