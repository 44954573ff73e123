package main

import (
	"strings"
	"testing"
)

func TestWorkerFlagsAreChecked(t *testing.T) {
	t.Setenv("SYRINX_QUEUE_TOKEN", "")
	enterFolder(t)
	// The list and the model do not exist, so a case that passed the check would still reach no network.
	for flags, want := range map[string]string{
		"batch --listen :4222":                       "needs a token",
		"batch --queue queue.invalid":                "needs a token",
		"worker --queue nats://queue.invalid":        "SYRINX_QUEUE_TOKEN",
		"worker --queue nats://me:s3cret%@localhost": "percent-encoded",
		"worker":              "--queue",
		"batch --listen 4222": "HOST:PORT",
		"batch --listen localhost:0 --queue localhost":     "can't be used together",
		"batch --listen localhost:0 --tls-cert cert.pem":   "give both",
		"batch --listen localhost:0 --worker-timeout 0.01": "between 1 and 3600",
		"batch --queue localhost --tls-key key.pem":        "that --listen starts",
		"batch --tls-ca ca.pem":                            "that --queue names",
		"batch --no-speak":                                 "give --listen or --queue",
	} {
		args := append(strings.Fields(flags), "--model", "./missing", "--offline")
		if args[0] == "batch" {
			args = append(args, "missing.jsonl", "-o", "spoken")
		}
		r := execute(t.Context(), "", args...)
		r.wantFailure(t, 2, want)
		if strings.Contains(r.stderr, "s3cret") {
			t.Errorf("the password was shown: %s", r.stderr)
		}
	}
	wantFolderUntouched(t)
}
