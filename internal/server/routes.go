package server

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// statusClientLeft is nginx's code for a client that left before its answer. It is only counted and logged.
const statusClientLeft = 499

type (
	// An action answers a request, or returns why not.
	action  func(http.ResponseWriter, *http.Request) error
	methods map[string]action
)

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, m := range map[string]methods{
		"/v1/audio/speech":      {http.MethodPost: s.keyed(s.speak)},
		"/v1/audio/voices":      {http.MethodGet: s.keyed(s.listVoices), http.MethodPost: s.keyed(s.addVoice)},
		"/v1/audio/voices/{id}": {http.MethodDelete: s.keyed(s.deleteVoice)},
		"/v1/models":            {http.MethodGet: s.keyed(s.listModels)},
		"/v1/models/{id}":       {http.MethodGet: s.keyed(s.showModel)},
		"/v1/status":            {http.MethodGet: s.keyed(s.showStatus)},
		"/metrics":              {http.MethodGet: s.keyed(s.metrics.show)},
		"/healthz":              {http.MethodGet: s.showHealth},
		"/{$}":                  {http.MethodGet: showPage},
		"/web/{file}":           {http.MethodGet: showPage},
	} {
		mux.Handle(pattern, s.route(strings.TrimSuffix(pattern, "{$}"), m.choose))
	}
	mux.Handle("/", s.route("other", notFound))
	return mux
}

func notFound(_ http.ResponseWriter, r *http.Request) error {
	return refuse(http.StatusNotFound, "unknown_url", "there is nothing at %.100q; speech is at POST /v1/audio/speech", r.URL.Path)
}

func (m methods) choose(w http.ResponseWriter, r *http.Request) error {
	method := r.Method
	if method == http.MethodHead {
		method = http.MethodGet
	}
	if act, ok := m[method]; ok {
		return act(w, r)
	}
	allowed := strings.Join(slices.Sorted(maps.Keys(m)), ", ")
	w.Header().Set("Allow", allowed)
	if method == http.MethodOptions {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return refuse(http.StatusMethodNotAllowed, "method_not_allowed", "this address takes %s, not %.20s", allowed, method)
}

func (s *Server) keyed(act action) action {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := s.guard.checkKey(r); err != nil {
			return err
		}
		return act(w, r)
	}
}

// route guards an action, reports its failure, and counts it under a name that no client can choose.
func (s *Server) route(name string, act action) http.HandlerFunc {
	return func(raw http.ResponseWriter, r *http.Request) {
		s.answering.Add(1)
		defer s.answering.Add(-1)
		w, started := &response{ResponseWriter: raw}, time.Now()
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-store")

		err := cmp.Or(s.guard.checkHost(r), s.guard.checkOrigin(w, r))
		if err == nil {
			err = act(w, r)
		}
		status, begun := cmp.Or(w.status, http.StatusOK), w.status != 0
		if err != nil {
			status = s.fail(w, r, err)
		}
		s.metrics.countRequest(name, status)
		if r.Method == http.MethodPost || r.Method == http.MethodDelete {
			s.options.Log(fmt.Sprintf("%s %s: %d in %v", r.Method, name, status, time.Since(started).Round(time.Millisecond)))
		}
		if err != nil && (begun || status == statusClientLeft) {
			abort(w, r)
		}
	}
}

// A response remembers its status, which is zero until the headers have gone.
type response struct {
	http.ResponseWriter
	status int
}

func (w *response) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// abort ends a connection so that no client can take what it has for the whole answer.
func abort(w http.ResponseWriter, r *http.Request) {
	// In HTTP/1.0 an orderly close marks the end of the body, so it takes a reset.
	if !r.ProtoAtLeast(1, 1) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			if tcp, ok := conn.(interface{ SetLinger(int) error }); ok {
				_ = tcp.SetLinger(0)
			}
			_ = conn.Close()
		}
	}
	panic(http.ErrAbortHandler)
}
