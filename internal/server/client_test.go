package server

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"
	"time"
)

const speechPath, voicesPath = "/v1/audio/speech", "/v1/audio/voices"

type client struct {
	t         *testing.T
	http      *http.Client
	base, key string
}

func newClient(t *testing.T, base, key string) client {
	// Without a timeout the body is sent in spite of Expect, and writing it races with the refusal.
	return client{t, &http.Client{Transport: &http.Transport{ExpectContinueTimeout: time.Hour}}, base, key}
}

// open takes headers as names and values in turn.
func (c client) open(method, path string, body io.Reader, headers ...string) *http.Response {
	c.t.Helper()
	request, err := http.NewRequest(method, c.base+path, body)
	check(c.t, err)
	request.Header.Set("Authorization", "Bearer "+c.key)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := c.http.Do(request)
	check(c.t, err)
	c.t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

type answer struct {
	*http.Response
	t    *testing.T
	body []byte
}

func (c client) call(method, path string, body io.Reader, headers ...string) answer {
	c.t.Helper()
	response := c.open(method, path, body, headers...)
	content, err := io.ReadAll(response.Body)
	check(c.t, err)
	return answer{response, c.t, content}
}

func (c client) get(path string, headers ...string) answer {
	c.t.Helper()
	return c.call(http.MethodGet, path, nil, headers...)
}

// ordering returns a body that works, with some fields replaced.
func ordering(fields object) io.Reader {
	body := object{"model": "tts-1", "voice": "tiny", "input": "A quiet river. It flows to the sea.", "response_format": "pcm", "seed": 1}
	maps.Copy(body, fields)
	return toJSON(body)
}

func (c client) say(fields object, headers ...string) answer {
	c.t.Helper()
	return c.call(http.MethodPost, speechPath, ordering(fields), headers...)
}

func (c client) startSaying(fields object) *http.Response {
	c.t.Helper()
	return c.open(http.MethodPost, speechPath, ordering(fields))
}

// form takes fields as names and values in turn.
func form(recording []byte, fields ...string) (contentType string, body []byte) {
	var content bytes.Buffer
	w := multipart.NewWriter(&content) // on a buffer, it cannot fail
	_ = w.SetBoundary("boundary")
	for i := 0; i < len(fields); i += 2 {
		_ = w.WriteField(fields[i], fields[i+1])
	}
	file, _ := w.CreateFormFile("audio_sample", "../clip.wav")
	_, _ = file.Write(recording)
	_ = w.Close()
	return w.FormDataContentType(), content.Bytes()
}

func (c client) upload(recording []byte, fields ...string) answer {
	c.t.Helper()
	contentType, body := form(recording, fields...)
	return c.call(http.MethodPost, voicesPath, bytes.NewReader(body), "Content-Type", contentType)
}

func (c client) saveCori(name string) {
	c.t.Helper()
	c.upload(readFile(c.t, digitsClip), "name", name, "transcript", digitsTranscript).ok()
}

func (a answer) ok() []byte {
	a.t.Helper()
	if a.StatusCode != http.StatusOK {
		a.t.Fatalf("got %s: %.300s", a.Status, a.body)
	}
	return a.body
}

func parsed[T any](a answer) (value T) {
	a.t.Helper()
	check(a.t, json.Unmarshal(a.ok(), &value))
	return value
}

// refused wants OpenAI's four fields, and the parts somewhere among them.
func (a answer) refused(status int, parts ...string) {
	a.t.Helper()
	var body struct{ Error object }
	if err := json.Unmarshal(a.body, &body); err != nil || a.StatusCode != status || len(body.Error) != 4 {
		a.t.Errorf("got %s: %.300q, want an error of %d with %q", a.Status, a.body, status, parts)
	}
	wantParts(a.t, string(a.body), append(parts, `"message":"`, `"type":"`, `"param":`, `"code":"`)...)
}

func wantParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%.2000q lacks %q", got, part)
		}
	}
}

type event struct {
	Type     string
	Audio    []byte
	Done     float64
	Seed     uint64
	Warnings []string
}

func eventsOf(t *testing.T, stream []byte) (events []event) {
	t.Helper()
	for block := range strings.SplitSeq(strings.TrimSuffix(string(stream), "\n\n"), "\n\n") {
		data, ok := strings.CutPrefix(block, "data: ")
		var e event
		if err := json.Unmarshal([]byte(data), &e); err != nil || !ok {
			t.Fatalf("%.100q is no event", block)
		}
		events = append(events, e)
	}
	return events
}
