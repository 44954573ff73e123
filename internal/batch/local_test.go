package batch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/codec"
	"github.com/syrinx/syrinx/internal/jobs"
)

const tinyPreset = "../../piper/testdata/tiny.onnx"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openBatch(t *testing.T, folder string, lines ...string) *Batch {
	t.Setenv("SYRINX_HOME", t.TempDir())
	list := must(jobs.Read(strings.NewReader(strings.Join(lines, "\n")), "list", "lines"))
	defaults := Defaults{Choice: Choice{Voice: tinyPreset}, Request: syrinx.Request{Seed: new(uint64(1)), Lexicon: "one = won"}, Format: codec.WAV}
	b := must(Open(t.Context(), must(NewPlan(t.Context(), list, defaults)), folder))
	t.Cleanup(b.Close)
	return b
}

func onEngines(t *testing.T, count int) (l Local) {
	for range count {
		engine := must(syrinx.Open(t.Context(), syrinx.Options{Device: "cpu", Threads: 1}))
		t.Cleanup(func() { _ = engine.Close() })
		l.Engines = append(l.Engines, engine)
	}
	return l
}

type shares []float64

func (s *shares) Finished(_ Entry, share float64) { s.Advanced(share) }
func (s *shares) Advanced(share float64)          { *s = append(*s, share) }

type executorFunc func(context.Context, Work) error

func (f executorFunc) Execute(ctx context.Context, work Work) error { return f(ctx, work) }

// distantWork is as a worker has it: tasks have been JSON, and files have lost their names.
type distantWork struct {
	Work
	folder string
	alter  func(*Task)
	// asking holds each engine's first tasks until all have some.
	asking  *sync.WaitGroup
	waiters chan struct{}
}

func (w distantWork) Next(ctx context.Context, room Room) (copies []Task, _ error) {
	if err := json.Unmarshal(must(json.Marshal(must(w.Work.Next(ctx, room)))), &copies); err != nil {
		return nil, err
	}
	select {
	case w.waiters <- struct{}{}:
		w.asking.Done()
		if w.asking.Wait(); len(copies) == 0 {
			return nil, errors.New("an engine got no task")
		}
	default:
	}
	for i := range copies {
		if w.alter != nil {
			w.alter(&copies[i])
		}
	}
	return copies, nil
}

func (w distantWork) File(ctx context.Context, digest string) (string, error) {
	path := filepath.Join(w.folder, digest)
	return path, os.WriteFile(path, must(os.ReadFile(must(w.Work.File(ctx, digest)))), 0o666)
}

func TestSeveralEnginesFarAwayGiveTheSameFiles(t *testing.T) {
	lines := []string{"One.", "Two.", "Three.", "Four."}
	near := openBatch(t, t.TempDir(), lines...)
	if err := near.Run(t.Context(), onEngines(t, 1), &shares{}); err != nil {
		t.Fatal(err)
	}
	far := openBatch(t, t.TempDir(), lines...)
	err := far.Run(t.Context(), executorFunc(func(ctx context.Context, work Work) error {
		distant := distantWork{Work: work, folder: t.TempDir(), asking: &sync.WaitGroup{}, waiters: make(chan struct{}, 2)}
		distant.asking.Add(2)
		return onEngines(t, 2).Execute(ctx, distant)
	}), &shares{})
	if got, want := must(os.ReadFile(far.Manifest())), must(os.ReadFile(near.Manifest())); err != nil || !bytes.Equal(got, want) || bytes.Count(got, []byte(`"sha256"`)) != 4 {
		t.Errorf("got %v and\n%swant\n%s", err, got, want)
	}
}

func TestTasksThatThisMachineCannotMatchFail(t *testing.T) {
	for want, alter := range map[string]func(*Task){
		"same version":      func(task *Task) { task.Version++ },
		"are not those":     func(task *Task) { task.Voice.Fingerprint = "other" },
		"none of its files": func(task *Task) { task.Voice.Network, task.Voice.Name = "", tinyPreset },
		"cannot last":       func(task *Task) { task.Slot = 1e12 },
	} {
		b := openBatch(t, t.TempDir(), "One.")
		err := b.Run(t.Context(), executorFunc(func(ctx context.Context, work Work) error {
			return onEngines(t, 1).Execute(ctx, distantWork{Work: work, folder: t.TempDir(), alter: alter})
		}), &shares{})
		if e := b.Entries()[0]; err != nil || e.Status != Failed || !strings.Contains(e.Error, want) {
			t.Errorf("got %v and %+v, want %q", err, e, want)
		}
	}
}

// partialSizes notes how much is on disk whenever a task advances.
type partialSizes struct {
	folder string
	sizes  []int64
}

func (*partialSizes) Finished(Entry, float64) {}

func (p *partialSizes) Advanced(float64) {
	var total int64
	for _, file := range must(os.ReadDir(within(p.folder, partialName))) {
		total += must(file.Info()).Size()
	}
	p.sizes = append(p.sizes, total)
}

func TestALongItemReachesTheDiskAsItIsSpoken(t *testing.T) {
	seen := &partialSizes{folder: t.TempDir()}
	b := openBatch(t, seen.folder, "One. [pause 30s] Two. [pause 30s] Three. [pause 1s] Four.")
	if err := b.Run(t.Context(), onEngines(t, 1), seen); err != nil {
		t.Fatal(err)
	}
	whole := must(os.Stat(within(seen.folder, "0001.wav"))).Size()
	if len(seen.sizes) == 0 || seen.sizes[len(seen.sizes)-1] < whole/3 {
		t.Errorf("of %d bytes, %d were on disk meanwhile", whole, seen.sizes)
	}
}

func TestAShortItemReportsProgressBeforeItIsDone(t *testing.T) {
	seen := &partialSizes{folder: t.TempDir()}
	b := openBatch(t, seen.folder, "One. [pause 1s] Two.")
	if err := b.Run(t.Context(), onEngines(t, 1), seen); err != nil || len(seen.sizes) == 0 {
		t.Errorf("got %v, after %d reports", err, len(seen.sizes))
	}
}

func TestOnlyTheFirstWholeDeliveryCounts(t *testing.T) {
	folder, progress := t.TempDir(), &shares{}
	b := openBatch(t, folder, "One.", "Two.", "Three.")
	saying := func(content string, failure error) Producer {
		return func(w io.WriteSeeker) (Outcome, error) {
			must(io.WriteString(w, content))
			return Outcome{Seconds: 1}, failure
		}
	}
	err := b.Run(t.Context(), executorFunc(func(ctx context.Context, work Work) error {
		tasks := must(work.Next(ctx, Room{Tasks: 9, TextBytes: 8}))
		return errors.Join(
			work.Deliver(ctx, tasks[0], saying("first", nil)), work.Deliver(ctx, tasks[0], saying("again", nil)),
			work.Deliver(ctx, tasks[len(tasks)-1], saying("half", errors.New("lost"))))
	}), progress)
	if err == nil || !strings.Contains(err.Error(), "left unspoken") {
		t.Errorf("got %v from an executor that left a task", err)
	}
	entries, files := b.Entries(), must(filepath.Glob(within(folder, "*.wav")))
	if len(files) != 1 || string(must(os.ReadFile(files[0]))) != "first" || entries[1].Error != "lost" || entries[2].Status != Pending {
		t.Errorf("got %q and %+v", files, entries)
	}
	if p := *progress; len(p) != 2 || p[0] <= 0 || p[1] <= p[0] || p[1] >= 1 {
		t.Errorf("got the shares %v", p)
	}
}
