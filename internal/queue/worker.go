package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/syrinx/syrinx/internal/batch"
)

// A Worker speaks the items of every batch on a server that it fits.
type Worker struct {
	Access   Access
	Executor batch.Executor
	// Model returns the digest of the cloning model. It is called only once a batch needs one.
	Model func(context.Context) (string, error)
	// These are as in syrinx.Options.
	Precision, Whisper string
	// Notify, if set, is given lines for the user, from several goroutines.
	Notify func(line string)

	hostName string // lets a test stand for another machine
}

type worker struct {
	Worker
	link           *link
	id, host, name string
	only           string // for a coordinator's own worker: its batch, which it is known to fit

	modelLock   sync.Mutex
	modelDigest string

	lock     sync.Mutex // guards these, and what may change in a posting
	postings []*posting
	served   bool
}

// Run waits for the server if need be, and works until the context ends, which is no error. What it then holds is
// handed back.
func (w Worker) Run(ctx context.Context) error {
	l, err := w.await(ctx)
	if err == nil {
		defer l.close()
		err = newWorker(w, l).serve(ctx)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func (w Worker) await(ctx context.Context) (*link, error) {
	e, err := w.Access.endpoint()
	if err != nil {
		return nil, err
	}
	for told := false; ; told = true {
		l, err := dial(ctx, e, w.notify)
		if err == nil {
			w.notify("connected to the queue at " + e.address)
		}
		if _, again := errors.AsType[unreachable](err); !again || ctx.Err() != nil {
			return l, err
		}
		if !told {
			w.notify(err.Error() + "; waiting for it")
		}
		pause(ctx)
	}
}

func (w Worker) notify(line string) {
	if w.Notify != nil {
		w.Notify(line)
	}
}

func newWorker(w Worker, l *link) *worker {
	own, _ := os.Hostname()
	host := cmp.Or(w.hostName, own, "unnamed")
	return &worker{Worker: w, link: l, id: randomName(), host: host, name: fmt.Sprintf("%s/%d", host, os.Getpid())}
}

func (w *worker) serve(ctx context.Context) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	defer context.AfterFunc(w.link.lifetime, func() { end(context.Cause(w.link.lifetime)) })()
	subscription, err := w.link.conn.Subscribe(offerSubject, w.hear)
	if err != nil {
		return err
	}
	defer w.leave()
	defer func() { _ = subscription.Unsubscribe() }()
	for ctx.Err() == nil {
		w.forgetSilent()
		open, err := w.openPostings(ctx)
		if err == nil && len(open) > 0 {
			err = w.workShift(ctx)
		} else if err == nil {
			pause(ctx)
		}
		if err != nil {
			end(err)
		}
	}
	return context.Cause(ctx)
}

func (w *worker) leave() {
	w.lock.Lock()
	defer w.lock.Unlock()
	for _, p := range w.postings {
		p.end()
		w.link.tell(presenceSubject(p.batch), presence{Worker: w.id, Leaving: true})
	}
}
