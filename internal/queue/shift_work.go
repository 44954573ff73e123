package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/batch"
)

func (s *shift) File(ctx context.Context, digest string) (string, error) {
	l := s.find(func(l *lease) bool {
		_, listed := l.order.Files[digest]
		return listed && l.wanted()
	})
	if l == nil || !isDigest(digest) {
		return "", errors.New("the task needs a file that the queue does not have")
	}
	s.fetching.Lock()
	defer s.fetching.Unlock()
	path := filepath.Join(s.folder, digest)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	ctx, cancel := l.posting.within(ctx)
	defer cancel()
	err := l.posting.channel.downloadFile(ctx, inputs, fileBlob(digest, l.order.Files[digest]), path)
	if err != nil {
		if vanished(err) {
			l.posting.end()
		}
		_ = os.Remove(path)
		return "", fmt.Errorf("cannot fetch a file from the queue: %w", err)
	}
	return path, nil
}

func (s *shift) Progress(task batch.Task, done float64) {
	if l := s.find(holding(task)); l != nil && done >= 0 && done <= 1 {
		s.worker.lock.Lock()
		defer s.worker.lock.Unlock()
		l.posting.progress[l.ticket.Item] = done
	}
}

// Deliver leaves the lease held if it fails, to be handed back.
func (s *shift) Deliver(ctx context.Context, task batch.Task, produce batch.Producer) error {
	l := s.claim(task)
	if l == nil {
		return errors.New("a task was delivered that the worker does not hold")
	}
	file, err := os.CreateTemp(s.folder, "result-")
	if err != nil {
		return err
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }()
	switch outcome, failure := produce(file); {
	case ctx.Err() != nil:
		return ctx.Err()
	case !l.wanted():
	case failure == nil:
		s.spoken.Add(1)
		err = l.submit(ctx, file, outcome)
	case s.atFault(l, failure):
		l.ticket.Unable = s.worker.host
		s.unfit.Store(true)
		return failure
	default:
		err = l.settle(ctx, report{Error: fmt.Sprintf("%v (on %s)", failure, s.worker.name)})
	}
	if err == nil {
		s.finish(l)
	}
	return err
}

// atFault reports whether a failure is this machine's, such as a missing model or a full disk. Such a worker must stop,
// or it would fail item after item that others could speak.
func (s *shift) atFault(l *lease, failure error) bool {
	if path, ok := errors.AsType[*fs.PathError](failure); ok && path.Op == "write" && filepath.Dir(path.Path) == s.folder {
		return true
	}
	// An item that has already stopped one machine may not stop another, and the coordinator's own fails it as it would alone.
	return errors.Is(failure, syrinx.ErrUnavailable) && cmp.Or(l.ticket.Unable, s.worker.host) == s.worker.host && s.worker.only == ""
}

func (l *lease) submit(ctx context.Context, file *os.File, outcome batch.Outcome) error {
	bounded, cancel := l.posting.within(ctx)
	defer cancel()
	// The name is new each time, so that a duplicate cannot replace a result while that is being read.
	audio, err := l.posting.channel.upload(bounded, results, randomName(), io.NewSectionReader(file, 0, maxBlobBytes+1))
	switch {
	case err != nil:
		return l.abandon(ctx, err)
	case audio.Size > maxBlobBytes:
		l.posting.channel.discard(bounded, &blob{audio.Name, maxBlobBytes, audio.SHA256})
		return l.settle(ctx, report{Error: "its audio is over 4 GiB, the most that the queue carries; split the item"})
	}
	return l.settle(ctx, report{Audio: &audio, Outcome: outcome})
}
