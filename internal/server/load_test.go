package server

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptrace"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/codec"
)

// A crowd is many clients. Of every five requests, one is left once it is sent and one once its audio has begun.
type crowd struct {
	*site
	orders []object
	wanted [][]byte

	whole, busy, left atomic.Int32
}

func (c *crowd) request(i int) {
	ctx, leave := context.WithCancel(c.t.Context())
	defer leave()
	if i%5 == 3 {
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { time.AfterFunc(20*time.Millisecond, leave) }})
	}
	kind := i % len(c.orders)
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, c.base+speechPath, ordering(c.orders[kind]))
	response, err := c.http.Do(request)
	var body []byte
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		if i%5 == 4 && response.StatusCode == http.StatusOK {
			c.left.Add(1)
			return
		}
		body, err = io.ReadAll(response.Body)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		c.left.Add(1)
	case err != nil:
		c.t.Errorf("request %d: %v", i, err)
	case response.StatusCode == http.StatusTooManyRequests:
		c.busy.Add(1)
		// As a real client would wait, and so that not all the requests are spent on one busy moment.
		for len(c.queue) == cap(c.queue) {
			time.Sleep(10 * time.Millisecond)
		}
	case response.StatusCode == http.StatusOK && bytes.Equal(body, c.wanted[kind]):
		c.whole.Add(1)
	default:
		c.t.Errorf("request %d: %s with %d bytes, which are not the %d of a request made alone", i, response.Status, len(body), len(c.wanted[kind]))
	}
}

func liveHeap() int {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestConcurrentClientsGetTheirAudioOrA429(t *testing.T) {
	requests, clients, queue, steps, preset := 24, 6, 3, 1, "tiny"
	if os.Getenv("SYRINX_LOAD") == "1" {
		requests, clients, queue, steps, preset = 200, 16, 8, 4, "alloy"
	}
	c := &crowd{site: start(t, openEngine(t, syrinx.Options{Model: digitsModel}), Options{Queue: queue, Steps: steps})}
	c.saveCori("cori")
	lossy := codec.Opus
	if lossy.Check() != nil {
		lossy = codec.MP3
	}
	c.orders = []object{
		{"voice": preset, "input": "A quiet river flows. Hush.", "seed": 1},
		{"voice": "cori", "input": "Four two.", "response_format": "wav", "seed": 2},
		{"voice": preset, "input": "The ferry has left. Wait.", "response_format": lossy, "seed": 3},
		{"voice": preset, "input": "Good morning.", "stream_format": "sse", "seed": 4},
	}
	for _, fields := range c.orders {
		c.wanted = append(c.wanted, c.say(fields).ok())
	}
	c.http.CloseIdleConnections()
	eventually(t, "the connection has closed", func() bool {
		stacks := make([]byte, 1<<20)
		return !bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("net/http.(*conn)"))
	})
	goroutines, heap := runtime.NumGoroutine(), liveHeap()

	var next atomic.Int32
	var all sync.WaitGroup
	for range clients {
		all.Go(func() {
			for i := int(next.Add(1)); i <= requests; i = int(next.Add(1)) {
				c.request(i)
			}
		})
	}
	all.Wait()
	eventually(t, "the goroutines have ended", func() bool {
		c.http.CloseIdleConnections()
		return len(c.queue) == 0 && runtime.NumGoroutine() <= goroutines
	})
	after := liveHeap()
	t.Logf("%d whole, %d told 429, %d left; goroutines %d to %d; live heap %d to %d kB",
		c.whole.Load(), c.busy.Load(), c.left.Load(), goroutines, runtime.NumGoroutine(), heap/1000, after/1000)
	if c.whole.Load() == 0 || after > heap+1<<20 {
		t.Error("no request was answered, or memory has grown")
	}
}
