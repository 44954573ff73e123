package main

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/cli"
)

type chunkReport struct {
	Text    string  `json:"text"`
	Voice   string  `json:"voice"`
	Seconds float64 `json:"seconds"`
}

type speechReport struct {
	Output     string  `json:"output"`
	Device     string  `json:"device"`
	Precision  string  `json:"precision"`
	Seconds    float64 `json:"seconds"`
	SampleRate int     `json:"sample_rate"`
	// Elapsed is the seconds spent on synthesis, without loading or waiting for text.
	Elapsed        float64       `json:"elapsed"`
	RealTimeFactor float64       `json:"real_time_factor"`
	Seed           uint64        `json:"seed"`
	Chunks         []chunkReport `json:"chunks"`
	Warnings       []string      `json:"warnings"`

	engine   *syrinx.Engine
	delivery *delivery
	started  time.Time
	samples  int
}

func newSpeechReport(engine *syrinx.Engine, d *delivery) *speechReport {
	return &speechReport{Output: d.path, Device: engine.Device(), Chunks: []chunkReport{}, Warnings: []string{}, engine: engine, delivery: d}
}

// stream speaks a text that is all there.
func (r *speechReport) stream(ctx context.Context, c *cli.Console, request syrinx.Request, plan syrinx.Plan) iter.Seq2[*syrinx.Speech, error] {
	// A clip that has yet to be transcribed may turn out slower, and need more chunks.
	r.delivery.onePiece = len(plan.Chunks) == 1 && len(request.Voices) == 0 && (request.Voice.IsPreset() || request.Voice.Transcript() != "")
	request.Progress = r.progress(c)
	return r.engine.Stream(ctx, request)
}

// progress names the device as work starts, so that a refused text gets its error and nothing else.
func (r *speechReport) progress(c *cli.Console) func(done float64) {
	return func(done float64) {
		r.start(c)
		c.Meter.Show("speaking", done)
	}
}

func (r *speechReport) start(c *cli.Console) {
	if r.started.IsZero() {
		r.started = time.Now()
		c.Say("speaking on " + r.Device)
	}
}

// leaveOut keeps a wait from counting as synthesis.
func (r *speechReport) leaveOut(wait time.Duration) {
	if !r.started.IsZero() {
		r.started = r.started.Add(wait)
	}
}

func (r *speechReport) add(c *cli.Console, piece *syrinx.Speech) {
	r.Elapsed = time.Since(r.started).Seconds()
	r.samples, r.SampleRate, r.Seed = r.samples+len(piece.Samples), piece.SampleRate, piece.Seed
	r.Chunks = append(r.Chunks, reportChunks(piece.Chunks)...)
	for _, warning := range piece.Warnings {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
			c.Warn([]string{warning})
		}
	}
}

// finish completes the outputs, and then tells of them.
func (r *speechReport) finish(ctx context.Context, c *cli.Console, asJSON bool) error {
	if err := r.delivery.finish(ctx); err != nil {
		return err
	}
	r.Precision, r.Seconds = r.engine.Precision(), float64(r.samples)/float64(r.SampleRate)
	r.RealTimeFactor = r.Elapsed / r.Seconds
	done := "wrote " + r.Output
	switch r.Output {
	case "":
		done = "played"
	case cli.StandardStream:
		done = "wrote standard output"
	}
	c.Say(fmt.Sprintf("%s: %.2f s of audio in %.2f s on %s, real-time factor %.3f, seed %d", done, r.Seconds, r.Elapsed, r.Device, r.RealTimeFactor, r.Seed))
	if asJSON {
		return c.PrintJSON(r)
	}
	return nil
}

func reportChunks(planned []syrinx.Chunk) []chunkReport {
	chunks := make([]chunkReport, len(planned))
	for i, chunk := range planned {
		chunks[i] = chunkReport{chunk.Text, chunk.Voice, chunk.Seconds}
	}
	return chunks
}

func printPlan(c *cli.Console, plan syrinx.Plan, asJSON bool) error {
	if asJSON {
		return c.PrintJSON(map[string]any{"chunks": reportChunks(plan.Chunks)})
	}
	for _, chunk := range plan.Chunks {
		if err := c.PrintLine(fmt.Sprintf("%6.2f s  %s  %s", chunk.Seconds, chunk.Voice, chunk.Text)); err != nil {
			return err
		}
	}
	return nil
}
