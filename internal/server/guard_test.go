package server

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syrinx/syrinx"
)

func TestKeyGuardsAllButThePageAndHealth(t *testing.T) {
	s := start(t, script(saysASecond), Options{APIKey: "sesame"})
	for _, wrong := range []string{"", "Bearer", "Bearer sesam", "Bearer sesame2", "Basic sesame", "sesame"} {
		for _, route := range []string{
			"POST " + speechPath, "GET " + voicesPath, "POST " + voicesPath, "DELETE " + voicesPath + "/a",
			"GET /v1/models", "GET /v1/models/tts-1", "GET /v1/status", "GET /metrics",
		} {
			method, path, _ := strings.Cut(route, " ")
			s.call(method, path, nil, "Authorization", wrong).refused(401, "invalid_api_key")
		}
	}
	for _, path := range []string{"/", "/web/app.js", "/healthz"} {
		s.get(path, "Authorization", "").ok()
	}
	s.say(nil, "Authorization", "bearer sesame").ok()
}

func TestHostAndOriginAreChecked(t *testing.T) {
	s := start(t, script(saysASecond), Options{Hosts: []string{"Speech.test"}, Origins: []string{"https://App.test/"}})
	for _, host := range []string{"localhost", "LOCALHOST.:1", "127.0.0.1:9", "[::1]:80", "speech.test:443"} {
		s.get("/", "Host", host).ok()
	}
	for _, host := range []string{"other.test", "localhost.other.test", "127.0.0.1.other.test", "192.0.2.1"} {
		s.get("/", "Host", host).refused(403, "--allow-host")
	}
	s.say(nil, "Origin", s.base).ok()
	for _, origin := range []string{"null", "http://other.test", "http://127.0.0.1:1", "http://app.test", "https://app.test.other.test"} {
		a := s.say(nil, "Origin", origin)
		if a.refused(403, "--allow-origin"); a.Header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s may read the answer", origin)
		}
	}
	asked := s.call(http.MethodOptions, speechPath, nil, "Origin", "https://app.test", "Access-Control-Request-Headers", "authorization")
	if h := asked.Header; asked.StatusCode != 204 || h.Get("Access-Control-Allow-Origin") != "https://app.test" || h.Get("Access-Control-Allow-Headers") != "authorization" {
		t.Errorf("the preflight gets %s, %v", asked.Status, h)
	}

	public, err := newGuard(Options{Listen: ":0", APIKey: "sesame"}, false)
	check(t, err)
	for host, allowed := range map[string]bool{"192.0.2.1:8000": true, "other.test": false, "": false} {
		if err := public.checkHost(&http.Request{Host: host}); allowed != (err == nil) {
			t.Errorf("beyond loopback, the host %q gets the error %v", host, err)
		}
	}
}

func TestBadRequestsAreExplained(t *testing.T) {
	s := start(t, script(saysASecond), Options{MaxText: 200})
	for field, values := range map[string][]any{
		"input":           {nil, " ", "...", 7, strings.Repeat("a", 201), "a [pause soon]", strings.Repeat("a [pause 60s]", 11)},
		"voice":           {"nobody", 7, object{}, object{"id": 7}, "xx_XX-unlisted-low"},
		"speed":           {0, 0.24, 4.01, -1, "fast"},
		"response_format": {"ogg", "raw", 7},
		"stream_format":   {"json"},
		"seed":            {-1, 1.5},
		"progress":        {true, "yes"},
	} {
		for _, value := range values {
			s.say(object{field: value}).refused(400, `"param":"`+field+`"`, "invalid_request_error")
		}
	}
	for _, fields := range []object{{"speed": 0.25}, {"speed": 4}, {"input": strings.Repeat("é ", 100)}, {"model": "any-name"}, {"stream_format": "audio"}} {
		s.say(fields).ok()
	}
	s.say(object{"voice": "aloy"}).refused(400, "did you mean alloy?")
	for _, body := range []string{"", "input=Hello", "[]", `{"input": "a"} {}`, "{\"input\": \"caf\xe9\"}"} {
		s.call(http.MethodPost, speechPath, strings.NewReader(body)).refused(400, "invalid_json")
	}
	large := bytes.Repeat([]byte(" "), 100<<10)
	s.call(http.MethodPost, speechPath, bytes.NewReader(large)).refused(413)
	s.call(http.MethodPost, speechPath, io.MultiReader(bytes.NewReader(large))).refused(413) // of unknown length
	s.get(speechPath).refused(405, "POST")
	s.get("/web/..%2Fpage.go").refused(404)
}

func TestNothingThatARequestNamesIsOpened(t *testing.T) {
	hub := startHub(t)
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer other.Close()
	s := start(t, openEngine(t, syrinx.Options{}), Options{})
	preset, err := filepath.Abs(tinyPreset)
	check(t, err)
	clip, err := filepath.Abs(digitsClip)
	check(t, err)

	// Each but the last two is a voice on the command line.
	onHub := "hf://rhasspy/piper-voices/en/en_US/john/medium/en_US-john-medium.onnx"
	for _, name := range []string{tinyPreset, preset, onHub, clip, other.URL + "/voice.onnx"} {
		s.say(object{"voice": name}).refused(400, "voice_not_found")
		s.say(object{"voice": object{"id": name}}).refused(400, "voice_not_found")
		s.say(object{"model": name}).refused(404, "model_not_found")
	}
	s.say(object{"input": "[" + onHub + "] Hello. [xx_XX-unlisted-low] Hello.", "speed": 4}).ok()
	if requests := hub.Requests(); len(requests) > 0 {
		t.Errorf("the hub was asked for %v", requests)
	}

	for _, playlist := range []string{
		"ffconcat version 1.0\nfile '" + clip + "'\n",
		"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nfile://" + clip + "\n#EXT-X-ENDLIST\n",
		"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n" + other.URL + "/clip.ts\n#EXT-X-ENDLIST\n",
	} {
		a := s.upload([]byte(playlist), "transcript", digitsTranscript)
		if a.refused(400, "audio_sample"); bytes.Contains(a.body, []byte(os.TempDir())) {
			t.Errorf("the error gives away a path: %s", a.body)
		}
	}
}

func TestPageIsServedUnderAStrictPolicy(t *testing.T) {
	s := start(t, script(saysASecond), Options{})
	files, err := web.ReadDir("web")
	check(t, err)
	for _, file := range files {
		a := s.get("/web/" + file.Name())
		content := strings.ReplaceAll(string(a.ok()), "http://www.w3.org/2000/svg", "")
		if a.Header.Get("Content-Type") == "" || strings.Contains(content, "://") || strings.Contains(content, "innerHTML") {
			t.Errorf("%s has no type, names another site or writes markup", file.Name())
		}
	}
	page := s.get("/")
	wantParts(t, string(page.ok()), "<title>Syrinx")
	wantParts(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
}

func FuzzOrder(f *testing.F) {
	for _, seed := range []string{`{"input": "Hi", "voice": {"id": "a"}, "speed": 4}`, "\uFEFF{\"input\": \"\\ud83d\"}", `{"voice": []}`, "null"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		o, err := parseOrder(body, 20)
		if err != nil && refusalFor(err).status >= 500 || err == nil && (len(o.Input) > 80 || o.Voice == "" || *o.Speed > 4 || audioTypes[o.Format] == "") {
			t.Errorf("got %+v and the error %v", o, err)
		}
	})
}
