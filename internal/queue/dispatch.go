package queue

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/syrinx/syrinx/internal/batch"
)

const (
	// These bound the coordinator's memory. Since they do not vary, a run starts with the items that the last had out.
	maxTasksAhead, maxTextAhead = 1024, 64 << 20

	// turnLength is how many tickets are sent, or reports read, before it is the others' turn.
	turnLength = 16
)

// A dispatcher keeps the queue filled, and collects from it.
type dispatcher struct {
	work              batch.Work
	batch, run, state string
	channel           *channel
	roster            *roster

	out       map[string]*errand // taken and not delivered, by item
	textOut   int
	unsent    []string
	exhausted bool
	audited   time.Time
	uploaded  map[string]int64 // the sizes of files, by digest
}

type errand struct {
	task    batch.Task
	damaged int // results so far
}

func newDispatcher(work batch.Work, id, state string) *dispatcher {
	return &dispatcher{work: work, batch: id, run: randomName(), state: state, out: map[string]*errand{}, uploaded: map[string]int64{}}
}

func (d *dispatcher) done() bool { return d.exhausted && len(d.out) == 0 }

// resume collects what workers finished while no coordinator was running, before any of it is asked for again.
func (d *dispatcher) resume(ctx context.Context) error {
	err := d.take(ctx)
	for found := true; found && err == nil; {
		found, err = d.collect(ctx, false)
	}
	return err
}

func (d *dispatcher) dispatch(ctx context.Context) error {
	for !d.done() {
		if err := d.take(ctx); err != nil {
			return err
		}
		if err := d.sendSome(ctx); err != nil {
			return err
		}
		for found, i := true, 0; found && i < turnLength && len(d.out) > 0; i++ {
			var err error
			if found, err = d.collect(ctx, len(d.unsent) == 0); err != nil {
				return err
			}
		}
		if err := d.audit(ctx); err != nil {
			return err
		}
		for item, done := range d.roster.takeProgress() {
			if e := d.out[item]; e != nil {
				d.work.Progress(e.task, done)
			}
		}
	}
	return nil
}

func (d *dispatcher) take(ctx context.Context) error {
	for !d.exhausted && len(d.out) < maxTasksAhead && d.textOut < maxTextAhead {
		tasks, err := d.work.Next(ctx, batch.Room{Tasks: maxTasksAhead - len(d.out), TextBytes: maxTextAhead - d.textOut})
		if err != nil {
			return err
		}
		d.exhausted = len(tasks) == 0
		for _, task := range tasks {
			item := itemOf(task)
			d.out[item] = &errand{task: task}
			d.textOut += len(task.Text)
			d.unsent = append(d.unsent, item)
			d.roster.require(task)
		}
	}
	return nil
}

func (d *dispatcher) sendSome(ctx context.Context) error {
	turn := d.unsent[:min(turnLength, len(d.unsent))]
	d.unsent = d.unsent[len(turn):]
	for _, item := range turn {
		if e := d.out[item]; e != nil {
			if err := d.send(ctx, item, e.task); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *dispatcher) send(ctx context.Context, item string, task batch.Task) error {
	o := order{Task: task, Files: map[string]int64{}}
	for _, digest := range task.Files() {
		if _, there := d.uploaded[digest]; !there {
			if own, err := d.uploadFile(ctx, digest); own {
				return d.deliver(ctx, item, batch.Failure(err))
			} else if err != nil {
				return queueFailure(err)
			}
		}
		o.Files[digest] = d.uploaded[digest]
	}
	data, err := json.Marshal(o)
	if err != nil {
		return d.deliver(ctx, item, batch.Failure(err))
	}
	t := ticket{Item: item, Run: d.run, Order: data}
	if len(data) > maxInlineBytes {
		stored, err := d.channel.upload(ctx, inputs, digestOf(data), bytes.NewReader(data))
		if err != nil {
			return queueFailure(err)
		}
		t.Order, t.Stored = nil, &stored
	}
	return queueFailure(d.channel.send(ctx, tickets, item, t))
}

// uploadFile says whether a failure is the file's own, and so spares the items that do not need it.
func (d *dispatcher) uploadFile(ctx context.Context, digest string) (own bool, err error) {
	path, err := d.work.File(ctx, digest)
	if err != nil {
		return ctx.Err() == nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return true, err
	}
	defer func() { _ = file.Close() }()
	b, err := d.channel.upload(ctx, inputs, digest, file)
	if err != nil {
		return false, err
	}
	if b.SHA256 != digest {
		return true, fmt.Errorf("%s changed while the batch ran; run it again", path)
	}
	d.uploaded[digest] = b.Size
	return false, nil
}

func (d *dispatcher) deliver(ctx context.Context, item string, produce batch.Producer) error {
	task := d.out[item].task
	delete(d.out, item)
	d.textOut -= len(task.Text)
	return d.work.Deliver(ctx, task, produce)
}

func queueFailure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the queue failed: %w; check the server and its disk, and run the batch again", err)
}
