package queue

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/syrinx/syrinx/internal/setting"
)

const tokenRemedy = "give --token, or set SYRINX_QUEUE_TOKEN"

// Access says where a server is, and how to get in.
type Access struct {
	// URL is nats://HOST[:PORT] or tls://HOST[:PORT]. It may hold TOKEN@ or USER:PASSWORD@, which replace Token.
	URL   string
	Token string
	// CA is a PEM file of authorities to trust in place of the system's.
	CA string
}

// An endpoint keeps its secrets out of its address, which may therefore be shown.
type endpoint struct {
	address  string
	loopback bool
	options  []nats.Option
}

// Check finds wrong usage without touching the network.
func (a Access) Check() error {
	_, err := a.endpoint()
	return err
}

func (a Access) endpoint() (endpoint, error) {
	raw := a.URL
	if !strings.Contains(raw, "://") {
		raw = "nats://" + raw
	}
	// A URL that does not parse is not quoted, since any part of it might be a password.
	u, err := url.Parse(raw)
	if err != nil || !isServerURL(u) {
		return endpoint{}, setting.Invalid("--queue must be one URL, nats://HOST:PORT or tls://HOST:PORT, with any password percent-encoded")
	}
	e := endpoint{
		address:  u.Scheme + "://" + net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), strconv.Itoa(nats.DefaultPort))),
		loopback: isLoopback(u.Hostname()),
	}
	password, _ := u.User.Password()
	switch token := cmp.Or(u.User.Username(), a.Token); {
	case password != "":
		e.options = append(e.options, nats.UserInfo(u.User.Username(), password))
	case token != "":
		e.options = append(e.options, nats.Token(token))
	case !e.loopback:
		return endpoint{}, setting.Invalid("the queue is not on loopback, so it needs a token; %s", tokenRemedy)
	}
	if a.CA != "" {
		e.options = append(e.options, nats.RootCAs(a.CA))
	}
	return e, nil
}

func isServerURL(u *url.URL) bool {
	_, portOK := parsePort(cmp.Or(u.Port(), "0"))
	return (u.Scheme == "nats" || u.Scheme == "tls") && u.Hostname() != "" && !strings.Contains(u.Host, ",") && portOK &&
		(u.Path == "" || u.Path == "/") && u.RawQuery == "" && u.Fragment == ""
}

func parsePort(s string) (int, bool) {
	port, err := strconv.ParseUint(s, 10, 16)
	return int(port), err == nil
}

// isLoopback looks no name up, since the answer could differ by the time that it is used.
func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// An unreachable server may yet come up, unlike one that turns us away.
type unreachable struct{ error }

func (e endpoint) explain(err error) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, nats.ErrAuthorization):
		return fmt.Errorf("the queue at %s wants a different token or password; %s", e.address, tokenRemedy)
	case untrusted:
		return fmt.Errorf("cannot trust the queue at %s: %w; use a name that its certificate has, and give its authority with --tls-ca", e.address, err)
	case errors.Is(err, nats.ErrSecureConnWanted):
		return fmt.Errorf("the queue at %s does not offer TLS; give it a certificate, or use nats:// without --tls-ca", e.address)
	case errors.Is(err, nats.ErrNoServers):
		err = errors.New("nothing is listening")
	}
	return unreachable{fmt.Errorf("cannot reach the queue at %s: %w", e.address, err)}
}
