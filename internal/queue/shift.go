package queue

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/syrinx/syrinx/internal/batch"
)

// A shift is a worker's batch.Work. It draws on each open batch in turn, and is over when one of them ends, so that
// the voices and files of that one are let go.
type shift struct {
	worker   *worker
	folder   string
	cancel   context.CancelFunc
	fetching sync.Mutex

	lock   sync.Mutex
	held   []*lease
	drawn  map[*posting]func() bool // each stops the watch for its batch's end
	turn   int
	spoken atomic.Int64
	unfit  atomic.Bool // the machine lacks something, for which no item is to blame
}

func (w *worker) workShift(ctx context.Context) error {
	folder, err := os.MkdirTemp("", "syrinx-worker-")
	if err != nil {
		return fmt.Errorf("%w; set TMPDIR to a folder that can be written", err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	working, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &shift{worker: w, folder: folder, cancel: cancel, drawn: map[*posting]func() bool{}}
	if err = w.Executor.Execute(working, s); working.Err() != nil {
		err = ctx.Err()
	}
	for _, stop := range s.drawn {
		stop()
	}
	handedBack := 0
	for _, l := range s.held {
		if working.Err() == nil && !s.unfit.Load() {
			l.ticket.Losses++ // the item may be what stopped the executor
		}
		if l.wanted() {
			handedBack++
		}
		l.handBack(ctx)
	}
	if spoken := s.spoken.Load(); spoken > 0 || handedBack > 0 {
		w.notify(fmt.Sprintf("items spoken: %d; handed back: %d", spoken, handedBack))
	}
	return err
}

// endIfUnwanted spares the rest of a long item whose batch is over.
func (s *shift) endIfUnwanted() {
	if s.find((*lease).wanted) == nil {
		s.cancel()
	}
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
		s.held, tasks = append(s.held, l), append(tasks, l.order.Task)
		if s.drawn[l.posting] == nil {
			s.drawn[l.posting] = context.AfterFunc(l.posting.lifetime, s.endIfUnwanted)
		}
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

// claim reserves a task's lease for one delivery. If two batches have the same task, either result serves for either.
func (s *shift) claim(task batch.Task) *lease {
	matches := holding(task)
	return s.find(func(l *lease) bool { return matches(l) && l.claimed.CompareAndSwap(false, true) })
}

func (s *shift) finish(l *lease) {
	s.worker.lock.Lock()
	delete(l.posting.progress, l.ticket.Item)
	s.worker.lock.Unlock()
	s.lock.Lock()
	defer s.lock.Unlock()
	s.held = slices.DeleteFunc(s.held, func(other *lease) bool { return other == l })
}
