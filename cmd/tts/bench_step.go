package main

import (
	"context"
	"fmt"

	"github.com/syrinx/syrinx/internal/bench"
	"github.com/syrinx/syrinx/internal/cli"
)

type benchStepCommand struct {
	Frames int `default:"512" help:"Length of the chunk, at 93.75 frames a second."`
	Runs   int `default:"3" help:"Steps to take the median of, after one to warm up."`
	deviceFlags
	Share bool `help:"Also measure the device's multiply-add peak, and give the step as a share of it."`
	JSON  bool `help:"Print JSON."`
}

func (b *benchStepCommand) Run(ctx context.Context, c *cli.Console) error {
	result, err := bench.Step(ctx, bench.StepOptions{Target: b.target(c), Frames: b.Frames, Runs: b.Runs, Share: b.Share})
	if err != nil {
		return err
	}
	if b.JSON {
		return c.PrintJSON(result)
	}
	line := fmt.Sprintf("%.4f seconds a step, %.1f gflops, at %d frames in %s on %s; %.0f MB at most",
		result.Seconds, result.GFLOPS, result.Frames, result.Precision, result.Device, float64(result.PeakBytes)/1e6)
	if b.Share {
		line += fmt.Sprintf("; %.1f%% of the %s peak of %.1f gflops", 100*result.Share, result.Arithmetic, result.PeakGFLOPS)
	}
	return c.PrintLine(line)
}
