package batch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/syrinx/syrinx/internal/jobs"
)

// A Batch is a plan in its folder, which it keeps locked until it is closed.
type Batch struct {
	// LeftOver names the files of earlier runs that this list has no item for. They are never deleted.
	LeftOver []string

	plan   *Plan
	folder *folder
}

// Open finds what is already done, and writes a manifest with a line for every item. A plan can be opened once.
func Open(ctx context.Context, plan *Plan, path string) (*Batch, error) {
	if err := plan.checkOutputs(path); err != nil {
		return nil, err
	}
	f, err := lockFolder(path)
	if err != nil {
		return nil, err
	}
	b := &Batch{plan: plan, folder: f}
	if err := b.resume(ctx); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func (b *Batch) resume(ctx context.Context) error {
	h, err := loadHistory(ctx, b.folder.path)
	if err != nil {
		return err
	}
	moves := h.apply(b.plan.items)
	b.LeftOver = h.leftOver(b.plan.items)
	if err := b.folder.startLedger(h.finished); err != nil {
		return err
	}
	// The manifest stops vouching for a file before that is replaced.
	if err := b.saveManifest(); err != nil || len(moves) == 0 {
		return err
	}
	if err := b.move(ctx, moves); err != nil {
		return err
	}
	return b.saveManifest()
}

// move copies all before it places any, since one's target is the next one's source.
func (b *Batch) move(ctx context.Context, moves []move) (err error) {
	staged := make([]string, len(moves))
	for i, m := range moves {
		staged[i], err = b.folder.stage(m.to.entry.File, func(w io.WriteSeeker) error {
			file, err := os.Open(within(b.folder.path, m.from.File))
			if err != nil {
				return err
			}
			defer func() { _ = file.Close() }()
			_, err = io.Copy(w, file)
			return err
		})
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	// In this order, lines that were added or removed never leave audio with no copy in place.
	order := make([]int, 0, len(moves))
	sources := map[string]int{}
	for i, m := range moves {
		sources[m.from.File] = i
	}
	var visit func(i int)
	visit = func(i int) {
		delete(sources, moves[i].from.File)
		if next, waiting := sources[moves[i].to.entry.File]; waiting {
			visit(next)
		}
		order = append(order, i)
	}
	for i, m := range moves {
		if _, waiting := sources[m.from.File]; waiting {
			visit(i)
		}
	}
	for _, i := range order {
		moves[i].to.adopt(moves[i].from)
		if err := b.folder.publish(staged[i], moves[i].to.entry); err != nil {
			return err
		}
	}
	return nil
}

func (b *Batch) saveManifest() error { return b.folder.saveEntries(jobs.ManifestName, b.Entries()) }

// Close frees the folder for another run.
func (b *Batch) Close() { b.folder.close() }

// Entries returns the lines of the manifest. It must not be called during Run.
func (b *Batch) Entries() []Entry { return b.plan.entries() }

// Manifest returns the manifest's path.
func (b *Batch) Manifest() string { return within(b.folder.path, jobs.ManifestName) }

// NeedsCloning reports whether any item that is pending has a cloned voice.
func (b *Batch) NeedsCloning() bool {
	return slices.ContainsFunc(b.plan.items, func(it *item) bool { return it.entry.Status == Pending && it.clones() })
}

// An Observer is told of a run, a call at a time.
type Observer interface {
	// Finished takes an item that is now done or has failed, and the share of the run's work that is behind it.
	Finished(e Entry, share float64)
	Advanced(share float64)
}

// Run has the executor speak what is pending. An item that fails is no error: its entry says so.
func (b *Batch) Run(ctx context.Context, executor Executor, observer Observer) error {
	w := newWork(b, observer)
	err := executor.Execute(ctx, w)
	w.lock.Lock()
	defer w.lock.Unlock()
	if err = cmp.Or(w.broken, err); err == nil && len(w.waiting) > 0 {
		err = fmt.Errorf("%d items were left unspoken; run the command again", len(w.waiting))
	}
	if w.unsaved > 0 {
		err = cmp.Or(err, b.saveManifest())
	}
	return err
}
