package server

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/syrinx/syrinx"
)

// pipes is a listener in memory. With it the tests of this file run on a fake clock, and nothing is buffered.
type pipes struct {
	net.Listener
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Close() error {
	p.once.Do(func() { close(p.closed) })
	return nil
}

func (p *pipes) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case p.conns <- far:
		return near, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func onFakeClock(t *testing.T, engine script, o Options, test func(*testing.T, *site)) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, o)
		s.Close()
		p := &pipes{Listener: s.listener, conns: make(chan net.Conn), closed: make(chan struct{})}
		s.listener, s.http.Transport = p, &http.Transport{DialContext: p.dial}
		test(t, s.serve(engine))
	})
}

func saysTwoMinutes(_ context.Context, _ syrinx.Request, say func(float64) bool) error {
	say(120)
	return nil
}

// takes says a second, thinks for as many seconds as the seed, and says another.
func takes(ctx context.Context, r syrinx.Request, say func(float64) bool) error {
	say(1)
	select {
	case <-time.After(time.Duration(*r.Seed) * time.Second):
		say(1)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func TestOnlyReadersSlowerThanTheSpeechAreDropped(t *testing.T) {
	for bytesPerSecond, whole := range map[int64]bool{2 * sampleRate: true, 10000: false, 0: false} {
		onFakeClock(t, saysTwoMinutes, Options{}, func(t *testing.T, s *site) {
			body, started := s.startSaying(nil).Body, time.Now()
			for len(s.queue) > 0 {
				_, _ = io.CopyN(io.Discard, body, bytesPerSecond)
				time.Sleep(time.Second)
			}
			held := time.Since(started)
			if _, err := io.ReadAll(body); whole != (err == nil) || !whole && held > 2*patience {
				t.Errorf("at %d bytes a second, the place was held for %v, and the error is %v", bytesPerSecond, held, err)
			}
		})
	}
}

func TestSlowSpeechIsNotTimedOut(t *testing.T) {
	onFakeClock(t, takes, Options{}, func(t *testing.T, s *site) {
		if got := len(s.say(object{"seed": 3600}).ok()); got != 4*sampleRate {
			t.Errorf("got %d bytes", got)
		}
	})
}

func TestSlowSendersHoldNoPlaceAndAreDropped(t *testing.T) {
	onFakeClock(t, saysASecond, Options{Queue: 1}, func(t *testing.T, s *site) {
		const unfinished = " HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n{"
		var senders sync.WaitGroup
		for sent, want := range map[string]string{"POST " + speechPath + unfinished: "408", "POST " + voicesPath + unfinished: "408", "POST / HTTP/1.1\r\n": ""} {
			conn, err := s.listener.(*pipes).dial(t.Context(), "", "")
			check(t, err)
			senders.Go(func() {
				_, _ = io.WriteString(conn, sent)
				if told, err := io.ReadAll(conn); err != nil || !strings.Contains(string(told), want) {
					t.Errorf("after %q came %q and the error %v", sent, told, err)
				}
			})
		}
		synctest.Wait()
		s.say(nil).ok()
		senders.Wait()
		time.Sleep(time.Second) // net/http lingers over a connection that it closes early
	})
}

func TestDrainFinishesWhatItCanAndCutsOffTheRest(t *testing.T) {
	for seconds, whole := range map[int]bool{20: true, 40: false} {
		onFakeClock(t, takes, Options{Drain: 30 * time.Second}, func(t *testing.T, s *site) {
			body, stopped := s.startSaying(object{"seed": seconds}).Body, make(chan error)
			go func() { stopped <- s.stop() }()
			synctest.Wait()
			if _, err := s.http.Get(s.base + "/healthz"); err == nil {
				t.Error("a new request was accepted")
			}
			_, readErr := io.ReadAll(body)
			if stopErr := <-stopped; whole != (readErr == nil) || whole != (stopErr == nil) {
				t.Errorf("speech of %d s: the client has the error %v, and the server %v", seconds, readErr, stopErr)
			}
		})
	}
}

func TestAnUploadThatIsCutOffIsAFailure(t *testing.T) {
	onFakeClock(t, takes, Options{}, func(t *testing.T, s *site) {
		conn, err := s.listener.(*pipes).dial(t.Context(), "", "")
		check(t, err)
		_, err = io.WriteString(conn, "POST "+voicesPath+" HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n-")
		check(t, err)
		synctest.Wait()
		if err := s.stop(); err == nil || !strings.Contains(err.Error(), "cut off after 1s: 1") {
			t.Errorf("the server ended with %v", err)
		}
		time.Sleep(time.Second) // net/http lingers over a connection that it closes early
	})
}
