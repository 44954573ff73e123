package queue

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/syrinx/syrinx/internal/batch"
)

const patience = 3 * time.Minute // reached only by a test that has failed

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// A journal collects what a coordinator or a worker says.
type journal struct {
	lock  sync.Mutex
	lines []string
}

func (j *journal) add(line string) {
	j.lock.Lock()
	defer j.lock.Unlock()
	j.lines = append(j.lines, line)
}

func (j *journal) with(part string) (lines []string) {
	j.lock.Lock()
	defer j.lock.Unlock()
	for _, line := range j.lines {
		if strings.Contains(line, part) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (j *journal) await(t *testing.T, part string) string {
	t.Helper()
	eventually(t, part, func() bool { return len(j.with(part)) > 0 })
	return j.with(part)[0]
}

// A list is a batch whose results stay in memory.
type list struct {
	folder string
	events journal

	lock    sync.Mutex
	tasks   []batch.Task
	results map[string]string // the audio, or "failed: " and the error
}

func newList(t *testing.T, texts ...string) *list {
	l := &list{folder: t.TempDir(), results: map[string]string{}}
	for i, text := range texts {
		l.tasks = append(l.tasks, batch.Task{ID: fmt.Sprint("é * > ", i), Key: digestOf([]byte(text)), Text: text, Model: "digits", Precision: "f16"})
	}
	return l
}

func (l *list) Next(_ context.Context, room batch.Room) ([]batch.Task, error) {
	l.lock.Lock()
	defer l.lock.Unlock()
	taken := l.tasks[:min(room.Tasks, len(l.tasks))]
	l.tasks = l.tasks[len(taken):]
	return taken, nil
}

func (l *list) File(_ context.Context, digest string) (string, error) {
	return filepath.Join(l.folder, digest), nil
}

func (l *list) Progress(task batch.Task, done float64) {
	l.events.add(fmt.Sprint(task.Text, " at ", done))
}

type tape struct {
	strings.Builder
	io.Seeker
}

func (l *list) Deliver(_ context.Context, task batch.Task, produce batch.Producer) error {
	var audio tape
	if _, err := produce(&audio); err != nil {
		audio.WriteString("failed: " + err.Error())
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	if _, again := l.results[task.ID]; again {
		return errors.New("delivered twice: " + task.ID)
	}
	l.results[task.ID] = audio.String()
	return nil
}

func (l *list) result(i int) string { return l.results[fmt.Sprint("é * > ", i)] }

func (l *list) want(t *testing.T, results ...string) {
	t.Helper()
	if len(l.results) != len(results) {
		t.Errorf("got %d results, want %d", len(l.results), len(results))
	}
	for i, want := range results {
		if got := l.result(i); got != want {
			t.Errorf("item %d is %.200q (%d bytes), want %.200q (%d bytes)", i, got, len(got), want, len(want))
		}
	}
}

// A shouter stands in for an engine. Its audio is the text in capitals, followed by the task's files.
type shouter struct {
	before func(ctx context.Context, work batch.Work, task batch.Task) error
}

func (s shouter) Execute(ctx context.Context, work batch.Work) error {
	for {
		tasks, err := work.Next(ctx, batch.Room{Tasks: 4, TextBytes: 1000})
		if len(tasks) == 0 {
			return err
		}
		for _, task := range tasks {
			err := work.Deliver(ctx, task, func(audio io.WriteSeeker) (batch.Outcome, error) {
				return batch.Outcome{Seconds: 1, SampleRate: 24000}, s.shout(ctx, work, task, audio)
			})
			if err != nil {
				return err
			}
		}
	}
}

func (s shouter) shout(ctx context.Context, work batch.Work, task batch.Task, audio io.Writer) error {
	if s.before != nil {
		if err := s.before(ctx, work, task); err != nil {
			return err
		}
	}
	data := []byte(strings.ToUpper(task.Text))
	for _, digest := range task.Files() {
		path, err := work.File(ctx, digest)
		if err != nil {
			return err
		}
		file, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		data = append(data, file...)
	}
	_, err := audio.Write(data)
	return err
}

// A job is a coordinator or a worker that is running.
type job struct {
	journal
	cancel context.CancelFunc
	wait   func() error
}

func (j *job) start(t *testing.T, run func(context.Context) error) *job {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	ended := make(chan error, 1)
	go func() { ended <- run(ctx) }()
	j.cancel, j.wait = cancel, sync.OnceValue(func() error { return <-ended })
	t.Cleanup(func() { _ = j.stop() })
	return j
}

func (j *job) stop() error {
	j.cancel()
	return j.wait()
}

// startBatch by default waits so long for an acknowledgement that an item is never redone for want of one.
func startBatch(t *testing.T, c Coordinator, l *list) *job {
	j := &job{}
	c.Folder, c.Notify, c.Workers = l.folder, j.add, func(n int) { j.add(fmt.Sprint("workers: ", n)) }
	if c.AckWait == 0 {
		c.AckWait = MaxAckWait
	}
	return j.start(t, func(ctx context.Context) error { return c.Execute(ctx, l) })
}

func testWorker(url string, s shouter) Worker {
	return Worker{Access: Access{URL: url}, Executor: s, Precision: "f16", Model: func(context.Context) (string, error) { return "digits", nil }}
}

func startWorker(t *testing.T, w Worker) *job {
	j := &job{}
	w.Notify = j.add
	return j.start(t, w.Run)
}

var anyPort = Listener{Address: "127.0.0.1:0"}

func (j *job) url(t *testing.T) string {
	t.Helper()
	const prefix = "listening for workers on "
	return strings.TrimPrefix(j.await(t, prefix), prefix)
}

// startServer returns the URL of a server that belongs to no batch, and a connection to it.
func startServer(t *testing.T) (string, *link) {
	e, stop, err := anyPort.start(t.TempDir())
	check(t, err)
	t.Cleanup(stop)
	return e.address, connect(t, e.address)
}

func connect(t *testing.T, url string) *link {
	e, err := Access{URL: url}.endpoint()
	check(t, err)
	l, err := dial(t.Context(), e, func(string) {})
	check(t, err)
	t.Cleanup(l.close)
	return l
}

// channelOf joins a list's batch by hand, once it has a ticket.
func channelOf(t *testing.T, url string, l *list) *channel {
	id, _, err := identify(filepath.Join(l.folder, stateFolder))
	check(t, err)
	connection := connect(t, url)
	eventually(t, "a ticket", func() bool {
		consumer, err := connection.js.Consumer(t.Context(), storeName(id), tickets)
		return err == nil && consumer.CachedInfo().NumPending > 0
	})
	c, err := joinChannel(t.Context(), connection, id)
	check(t, err)
	return c
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func wantNoState(t *testing.T, l *list) {
	t.Helper()
	if _, err := os.Stat(filepath.Join(l.folder, stateFolder)); err == nil {
		t.Error("the queue's state is still there")
	}
}
