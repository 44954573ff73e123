package queue

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/syrinx/syrinx/internal/batch"
)

// A shift is a worker's batch.Work. It draws on each open batch in turn, and is over when one of them ends, so that
// the voices and files of that one are let go.
type shift struct {
	worker   *worker
	folder   string
	fetching sync.Mutex

	lock   sync.Mutex
	held   []*lease
	drawn  map[*posting]bool
	turn   int
	spoken int
}

func (w *worker) workShift(ctx context.Context) error {
	folder, err := os.MkdirTemp("", "syrinx-worker-")
	if err != nil {
		return fmt.Errorf("%w; set TMPDIR to a folder that can be written", err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	s := &shift{worker: w, folder: folder, drawn: map[*posting]bool{}}
	err = w.Executor.Execute(ctx, s)
	for _, l := range s.held {
		if ctx.Err() == nil {
			l.ticket.Losses++ // the item may be what stopped the executor
		}
		l.handBack(ctx)
	}
	if s.spoken > 0 || len(s.held) > 0 {
		w.notify(fmt.Sprintf("items spoken: %d; handed back: %d", s.spoken, len(s.held)))
	}
	return err
}

func (s *shift) Next(ctx context.Context, room batch.Room) ([]batch.Task, error) {
	for ctx.Err() == nil {
		open, err := s.worker.openPostings(ctx)
		if err != nil || !s.rotate(open) {
			return nil, err
		}
		for i, p := range open {
			if first := s.worker.lease(ctx, p, i == len(open)-1); first != nil && first.open(ctx) {
				return s.hold(s.gather(ctx, first, room)), nil
			}
		}
	}
	return nil, ctx.Err()
}

// rotate puts first the batch whose turn it is, and reports whether the shift goes on.
func (s *shift) rotate(open []*posting) bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	for p := range s.drawn {
		if !slices.Contains(open, p) {
			return false
		}
	}
	if len(open) == 0 {
		return false
	}
	s.turn++
	first := s.turn % len(open)
	copy(open, slices.Concat(open[first:], open[:first]))
	return true
}

// gather adds to a lease up to half of this worker's share of the queue, so that all finish at about the same time.
// An item that has been lost before goes alone, so that it cannot bring others down with it.
func (s *shift) gather(ctx context.Context, first *lease, room batch.Room) []*lease {
	leases, text := []*lease{first}, len(first.order.Task.Text)
	share := 1 + first.behind/2/max(s.worker.offerOf(first.posting).Workers, 1)
	// Where another item of the average length would not fit, it is better not to take one only to hand it back.
	for first.ticket.Losses == 0 && len(leases) < min(room.Tasks, share) && text+text/len(leases) <= room.TextBytes {
		l := s.worker.lease(ctx, first.posting, false)
		if l == nil || !l.open(ctx) {
			break
		}
		if text += len(l.order.Task.Text); text > room.TextBytes || l.ticket.Losses > 0 {
			l.handBack(ctx)
			break
		}
		leases = append(leases, l)
	}
	return leases
}

func (s *shift) hold(leases []*lease) (tasks []batch.Task) {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, l := range leases {
		s.held, s.drawn[l.posting] = append(s.held, l), true
		tasks = append(tasks, l.order.Task)
	}
	return tasks
}

// find returns the first lease that matches, or nil.
func (s *shift) find(match func(*lease) bool) *lease {
	s.lock.Lock()
	defer s.lock.Unlock()
	if i := slices.IndexFunc(s.held, match); i >= 0 {
		return s.held[i]
	}
	return nil
}

func holding(task batch.Task) func(*lease) bool {
	return func(l *lease) bool { return l.order.Task.ID == task.ID && l.order.Task.Key == task.Key }
}

// claim takes a task's lease out of those held. If two batches have the same task, either result serves for either.
func (s *shift) claim(task batch.Task) (*lease, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	i := slices.IndexFunc(s.held, holding(task))
	if i < 0 {
		return nil, errors.New("a task was delivered that the worker does not hold")
	}
	l := s.held[i]
	s.held = slices.Delete(s.held, i, i+1)
	return l, nil
}
