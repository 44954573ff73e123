package queue

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/internal/batch"
)

func TestLargeTextsFilesAndResultsTravel(t *testing.T) {
	t.Parallel()
	long, clip := strings.Repeat("over the payload ", 100_000), strings.Repeat("0123456", partBytes/7+10)
	l := newList(t, long, "cloned ", "bad", "same", "same", "changed", "path")
	l.tasks[1].Voice.Clip, l.tasks[5].Voice.Clip = digestOf([]byte(clip)), digestOf([]byte("before"))
	l.tasks[6].Voice.Name = "../voice.onnx"
	check(t, os.WriteFile(filepath.Join(l.folder, l.tasks[1].Voice.Clip), []byte(clip), 0o600))
	check(t, os.WriteFile(filepath.Join(l.folder, l.tasks[5].Voice.Clip), []byte("after"), 0o600))

	coordinator := startBatch(t, Coordinator{Listener: anyPort}, l)
	startWorker(t, testWorker(coordinator.url(t), shouter{func(_ context.Context, _ batch.Work, task batch.Task) error {
		if task.Text == "bad" {
			return errors.New("unspeakable")
		}
		return nil
	}}))
	check(t, coordinator.wait())
	wantError(t, errors.New(l.result(2)), "failed: unspeakable (on ")
	wantError(t, errors.New(l.result(5)), "failed: ", "changed while the batch ran")
	wantError(t, errors.New(l.result(6)), "failed: ", "opens no path")
	l.want(t, strings.ToUpper(long), "CLONED "+clip, l.result(2), "SAME", "SAME", l.result(5), l.result(6))
	wantNoState(t, l)
}

func TestCoordinatorSpeaksAlone(t *testing.T) {
	t.Parallel()
	var texts, want []string
	for i := range 3 * turnLength {
		texts, want = append(texts, fmt.Sprint("item ", i)), append(want, fmt.Sprint("ITEM ", i))
	}
	l := newList(t, texts...)
	check(t, startBatch(t, Coordinator{Listener: anyPort, Local: shouter{}}, l).wait())
	l.want(t, want...)
}

func TestBatchesShareAServerAndLeaveItClean(t *testing.T) {
	t.Parallel()
	url, server := startServer(t)
	existing := Coordinator{Access: Access{URL: url}}
	first, second, interrupted := newList(t, "a", "b", "same"), newList(t, "c", "d", "same"), newList(t, "e")
	interrupted.tasks[0].Model = "another"
	jobs := []*job{startBatch(t, existing, first), startBatch(t, existing, second), startBatch(t, existing, interrupted)}
	for _, j := range jobs {
		j.await(t, "offering")
	}
	worker := startWorker(t, testWorker(url, shouter{}))
	check(t, errors.Join(jobs[0].wait(), jobs[1].wait()))
	first.want(t, "A", "B", "SAME")
	second.want(t, "C", "D", "SAME")

	jobs[2].await(t, "refused the worker")
	later := newList(t, "f")
	check(t, startBatch(t, existing, later).wait())
	later.want(t, "F")
	if err := jobs[2].stop(); !errors.Is(err, context.Canceled) {
		t.Errorf("the interrupted batch gave %v", err)
	}
	interrupted.want(t)
	if here, there := worker.with("different model"), jobs[2].with("different model"); len(here) != 1 || len(there) != 1 {
		t.Errorf("the worker said %q and the coordinator %q, want a line from each", here, there)
	}

	info, err := server.js.AccountInfo(t.Context())
	check(t, err)
	if info.Streams != 0 {
		t.Errorf("%d streams are left on the server", info.Streams)
	}
	wantNoState(t, first)
	wantNoState(t, interrupted)
}

func TestUnfitWorkersAreRefused(t *testing.T) {
	t.Parallel()
	l := newList(t, "a")
	l.tasks[0].Settings.Verify = true
	coordinator := startBatch(t, Coordinator{Listener: anyPort}, l)
	for reason, change := range map[string]func(*Worker){
		"the same --whisper":   func(w *Worker) { w.Whisper = "whisper-tiny" },
		"the same --precision": func(w *Worker) { w.Precision = "int8" },
		"the same --model":     func(w *Worker) { w.Model = func(context.Context) (string, error) { return "other", nil } },
		"not in the cache": func(w *Worker) {
			w.Model = func(context.Context) (string, error) { return "", errors.New("not in the cache") }
		},
	} {
		w := testWorker(coordinator.url(t), shouter{})
		change(&w)
		wantError(t, startWorker(t, w).wait(), "refused by the batch", reason)
		coordinator.await(t, reason)
	}
	c := channelOf(t, coordinator.url(t), l)
	consumer, err := c.js.Consumer(t.Context(), storeName(c.batch), tickets)
	check(t, err)
	if info := consumer.CachedInfo(); info.Delivered.Consumer != 0 || len(coordinator.with("workers: ")) > 0 {
		t.Errorf("a refused worker took an item or was counted: %+v", info.Delivered)
	}
}

func TestPresetsNeedNoModel(t *testing.T) {
	t.Parallel()
	l := newList(t, "a")
	l.tasks[0].Model = ""
	coordinator := startBatch(t, Coordinator{Listener: anyPort}, l)
	w := testWorker(coordinator.url(t), shouter{})
	w.Model = func(context.Context) (string, error) {
		t.Error("the worker looked for a cloning model")
		return "", nil
	}
	startWorker(t, w)
	check(t, coordinator.wait())
	l.want(t, "A")
}

func TestAnotherProtocolIsRefused(t *testing.T) {
	t.Parallel()
	url, server := startServer(t)
	id := randomName()
	answers, err := server.conn.SubscribeSync(presenceSubject(id))
	check(t, err)
	worker := startWorker(t, testWorker(url, shouter{}))
	eventually(t, "a refusal", func() bool {
		check(t, server.conn.Publish(offerSubject, fmt.Appendf(nil, `{"batch": %q, "protocol": 9999, "novel": [1]}`, id)))
		return len(worker.with("the same version of tts")) > 0
	})
	answer, err := answers.NextMsg(patience)
	check(t, err)
	if p, _ := decode[presence](answer.Data); !strings.Contains(p.Refusal, "the batch 9999") {
		t.Errorf("the worker answered %s", answer.Data)
	}
}
