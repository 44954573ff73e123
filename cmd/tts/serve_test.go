package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestServeSpeaksUntilItIsStopped(t *testing.T) {
	hub := startHub(t)
	t.Setenv("SYRINX_API_KEY", "sesame")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	messages, stderr := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- run(ctx, []string{"serve", "--listen", "127.0.0.1:0", "--device", "cpu", "--quality", "fast"}, nil, io.Discard, stderr)
		_ = stderr.Close()
	}()
	var url string
	for lines := bufio.NewScanner(messages); url == "" && lines.Scan(); {
		url = regexp.MustCompile(`http://\S+`).FindString(lines.Text())
	}
	go func() { _, _ = io.Copy(io.Discard, messages) }()
	if url == "" || len(hub.Requests()) > 0 {
		t.Fatalf("listening on %q, after the downloads %v", url, hub.Requests())
	}

	for key, want := range map[string]int{"sesame": http.StatusOK, "barley": http.StatusUnauthorized} {
		request, err := http.NewRequest(http.MethodPost, url+"/v1/audio/speech", strings.NewReader(`{"input": "Hello.", "voice": "alloy", "response_format": "wav"}`))
		check(t, err)
		request.Header.Set("Authorization", "Bearer "+key)
		response, err := http.DefaultClient.Do(request)
		check(t, err)
		body, err := io.ReadAll(response.Body)
		check(t, err)
		check(t, response.Body.Close())
		if response.StatusCode != want || want == http.StatusOK && decodeAudio(t, body).Rate() != 24000 {
			t.Errorf("with the key %s: %s, %.100q", key, response.Status, body)
		}
	}
	if stop(); <-status != 0 {
		t.Error("an orderly stop was reported as a failure")
	}
}

func TestServeRefusesBadSettings(t *testing.T) {
	t.Setenv("SYRINX_API_KEY", "")
	// Were a setting to pass, the device would be refused instead.
	for flags, want := range map[string]string{
		"--listen 8000": "HOST:PORT", "--listen 127.0.0.1:99999": "127.0.0.1:8000", "--listen 0.0.0.0:0": "SYRINX_API_KEY", "--listen :0": "SYRINX_API_KEY",
		"--queue 0": "--queue", "--max-text 0": "--max-text", "--drain soon": "--drain", "--quality high": "--quality", "--steps 999": "steps",
		"--allow-origin example.com": "--allow-origin", "--allow-host *": "--allow-host", "--api-key clé": "ASCII",
	} {
		execute(t.Context(), "", strings.Fields("serve --listen 127.0.0.1:0 --device tpu "+flags)...).wantFailure(t, 2, want)
	}
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer func() { check(t, taken.Close()) }()
	execute(t.Context(), "", "serve", "--listen", taken.Addr().String()).wantFailure(t, 1, "another address")
}
