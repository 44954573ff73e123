package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/syrinx/syrinx/internal/abandon"
)

const (
	connectTimeout = 20 * time.Second
	stepTimeout    = 2 * time.Minute // for one request, or one part of a blob
	partingTimeout = 20 * time.Second
	maxAttempts    = 10
)

// A link is a connection that comes back by itself.
type link struct {
	conn *nats.Conn
	js   jetstream.JetStream
	// lifetime ends, with the cause, when the connection will not come back.
	lifetime context.Context

	lock  sync.Mutex
	spell context.Context // ends when the connection next drops
	drop  context.CancelFunc
}

func dial(ctx context.Context, e endpoint, notify func(string)) (*link, error) {
	lifetime, end := context.WithCancelCause(context.Background())
	l := &link{lifetime: lifetime}
	l.spell, l.drop = context.WithCancel(lifetime)
	options := nats.GetDefaultOptions()
	options.Url, options.Name, options.Timeout = e.address, "syrinx", connectTimeout
	options.MaxReconnect, options.ReconnectWait, options.PingInterval = -1, 2*beat, connectTimeout
	options.ReconnectBufSize = -1 // try repeats what fails
	options.IgnoreDiscoveredServers, options.NoCallbacksAfterClientClose = true, true
	options.AsyncErrorCB = func(*nats.Conn, *nats.Subscription, error) {} // the default prints
	options.DisconnectedErrCB = func(*nats.Conn, error) {
		l.endSpell()
		notify("the queue at " + e.address + " has gone; waiting for it")
	}
	options.ReconnectedCB = func(*nats.Conn) { notify("the queue at " + e.address + " is back") }
	options.ClosedCB = func(conn *nats.Conn) { end(e.explain(cmp.Or(conn.LastError(), nats.ErrConnectionClosed))) }
	for _, option := range e.options {
		if err := option(&options); err != nil {
			return nil, fmt.Errorf("cannot use --tls-ca: %w", err)
		}
	}
	var err error
	if l.conn, err = abandon.When(ctx, options.Connect); err != nil {
		return nil, e.explain(err)
	}
	if !e.loopback && !l.conn.AuthRequired() {
		l.close()
		return nil, fmt.Errorf("the queue at %s lets anyone in; start that server with a token", e.address)
	}
	if l.js, err = jetstream.New(l.conn); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *link) endSpell() {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.drop()
	l.spell, l.drop = context.WithCancel(l.lifetime)
}

func (l *link) currentSpell() context.Context {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.spell
}

func (l *link) close() {
	if l.conn.IsConnected() {
		_ = l.conn.FlushTimeout(partingTimeout)
	}
	l.conn.Close()
}

// tell sends a message that is soon repeated, or that may be missed.
func (l *link) tell(subject string, message any) { _ = l.conn.Publish(subject, encode(message)) }

// try repeats a step for as long as the connection is to blame, and a few times if the server does not answer.
func (l *link) try(ctx context.Context, step func(context.Context) error) error {
	for attempts := 0; ; pause(ctx) {
		if err := cmp.Or(ctx.Err(), context.Cause(l.lifetime)); err != nil {
			return err
		}
		spell := l.currentSpell()
		if !l.conn.IsConnected() {
			continue
		}
		bounded, cancel := context.WithTimeout(ctx, stepTimeout)
		stop := context.AfterFunc(spell, cancel)
		err := step(bounded)
		stop()
		cancel()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil || spell.Err() != nil || !l.conn.IsConnected() {
			continue
		}
		if attempts++; attempts == maxAttempts || !unanswered(err) {
			return err
		}
	}
}

func unanswered(err error) bool {
	return isAny(err, nats.ErrTimeout, context.DeadlineExceeded, nats.ErrNoResponders, jetstream.ErrNoStreamResponse,
		nats.ErrDisconnected, nats.ErrReconnectBufExceeded)
}

// vanished reports whether an error means that the batch is no longer on the server.
func vanished(err error) bool {
	return isAny(err, nats.ErrNoResponders, jetstream.ErrNoStreamResponse, jetstream.ErrStreamNotFound, jetstream.ErrBucketNotFound)
}

func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}

func pause(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(beat):
	}
}

// parting gives time to tidy up, even after ctx has ended.
func parting(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), partingTimeout)
}
