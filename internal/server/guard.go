package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/internal/setting"
)

// A guard decides who may call. Without a key, it is all that keeps a web site from using the visitor's server.
type guard struct {
	key            *[sha256.Size]byte // a digest, so that comparing takes the same time at any length
	loopback       bool
	hosts, origins []string
}

func newGuard(o Options, loopback bool) (*guard, error) {
	g := &guard{loopback: loopback, hosts: []string{"localhost", hostOf(o.Listen)}}
	switch {
	case strings.ContainsFunc(o.APIKey, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, setting.Invalid("the API key must fit in a header; use ASCII letters, digits and marks, with no spaces")
	case o.APIKey != "":
		g.key = new(sha256.Sum256([]byte(o.APIKey)))
	case !loopback:
		return nil, setting.Invalid("other machines can reach %s, so it needs a key; set SYRINX_API_KEY, or listen on 127.0.0.1", o.Listen)
	}
	if own, err := os.Hostname(); err == nil && !loopback {
		g.hosts = append(g.hosts, hostOf(own))
	}
	for _, host := range o.Hosts {
		if host == "" || strings.ContainsAny(host, "/* ") {
			return nil, setting.Invalid("--allow-host must be a name such as speech.example.com, not %.80q", host)
		}
		g.hosts = append(g.hosts, hostOf(host))
	}
	for _, origin := range o.Origins {
		u, err := url.Parse(strings.ToLower(strings.TrimSuffix(origin, "/")))
		if err != nil || u.Scheme == "" || u.Host == "" || u.Path != "" || strings.Contains(u.Host, "*") {
			return nil, setting.Invalid("--allow-origin must be a site such as https://app.example.com, not %.80q", origin)
		}
		g.origins = append(g.origins, u.Scheme+"://"+u.Host)
	}
	return g, nil
}

func hostOf(hostAndPort string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostAndPort}).Hostname()), ".")
}

// checkHost stops a site that has pointed its own name at this machine. That cannot be done with a bare address.
func (g *guard) checkHost(r *http.Request) error {
	host := hostOf(r.Host)
	if ip, err := netip.ParseAddr(host); err == nil && (ip.IsLoopback() || !g.loopback) || host != "" && slices.Contains(g.hosts, host) {
		return nil
	}
	return refuse(http.StatusForbidden, "host_not_allowed", "the server does not answer to the name %.100q; use its address, or start it with --allow-host", host)
}

// checkOrigin also gives an allowed site the headers that let its scripts read the answer.
func (g *guard) checkOrigin(w http.ResponseWriter, r *http.Request) error {
	origin, own := strings.ToLower(r.Header.Get("Origin")), strings.ToLower(r.Host)
	switch {
	case origin == "" || origin == "http://"+own || origin == "https://"+own:
		return nil
	case !slices.Contains(g.origins, origin):
		return refuse(http.StatusForbidden, "origin_not_allowed", "pages from %.100q may not call the server; start it with --allow-origin", origin)
	}
	h := w.Header()
	h.Set("Access-Control-Allow-Origin", origin)
	h.Set("Access-Control-Expose-Headers", "Retry-After, "+seedHeader+", "+warningHeader)
	if r.Method == http.MethodOptions {
		h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
		h.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	}
	return nil
}

func (g *guard) checkKey(r *http.Request) error {
	if g.key == nil {
		return nil
	}
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given := sha256.Sum256([]byte(strings.TrimSpace(key)))
	if subtle.ConstantTimeCompare(given[:], g.key[:]) == 1 && strings.EqualFold(scheme, "Bearer") {
		return nil
	}
	return refuse(http.StatusUnauthorized, "invalid_api_key", "the API key is missing or wrong; send it as Authorization: Bearer KEY")
}
