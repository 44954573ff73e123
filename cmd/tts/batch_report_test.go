package main

import (
	"testing"
	"time"
)

func TestBatchTimeLeftWaitsForEvidence(t *testing.T) {
	for _, c := range []struct {
		elapsed time.Duration
		share   float64
		want    time.Duration // zero if it is not known
	}{
		{time.Second, 0.25, 3 * time.Second},
		{time.Second, 0.004, 0},
		{time.Minute, 0.004, 249 * time.Minute},
		{time.Minute, 0, 0},
	} {
		if left, known := timeLeft(c.elapsed, c.share); left != c.want || known != (c.want > 0) {
			t.Errorf("%g in %v leaves %v (known: %t), want %v", c.share, c.elapsed, left, known, c.want)
		}
	}
}

func TestBatchCountsTheWarningsThatItDoesNotRepeat(t *testing.T) {
	enterBatch(t)
	r := wantCounts(t, batchCounts{Spoken: 3}, batching(writeList(t, "a.txt", "One [nobody].", "Two [nobody].", "Three [nobody]."))...)
	wantParts(t, r.stderr, "names no voice", "repeated for later items: 2;")
}
