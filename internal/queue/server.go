package queue

import (
	"crypto/tls"
	"fmt"
	"net"
	"strconv"
	"sync/atomic"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/syrinx/syrinx/internal/setting"
)

// Listener describes a server to embed.
type Listener struct {
	// Address is HOST:PORT. No host means every interface, and port 0 any free one.
	Address string
	Token   string
	// Cert and Key are PEM files. With them, the server speaks only TLS.
	Cert, Key string
}

// Check finds wrong usage without opening anything.
func (l Listener) Check() error {
	_, _, err := l.hostAndPort()
	return err
}

func (l Listener) hostAndPort() (string, int, error) {
	host, portText, err := net.SplitHostPort(l.Address)
	port, portOK := parsePort(portText)
	switch {
	case err != nil || !portOK:
		return "", 0, setting.Invalid("--listen must be HOST:PORT, such as 127.0.0.1:4222, or :4222 for every interface")
	case l.Token == "" && !isLoopback(host):
		return "", 0, setting.Invalid("--listen reaches beyond loopback, so it needs a token; %s", tokenRemedy)
	case (l.Cert == "") != (l.Key == ""):
		return "", 0, setting.Invalid("--tls-cert and --tls-key go together; give both")
	}
	return host, port, nil
}

// start returns an endpoint that reaches the server without the network, and whose address is the one for workers.
func (l Listener) start(folder string) (e endpoint, stop func(), err error) {
	host, port, err := l.hostAndPort()
	if err != nil {
		return e, nil, err
	}
	options := &server.Options{
		Host: host, Port: port, Authorization: l.Token, NoSigs: true,
		AuthTimeout: connectTimeout.Seconds(), TLSTimeout: connectTimeout.Seconds(),
		// By default the server syncs every two minutes, and a power cut loses what it has acknowledged since.
		JetStream: true, StoreDir: folder, SyncAlways: true,
	}
	if port == 0 {
		options.Port = server.RANDOM_PORT
	}
	if l.Cert != "" {
		pair, err := tls.LoadX509KeyPair(l.Cert, l.Key)
		if err != nil {
			return e, nil, fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
		}
		options.TLSConfig = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	s, err := server.NewServer(options)
	if err != nil {
		return e, nil, fmt.Errorf("cannot start the queue: %w", err)
	}
	stop = func() {
		s.Shutdown()
		s.WaitForShutdown()
	}
	var log fatalLog
	s.SetLogger(&log, false, false)
	s.Start()
	if cause := log.cause.Load(); cause != nil || !s.ReadyForConnections(connectTimeout) {
		stop()
		if cause == nil {
			cause = new("it did not become ready")
		}
		return e, nil, fmt.Errorf("cannot start the queue: %s; choose another --listen address, or remove %s if that is damaged", *cause, folder)
	}
	if host == "" {
		host = "0.0.0.0"
	}
	address := net.JoinHostPort(host, strconv.Itoa(s.Addr().(*net.TCPAddr).Port))
	return endpoint{"nats://" + address, true, []nats.Option{nats.InProcessServer(s), nats.Token(l.Token)}}, stop, nil
}

// A fatalLog keeps the reason why a server did not start, which it tells only its log.
type fatalLog struct{ cause atomic.Pointer[string] }

func (l *fatalLog) Fatalf(format string, args ...any) {
	l.cause.Store(new(fmt.Sprintf(format, args...)))
}

func (*fatalLog) Errorf(string, ...any)  {}
func (*fatalLog) Warnf(string, ...any)   {}
func (*fatalLog) Noticef(string, ...any) {}
func (*fatalLog) Debugf(string, ...any)  {}
func (*fatalLog) Tracef(string, ...any)  {}
