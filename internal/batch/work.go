package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

// The manifest is written after every item of a short list. For a long one, that would take time in the square of its
// length, so it is written about manifestSaves times, or more if items are slow.
const (
	manifestSaves    = 256
	manifestInterval = 10 * time.Second
)

// work is the Work of a batch.
type work struct {
	*Batch
	observer Observer

	lock        sync.Mutex
	queue       []*item          // not yet taken
	waiting     map[string]*item // not yet delivered, by id
	cost, spent float64
	unsaved     int
	saved       time.Time
	broken      error // the first failure of the disk
}

func newWork(b *Batch, observer Observer) *work {
	w := &work{Batch: b, observer: observer, waiting: map[string]*item{}, saved: time.Now()}
	for _, it := range b.plan.queue {
		if it.entry.Status == Pending {
			w.queue, w.waiting[it.task.ID] = append(w.queue, it), it
			w.cost += it.cost
		}
	}
	return w
}

func (w *work) Next(ctx context.Context, room Room) (tasks []Task, _ error) {
	w.lock.Lock()
	defer w.lock.Unlock()
	if err := cmp.Or(ctx.Err(), w.broken); err != nil {
		return nil, err
	}
	for most := min(room.Tasks, len(w.queue)/max(room.Sharers, 1)); len(w.queue) > 0; w.queue = w.queue[1:] {
		task := w.queue[0].task
		if room.TextBytes -= len(task.Text); len(tasks) > 0 && (len(tasks) >= most || room.TextBytes < 0) {
			break
		}
		tasks = append(tasks, task)
	}
	return tasks, nil
}

func (w *work) File(_ context.Context, digest string) (string, error) {
	w.lock.Lock()
	defer w.lock.Unlock()
	b, known := w.plan.blobs[digest]
	if !known {
		return "", fmt.Errorf("the batch has no file with the digest %.64q", digest)
	}
	if b.path == "" {
		path, err := w.folder.stage(partialName, func(file io.WriteSeeker) error {
			_, err := file.Write(b.data)
			return err
		})
		if err != nil {
			w.broken = cmp.Or(w.broken, err)
			return "", err
		}
		b = blob{path: path}
		w.plan.blobs[digest] = b
	}
	return b.path, nil
}

// Progress is called while a device is held, so it does not wait for another's result to reach the disk.
func (w *work) Progress(task Task, done float64) {
	if !w.lock.TryLock() {
		return
	}
	defer w.lock.Unlock()
	if it := w.waiting[task.ID]; it != nil && done > it.done {
		w.observer.Advanced(w.advance(it, min(done, 1)))
	}
}

func (w *work) advance(it *item, done float64) (share float64) {
	w.spent, it.done = w.spent+it.cost*(done-it.done), done
	if len(w.waiting) == 0 || w.cost == 0 {
		return 1
	}
	return min(w.spent/w.cost, 1)
}

func (w *work) Deliver(ctx context.Context, task Task, produce Producer) error {
	var outcome Outcome
	var digest string
	staged, failure := w.folder.stage(task.ID+"."+string(task.Format), func(file io.WriteSeeker) (err error) {
		outcome, err = produce(file)
		return err
	})
	if failure == nil {
		defer func() { _ = os.Remove(staged) }() // unless it has been placed
		digest, failure = digestOfFile(staged)
	}
	w.lock.Lock()
	defer w.lock.Unlock()
	if _, isDisk := errors.AsType[diskError](failure); isDisk {
		w.broken = cmp.Or(w.broken, failure)
	}
	it := w.waiting[task.ID]
	switch {
	case w.broken != nil || it == nil:
		return w.broken
	case failure != nil && ctx.Err() != nil:
		return ctx.Err()
	case failure != nil:
		it.entry.fail(failure)
	default:
		finished := it.entry
		finished.finish(outcome, digest)
		if w.broken = w.folder.publish(staged, finished); w.broken != nil {
			return w.broken
		}
		it.entry = finished
	}
	delete(w.waiting, task.ID)
	if w.unsaved++; w.unsaved*manifestSaves >= len(w.plan.items) || time.Since(w.saved) >= manifestInterval {
		w.broken = w.saveManifest()
		w.unsaved, w.saved = 0, time.Now()
	}
	w.observer.Finished(it.entry, w.advance(it, 1))
	return w.broken
}
