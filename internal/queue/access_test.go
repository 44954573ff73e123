package queue

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/syrinx/syrinx/internal/setting"
)

// These only parse: nothing is dialled or bound.
func TestAddressesAreChecked(t *testing.T) {
	for url, want := range map[string]string{
		"localhost":                      "nats://localhost:4222",
		"nats://[::1]:1/":                "nats://[::1]:1",
		"tls://s3cret@queue.invalid":     "tls://queue.invalid:4222",
		"nats://me:s3cret@queue.invalid": "nats://queue.invalid:4222",
		"nats://queue.invalid":           "needs a token",
		"nats://@queue.invalid":          "needs a token",
		"nats://localhost.invalid":       "needs a token",
		"nats://127.0.0.1,queue.invalid": "must be one URL",
		"nats://me:1/s3cret@localhost":   "must be one URL",
		"nats://me:s3cret%@localhost":    "must be one URL",
		"http://localhost":               "must be one URL",
		"localhost:70000":                "must be one URL",
		"":                               "must be one URL",
	} {
		e, err := Access{URL: url}.endpoint()
		got := e.address
		if errors.Is(err, setting.ErrInvalid) {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
			t.Errorf("%q gave %q, want %q", url, got, want)
		}
	}
	for _, address := range []string{":4222", "0.0.0.0:4222", "[::]:4222", "queue.invalid:4222"} {
		wantError(t, Listener{Address: address}.Check(), "needs a token")
		check(t, Listener{Address: address, Token: "s3cret"}.Check())
	}
	for _, address := range []string{"", "4222", "localhost:nats", "localhost:-1"} {
		wantError(t, Listener{Address: address}.Check(), "HOST:PORT")
	}
}

func writeCertificate(t *testing.T) (certificate, key string) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	check(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(24 * time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(private)
	check(t, err)
	certificate, key = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	check(t, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600))
	check(t, os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600))
	return certificate, key
}

func TestTLSAndToken(t *testing.T) {
	t.Parallel()
	certificate, key := writeCertificate(t)
	l := newList(t, "a")
	coordinator := startBatch(t, Coordinator{Listener: Listener{Address: anyPort.Address, Token: "s3cret", Cert: certificate, Key: key}}, l)
	url := coordinator.url(t)
	start := func(a Access) *job {
		w := testWorker("", shouter{})
		w.Access = a
		return startWorker(t, w)
	}
	wantError(t, start(Access{URL: url, Token: "s3cret"}).wait(), "cannot trust the queue at tls://", "--tls-ca")
	wantError(t, start(Access{URL: url, CA: certificate}).wait(), "different token")
	wantError(t, start(Access{URL: url, CA: certificate, Token: "guess"}).wait(), "different token")
	wantError(t, start(Access{URL: url, CA: key}).wait(), "cannot use --tls-ca")
	plain, _ := startServer(t)
	wantError(t, start(Access{URL: strings.Replace(plain, "nats", "tls", 1)}).wait(), "does not offer TLS")

	worker := start(Access{URL: strings.Replace(url, "//", "//s3cret@", 1), CA: certificate})
	check(t, coordinator.wait())
	l.want(t, "A")
	if lines := append(worker.with("s3cret"), coordinator.with("s3cret")...); len(lines) > 0 {
		t.Errorf("the token was shown: %q", lines)
	}
}

func TestUnfitServers(t *testing.T) {
	t.Parallel()
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true})
	check(t, err)
	s.Start()
	defer s.Shutdown()
	l := newList(t, "a")
	wantError(t, startBatch(t, Coordinator{Access: Access{URL: s.ClientURL()}}, l).wait(), "has no JetStream")
	wantError(t, startBatch(t, Coordinator{Listener: Listener{Address: s.Addr().String()}}, l).wait(), "cannot start the queue", "another --listen")
	wantNoState(t, l)

	_, err = dial(t.Context(), endpoint{address: s.ClientURL(), loopback: false}, func(string) {})
	wantError(t, err, "lets anyone in")
}

func FuzzURL(f *testing.F) {
	for _, seed := range []string{"localhost", "tls://a:b@[::1]:1", "nats://a@b,c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, url string) {
		if e, err := (Access{URL: url}).endpoint(); err == nil && (strings.ContainsAny(e.address, "@,") || !e.loopback && len(e.options) == 0) {
			t.Errorf("%q gave %+v", url, e)
		}
	})
}
