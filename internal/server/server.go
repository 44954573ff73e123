// Package server speaks over HTTP, through OpenAI's speech API and a web page.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"log"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/internal/codec"
	"github.com/syrinx/syrinx/internal/setting"
)

const (
	maxQueue = 1024
	// maxTextLimit keeps a text within syrinx.MaxTextBytes, whatever its characters.
	maxTextLimit = syrinx.MaxTextBytes / 4

	maxHeaderBytes = 64 << 10
	headerTime     = 10 * time.Second
	idleTime       = time.Minute
	// patience is how long a client may take to send a request, or to accept an answer.
	patience = 30 * time.Second
)

// An Engine is what the server needs of a [syrinx.Engine].
type Engine interface {
	Stream(context.Context, syrinx.Request) iter.Seq2[*syrinx.Speech, error]
	PrepareVoice(context.Context, *syrinx.Voice) (warnings []string, err error)
	Device() string
}

// Options are the operator's choices.
type Options struct {
	// Listen is HOST:PORT. Any host but a loopback one needs an APIKey.
	Listen string
	APIKey string
	// Hosts are names by which the server may be reached, besides its own.
	Hosts []string
	// Origins are the web sites, besides its own page, whose scripts may call it.
	Origins []string

	// Queue is how many requests may be under way. They take turns on the device, a chunk at a time.
	Queue int
	// MaxText is the number of characters in the longest text.
	MaxText int
	// Drain is how long requests under way may take to finish, once the server is told to stop.
	Drain time.Duration

	// Presets are offered besides the well-known ones: Piper names, .onnx files or hf:// addresses.
	Presets []string
	// Steps and Language are those of a [syrinx.Request] for cloned voices.
	Steps    int
	Language string
	Offline  bool

	// Log and Progress, if set, are called from many goroutines.
	Log      func(line string)
	Progress func(file string, done, total int64)
}

func (o Options) validate() error {
	switch {
	case o.Queue < 1 || o.Queue > maxQueue:
		return setting.Invalid("--queue must be between 1 and %d, not %d", maxQueue, o.Queue)
	case o.MaxText < 1 || o.MaxText > maxTextLimit:
		return setting.Invalid("--max-text must be between 1 and %d, not %d", maxTextLimit, o.MaxText)
	case o.Drain < 0:
		return setting.Invalid("--drain must be 0 or more, not %v", o.Drain)
	case o.Steps < 0 || o.Steps > f5.MaxSteps:
		return setting.Invalid("--steps must be between 1 and %d, not %d", f5.MaxSteps, o.Steps)
	}
	return nil
}

// A Server is bound to its address by New, and answers during Serve.
type Server struct {
	options  Options
	listener net.Listener
	guard    *guard
	voices   *library
	engine   Engine

	queue, uploads places
	answering      atomic.Int64 // requests in a handler, with or without a place
	metrics        *measures
	started        time.Time
	download       atomic.Pointer[download]
	deviceLost     atomic.Bool
}

// New checks the options and takes the address, so that a fault in either is found before a model is loaded.
func New(ctx context.Context, o Options) (*Server, error) {
	if o.Log == nil {
		o.Log = func(string) {}
	}
	address, err := resolve(o.Listen)
	if err = cmp.Or(err, o.validate()); err != nil {
		return nil, err
	}
	s := &Server{options: o, queue: make(places, o.Queue), uploads: make(places, maxUploads), started: time.Now()}
	s.metrics = newMeasures(s.queue)
	if s.guard, err = newGuard(o, address.IP.IsLoopback()); err != nil {
		return nil, err
	}
	opening := syrinx.VoiceOptions{Offline: o.Offline, Notify: s.Note, Progress: s.Downloading}
	if s.voices, err = newLibrary(ctx, o.Presets, opening); err != nil {
		return nil, err
	}
	if s.listener, err = net.ListenTCP("tcp", address); err != nil {
		return nil, fmt.Errorf("cannot listen on %s (%w); give --listen another address", o.Listen, cmp.Or(errors.Unwrap(err), err))
	}
	return s, nil
}

func resolve(listen string) (*net.TCPAddr, error) {
	if _, port, err := net.SplitHostPort(listen); err != nil || port == "" {
		return nil, setting.Invalid("--listen must be HOST:PORT, such as 127.0.0.1:8000, not %.80q", listen)
	}
	address, err := net.ResolveTCPAddr("tcp", listen)
	if err != nil {
		return nil, setting.Invalid("cannot use --listen %.80q (%w); give an address such as 127.0.0.1:8000", listen, err)
	}
	return address, nil
}

// URL is the address of the web page.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() }

// Close gives up the address, if Serve has not.
func (s *Server) Close() { _ = s.listener.Close() }

// Note logs what the operator should know. It suits [syrinx.Options.Notify].
func (s *Server) Note(message string) { s.options.Log("note: " + message) }

// Serve answers until the context ends. It then lets the requests under way finish, and cuts off those that outlast Drain.
func (s *Server) Serve(ctx context.Context, engine Engine) error {
	s.engine = engine
	server := &http.Server{
		Handler:           s.handler(),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTime, ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: idleTime,
		ErrorLog: log.New(logWriter(s.options.Log), "", 0),
	}
	if err := codec.Opus.Check(); err != nil {
		s.options.Log("warning: requests for opus and aac will be refused: " + err.Error())
	}
	s.options.Log(fmt.Sprintf("listening on %s and speaking on %s", s.URL(), engine.Device()))
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		_ = server.Close()
		return fmt.Errorf("the server cannot accept connections: %w", err)
	case <-ctx.Done():
		return s.drain(server)
	}
}

func (s *Server) drain(server *http.Server) error {
	s.options.Log(fmt.Sprintf("stopping; requests under way: %d", s.answering.Load()))
	ctx, cancel := context.WithTimeout(context.Background(), s.options.Drain)
	defer cancel()
	if server.Shutdown(ctx) == nil {
		return nil
	}
	unfinished := s.answering.Load()
	_ = server.Close()
	s.queue.takeAll()
	if unfinished == 0 {
		return nil
	}
	err := fmt.Errorf("requests cut off after %v: %d; give --drain more time", s.options.Drain, unfinished)
	s.options.Log(err.Error())
	return err
}

type logWriter func(string)

func (log logWriter) Write(p []byte) (int, error) {
	log(strings.TrimSpace(string(p)))
	return len(p), nil
}
