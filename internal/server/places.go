package server

import "net/http"

// places bound how many requests are under way.
type places chan struct{}

// take never waits: a client that is told at once can try later, or elsewhere.
func (p places) take() error {
	select {
	case p <- struct{}{}:
		return nil
	default:
		return refuse(http.StatusTooManyRequests, "queue_full", "the server is busy; try again in a moment")
	}
}

func (p places) leave() { <-p }

// takeAll waits until every request has left.
func (p places) takeAll() {
	for range cap(p) {
		p <- struct{}{}
	}
}
