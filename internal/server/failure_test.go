package server

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/gpu"
	"github.com/syrinx/syrinx/internal/unfit"
)

var errPrivate = errors.New("cannot read /home/someone/model.onnx")

func TestFailureAfterTheHeadersAbortsTheConnection(t *testing.T) {
	begun := make(chan struct{})
	s := start(t, script(func(_ context.Context, _ syrinx.Request, say func(float64) bool) error {
		say(2)
		<-begun
		return errPrivate
	}), Options{})
	rest := func(r *http.Response) []byte {
		begun <- struct{}{}
		body, err := io.ReadAll(r.Body)
		if err == nil || bytes.Contains(body, []byte("someone")) {
			t.Errorf("%s over %s ends well, or tells the cause", r.Header.Get("Content-Type"), r.Proto)
		}
		return body
	}
	for format := range audioTypes {
		if format.Check() == nil {
			rest(s.startSaying(object{"response_format": format}))
		}
	}
	if events := eventsOf(t, rest(s.startSaying(object{"stream_format": "sse"}))); events[len(events)-1].Type != "error" {
		t.Errorf("the last event is %s", events[len(events)-1].Type)
	}

	conn, err := net.Dial("tcp", s.listener.Addr().String())
	check(t, err)
	defer func() { _ = conn.Close() }()
	body, _ := io.ReadAll(ordering(nil))
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.0\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", speechPath, len(body), body)
	check(t, err)
	old, err := http.ReadResponse(bufio.NewReader(conn), nil)
	check(t, err)
	rest(old)
	wantParts(t, s.logged(), errPrivate.Error())
}

func TestEnginesErrorsGoOnlyToTheLog(t *testing.T) {
	failures := make(chan error, 1)
	s := start(t, script(func(context.Context, syrinx.Request, func(float64) bool) error { return <-failures }), Options{})
	failures <- errPrivate
	a := s.say(nil)
	if a.refused(500, "server_error"); bytes.Contains(a.body, []byte("someone")) {
		t.Errorf("the client is told %s", a.body)
	}
	s.get("/healthz").ok()

	failures <- errors.New("the clip has no speech") // which only sounds like the client's doing
	s.say(nil).refused(500, "server_error")
	failures <- fmt.Errorf("%w: %w", errPrivate, &unfit.Error{Message: "give the words", Flag: "--ref-text"})
	s.say(nil).refused(400, `"message":"give the words"`)

	failures <- fmt.Errorf("in a step: %w", gpu.ErrDeviceLost)
	s.say(nil).refused(503, "device_lost")
	s.get("/healthz").refused(503, "restarted")
}

func TestFullQueueAnswers429UntilAClientLeaves(t *testing.T) {
	s := start(t, script(func(ctx context.Context, _ syrinx.Request, say func(float64) bool) error {
		say(0.1)
		<-ctx.Done()
		return ctx.Err()
	}), Options{Queue: 2})
	first, _ := s.startSaying(nil), s.startSaying(nil)
	for _, a := range []answer{s.say(nil), s.upload(readFile(t, digitsClip))} {
		if a.refused(429, "queue_full"); a.Header.Get("Retry-After") == "" {
			t.Error("there is no Retry-After")
		}
	}
	s.get("/healthz").ok()
	check(t, first.Body.Close())
	eventually(t, "the request is counted", func() bool { return bytes.Contains(s.get("/metrics").ok(), []byte(`code="499"`)) })
	if third := s.startSaying(nil); third.StatusCode != http.StatusOK {
		t.Errorf("after a client left: %s", third.Status)
	}

	s.get("/no/such/page").refused(404)
	shown := string(s.get("/metrics").ok())
	wantParts(t, shown, `syrinx_requests_total{route="/v1/audio/speech",code="429"} 1`, `syrinx_requests_total{route="other",code="404"} 1`,
		"syrinx_queue_requests 2\n", "syrinx_first_audio_seconds_count 3\n", "# TYPE syrinx_requests_total counter", "go_goroutines ", "go_memstats_heap_inuse_bytes ")
	if strings.Contains(shown, "such") {
		t.Error("a client chose a label")
	}
}

// A watched engine calls a function at each step of the real one.
type watched struct {
	*syrinx.Engine
	step func(context.Context)
}

func (w watched) Stream(ctx context.Context, r syrinx.Request) iter.Seq2[*syrinx.Speech, error] {
	report := r.Progress
	r.Progress = func(done float64) {
		report(done)
		w.step(ctx)
	}
	return w.Engine.Stream(ctx, r)
}

func TestClientThatLeavesFreesTheDeviceWithinAStep(t *testing.T) {
	var steps atomic.Int32
	s := start(t, watched{openEngine(t, syrinx.Options{Model: digitsModel}), func(ctx context.Context) {
		steps.Add(1)
		<-ctx.Done()
	}}, Options{Steps: 64})
	s.saveCori("cori")
	check(t, s.startSaying(object{"input": "One two three.", "voice": "cori", "stream_format": "sse", "progress": true}).Body.Close())
	eventually(t, "the queue is empty", func() bool { return len(s.queue) == 0 })
	if steps.Load() > 2 {
		t.Errorf("%d steps ran, though the client left after the first", steps.Load())
	}
}
