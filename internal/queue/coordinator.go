package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/syrinx/syrinx/internal/atomicfile"
	"github.com/syrinx/syrinx/internal/batch"
)

// The range of [Coordinator.AckWait].
const MinAckWait, MaxAckWait = time.Second, time.Hour

const stateFolder = ".syrinx-queue"

// A Coordinator is a batch.Executor that gives its tasks to workers.
type Coordinator struct {
	// Listener is the server to embed. If it has no address, Access names an existing one.
	Listener Listener
	Access   Access
	// Folder is the batch's output folder, which no other coordinator may be using.
	Folder string
	// Local, if set, makes this machine one of the workers.
	Local batch.Executor
	// AckWait is how long a worker may be silent before its items go to another.
	AckWait time.Duration

	// Notify is given lines for the user, and Workers their number when it changes. Either may be nil, and is
	// called from several goroutines.
	Notify  func(line string)
	Workers func(count int)
}

// Execute leaves nothing behind, except that an embedded server keeps its state for the next run until the work is done.
func (c *Coordinator) Execute(ctx context.Context, work batch.Work) error {
	state := filepath.Join(c.Folder, stateFolder)
	id, resumed, err := identify(state)
	if err != nil {
		return err
	}
	run := c.runOnExisting
	if c.Listener.Address != "" {
		run = c.runEmbedded
	}
	needed, err := run(ctx, newDispatcher(work, id, state))
	if needed == stateSpent || needed == stateUnused && !resumed {
		err = cmp.Or(err, os.RemoveAll(state))
	}
	return err
}

// A stateUse says whether the next run needs the state folder.
type stateUse int

const (
	stateUnused stateUse = iota // only if an earlier run left it
	stateNeeded
	stateSpent
)

func (c *Coordinator) runEmbedded(ctx context.Context, d *dispatcher) (stateUse, error) {
	e, stop, err := c.Listener.start(d.state)
	if err != nil {
		return stateUnused, err
	}
	defer stop()
	l, err := dial(ctx, e, c.notify)
	if err != nil {
		return stateUnused, err
	}
	defer l.close()
	if c.Listener.Cert != "" {
		e.address = strings.Replace(e.address, "nats", "tls", 1)
	}
	c.notify("listening for workers on " + e.address)
	if err := c.coordinate(ctx, l, d); err != nil {
		return stateNeeded, err
	}
	d.roster.close()
	return stateSpent, nil
}

func (c *Coordinator) runOnExisting(ctx context.Context, d *dispatcher) (stateUse, error) {
	e, err := c.Access.endpoint()
	if err != nil {
		return stateUnused, err
	}
	l, err := dial(ctx, e, c.notify)
	if err != nil {
		return stateUnused, err
	}
	defer l.close()
	if _, err := l.js.AccountInfo(ctx); isAny(err, jetstream.ErrJetStreamNotEnabled, jetstream.ErrJetStreamNotEnabledForAccount) {
		return stateUnused, fmt.Errorf("the server at %s has no JetStream; start it with --jetstream", e.address)
	}
	c.notify("offering the batch to workers on " + e.address)
	err = c.coordinate(ctx, l, d)
	if d.roster != nil {
		d.roster.close()
	}
	ctx, cancel := parting(ctx)
	defer cancel()
	if !l.conn.IsConnected() || d.channel.destroy(ctx) != nil {
		c.notify("could not remove " + storeName(d.batch) + " from the queue; running the batch again will")
		return stateNeeded, err
	}
	return stateSpent, err
}

// coordinate runs the dispatcher and the roster, and this machine's worker, until the first of them ends.
func (c *Coordinator) coordinate(ctx context.Context, l *link, d *dispatcher) (err error) {
	if d.channel, err = createChannel(ctx, l, d.batch, c.AckWait); err != nil {
		return fmt.Errorf("cannot set up the queue: %w", err)
	}
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	d.roster = newRoster(c, l, offer{Batch: d.batch, Run: d.run, build: build{Protocol: protocol}, AckWait: c.AckWait, Sole: c.Listener.Address != ""})
	if err := d.resume(ctx); err != nil || d.done() {
		return err
	}
	if c.Local != nil {
		local := newWorker(Worker{Executor: c.Local}, l)
		local.only, d.roster.self = d.batch, local.id
		helpers.Go(func() { end(local.serve(ctx)) })
	}
	helpers.Go(func() { end(d.roster.keep(ctx)) })
	if err := d.dispatch(ctx); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (c *Coordinator) notify(line string) {
	if c.Notify != nil {
		c.Notify(line)
	}
}

// identify names the batch, the same in each run until it is complete. The path counts, so that a copy of the folder
// is another batch. The file's bytes are only hashed, so it has no format.
func identify(state string) (id string, resumed bool, err error) {
	if state, err = filepath.Abs(state); err != nil {
		return "", false, err
	}
	path := filepath.Join(state, "id")
	nonce, err := os.ReadFile(path)
	if resumed = !errors.Is(err, fs.ErrNotExist); !resumed {
		nonce = []byte(randomName())
		err = writeNonce(path, nonce)
	}
	return digestOf(append(nonce, state...)), resumed, err
}

func writeNonce(path string, nonce []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	_, _ = file.Write(nonce) // Commit reports a failure
	return file.Commit()
}
