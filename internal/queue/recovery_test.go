package queue

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/batch"
)

// stalling returns a shouter that says when it has an item, and holds that until the gate opens.
func stalling(j *journal, gate <-chan struct{}) shouter {
	return shouter{func(ctx context.Context, work batch.Work, task batch.Task) error {
		j.add("took " + task.Text)
		work.Progress(task, 0.5)
		select {
		case <-gate:
		case <-ctx.Done():
		}
		return ctx.Err()
	}}
}

func takeTicket(t *testing.T, c *channel) (message *nats.Msg, taken ticket) {
	t.Helper()
	eventually(t, "a ticket", func() bool {
		message, _ = c.pull(true)
		return message != nil
	})
	taken, _ = decode[ticket](message.Data)
	return message, taken
}

func TestHandingBackIsNotHeldAgainstAnItem(t *testing.T) {
	t.Parallel()
	l := newList(t, "a")
	coordinator := startBatch(t, Coordinator{Listener: anyPort}, l)
	for range maxLosses {
		var taken journal
		worker := startWorker(t, testWorker(coordinator.url(t), stalling(&taken, nil)))
		taken.await(t, "took a")
		l.events.await(t, "a at 0.5")
		check(t, worker.stop())
		worker.await(t, "handed back: 1")
	}
	coordinator.await(t, "workers: 1")
	coordinator.await(t, "workers: 0")
	startWorker(t, testWorker(coordinator.url(t), shouter{}))
	check(t, coordinator.wait())
	l.want(t, "A")
}

func TestBrokenWorkerStopsAndFailsNothing(t *testing.T) {
	t.Parallel()
	l := newList(t, "a", "b")
	coordinator := startBatch(t, Coordinator{Listener: anyPort}, l)
	broken := shouter{func(context.Context, batch.Work, batch.Task) error {
		return fmt.Errorf("no device: %w", syrinx.ErrUnavailable)
	}}
	for range 2 * maxLosses { // as a service manager would restart it
		wantError(t, startWorker(t, testWorker(coordinator.url(t), broken)).wait(), "no device")
	}
	startWorker(t, testWorker(coordinator.url(t), shouter{}))
	check(t, coordinator.wait())
	l.want(t, "A", "B")
}

func TestItemThatNoWorkerCanSpeakStopsOnlyOne(t *testing.T) {
	t.Parallel()
	l := newList(t, "a")
	coordinator := startBatch(t, Coordinator{Listener: anyPort}, l)
	broken := testWorker(coordinator.url(t), shouter{func(context.Context, batch.Work, batch.Task) error { return syrinx.ErrUnavailable }})
	wantError(t, startWorker(t, broken).wait(), syrinx.ErrUnavailable.Error())
	broken.hostName = "another"
	second := startWorker(t, broken)
	check(t, errors.Join(coordinator.wait(), second.stop()))
	wantError(t, errors.New(l.result(0)), "failed: "+syrinx.ErrUnavailable.Error())
}

func TestWorkerDropsAnInterruptedBatch(t *testing.T) {
	t.Parallel()
	url, _ := startServer(t)
	var taken journal
	startWorker(t, testWorker(url, stalling(&taken, nil)))
	for _, text := range []string{"first", "second"} {
		coordinator := startBatch(t, Coordinator{Access: Access{URL: url}}, newList(t, text))
		taken.await(t, "took "+text)
		wantError(t, coordinator.stop(), "canceled")
	}
}

func TestPoisonItemFails(t *testing.T) {
	t.Parallel()
	l := newList(t, "poison")
	coordinator := startBatch(t, Coordinator{Listener: anyPort, AckWait: MinAckWait}, l)
	c := channelOf(t, coordinator.url(t), l)
	for range maxLosses {
		takeTicket(t, c) // and say no more, like a worker that has crashed
	}
	startWorker(t, testWorker(coordinator.url(t), shouter{}))
	check(t, coordinator.wait())
	wantError(t, errors.New(l.result(0)), "failed: 3 workers stopped")
}

func TestLongItemIsRenewed(t *testing.T) {
	t.Parallel()
	l := newList(t, "long")
	coordinator := startBatch(t, Coordinator{Listener: anyPort, AckWait: MinAckWait}, l)
	spy := connect(t, coordinator.url(t))
	acknowledgements, err := spy.conn.SubscribeSync("$JS.ACK.>")
	check(t, err)
	var taken journal
	startWorker(t, testWorker(coordinator.url(t), stalling(&taken, nil)))
	for range 3 {
		message, err := acknowledgements.NextMsg(patience)
		check(t, err)
		if string(message.Data) != "+WPI" {
			t.Fatalf("got %q, want word that the work is in progress", message.Data)
		}
	}
}

func TestResultsAreNotTakenOnTrust(t *testing.T) {
	t.Parallel()
	const audio = "the audio"
	for name, lies := range map[string][maxLosses]func(*report){
		"checksum and size": {
			func(r *report) { r.Audio.SHA256 = digestOf(nil) },
			func(r *report) { r.Audio.Size-- },
			func(r *report) { r.Audio.Size = maxBlobBytes },
		},
		"name and outcome": {
			func(r *report) { r.Audio.Name = "../" + r.Audio.Name },
			func(r *report) { r.Audio = nil },
			func(r *report) { r.Outcome.Seconds = -1 },
		},
		"truth at last": {
			func(r *report) { r.Item = digestOf(nil) }, // the ticket is gone and no report is for it, until the audit
			func(r *report) { r.Audio.Name = randomName() },
			func(*report) {},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newList(t, "a")
			coordinator := startBatch(t, Coordinator{Listener: anyPort}, l)
			url := coordinator.url(t)
			c := channelOf(t, url, l)
			for _, lie := range lies {
				message, taken := takeTicket(t, c)
				b, err := c.upload(t.Context(), results, randomName(), strings.NewReader(audio))
				check(t, err)
				r := report{Item: taken.Item, Run: taken.Run, Audio: &b, Outcome: batch.Outcome{Seconds: 1, SampleRate: 24000}}
				lie(&r)
				check(t, c.conn.Publish(subject(c.batch, reports+"."+r.Item), encode(r)))
				_ = message.Ack() // the last may find the server gone
			}
			check(t, coordinator.wait())
			if name == "truth at last" {
				l.want(t, audio)
			} else {
				wantError(t, errors.New(l.result(0)), "failed: its result arrived damaged")
			}
		})
	}
}

// unwritable is a batch whose disk is full.
type unwritable struct{ *list }

func (unwritable) Deliver(context.Context, batch.Task, batch.Producer) error {
	return errors.New("disk full")
}

func TestResultOutlivesItsCoordinator(t *testing.T) {
	t.Parallel()
	l := newList(t, "a")
	c := Coordinator{Listener: anyPort, Folder: l.folder, Local: shouter{}, AckWait: MaxAckWait}
	wantError(t, c.Execute(t.Context(), unwritable{l}), "disk full")

	again := newList(t, "a")
	again.folder = l.folder
	check(t, startBatch(t, Coordinator{Listener: anyPort}, again).wait()) // with nobody to speak it
	again.want(t, "A")
	wantNoState(t, again)
}

func TestWorkerKeepsItsResultForTheNextRun(t *testing.T) {
	t.Parallel()
	l := newList(t, "a", "dropped")
	coordinator := startBatch(t, Coordinator{Listener: anyPort}, l)
	url := coordinator.url(t)
	var taken journal
	gate := make(chan struct{})
	once := stalling(&taken, gate)
	worker := startWorker(t, testWorker(url, shouter{func(ctx context.Context, work batch.Work, task batch.Task) error {
		if len(taken.with("took "+task.Text)) > 0 {
			<-ctx.Done() // so only the first result can complete the batch
		}
		return once.before(ctx, work, task)
	}}))
	taken.await(t, "took a")
	wantError(t, coordinator.stop(), "canceled")
	worker.await(t, "has gone")
	close(gate)

	again := newList(t, "a")
	again.folder = l.folder
	check(t, startBatch(t, Coordinator{Listener: Listener{Address: strings.TrimPrefix(url, "nats://")}}, again).wait())
	again.want(t, "A")
}

func TestFullServerStopsTheBatch(t *testing.T) {
	t.Parallel()
	url, server := startServer(t)
	l := newList(t, strings.Repeat("a", 5000))
	coordinator := startBatch(t, Coordinator{Access: Access{URL: url}, AckWait: time.Minute}, l)
	coordinator.await(t, "offering")
	_, err := server.js.UpdateObjectStore(t.Context(), jetstream.ObjectStoreConfig{Bucket: storeName(channelOf(t, url, l).batch), MaxBytes: 1000})
	check(t, err)
	startWorker(t, testWorker(url, shouter{}))
	wantError(t, coordinator.wait(), "a result could not be stored", "run the batch again")
	l.want(t)
}
