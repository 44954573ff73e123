package queue

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/syrinx/syrinx/internal/batch"
)

// collect deals with one report, if there is one. It stays on the server until its item is on disk.
func (d *dispatcher) collect(ctx context.Context, wait bool) (found bool, err error) {
	var message *nats.Msg
	err = d.channel.try(ctx, func(context.Context) (err error) {
		message, err = d.channel.pull(wait)
		return err
	})
	if message == nil {
		return false, queueFailure(err)
	}
	r, ok := decode[report](message.Data)
	if ok && d.out[r.Item] != nil {
		if err := d.accept(ctx, r); err != nil {
			return false, err
		}
	}
	_ = message.Ack() // if this is lost, the report comes again as a duplicate
	d.channel.discard(ctx, r.Audio)
	return true, nil
}

func (d *dispatcher) accept(ctx context.Context, r report) error {
	earlier := r.Run != d.run
	if r.Error != "" {
		if earlier {
			return nil // each run tries a failed item afresh
		}
		return d.deliver(ctx, r.Item, batch.Failure(errors.New(shorten(r.Error))))
	}

	// The audio is checked whole before it is delivered, so that a damaged result can be asked for again.
	path := filepath.Join(d.state, "incoming")
	defer func() { _ = os.Remove(path) }()
	err := errDamaged
	if r.plausible() {
		err = d.channel.downloadFile(ctx, results, *r.Audio, path)
	}
	switch {
	case errors.Is(err, errDamaged) && earlier:
		return nil
	case errors.Is(err, errDamaged):
		return d.redo(ctx, r.Item)
	case err != nil:
		return queueFailure(err)
	case earlier:
		_ = d.channel.withdraw(ctx, r.Item) // or else the item is spoken twice, which does no harm
	}
	r.Outcome.Warnings = shortenAll(r.Outcome.Warnings)
	return d.deliver(ctx, r.Item, func(audio io.WriteSeeker) (batch.Outcome, error) {
		file, err := os.Open(path)
		if err != nil {
			return r.Outcome, err
		}
		defer func() { _ = file.Close() }()
		_, err = io.Copy(audio, file)
		return r.Outcome, err
	})
}

func (d *dispatcher) redo(ctx context.Context, item string) error {
	e := d.out[item]
	if e.damaged++; e.damaged == maxLosses {
		return d.deliver(ctx, item, batch.Failure(fmt.Errorf("its result arrived damaged %d times; check the workers and the server", maxLosses)))
	}
	d.unsent = append(d.unsent, item)
	return nil
}

// audit queues again what the server has lost, as one that does not sync may in a power cut. Otherwise each item
// that is out has a ticket or a report, since a worker stores the next message before it gives up the last.
func (d *dispatcher) audit(ctx context.Context) error {
	if len(d.unsent) > 0 || time.Since(d.audited) < 4*beat {
		return nil
	}
	d.audited = time.Now()
	return queueFailure(d.channel.try(ctx, func(ctx context.Context) error {
		stream, err := d.channel.js.Stream(ctx, storeName(d.batch))
		if err == nil && stream.CachedInfo().State.Msgs == 0 {
			d.unsent = slices.Collect(maps.Keys(d.out))
		}
		return err
	}))
}
