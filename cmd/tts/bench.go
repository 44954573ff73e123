package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"github.com/syrinx/syrinx/internal/bench"
	"github.com/syrinx/syrinx/internal/cli"
)

type benchCommand struct {
	All  benchAllCommand  `cmd:"" default:"withargs" help:"Measure a device's ceilings, kernels, step, speech and language model, or check it. Nothing is downloaded."`
	Step benchStepCommand `cmd:"" help:"Time one guided step of the Base model's shape, on seeded weights. Nothing is downloaded."`
}

// Help implements kong.HelpProvider.
func (benchCommand) Help() string {
	return "tts bench alone is tts bench all, and takes its flags: --check, --profile, --trace, --retune, --html, --json and those that tts bench all --help adds."
}

type benchAllCommand struct {
	Seconds int `default:"100" help:"Size the timings to fit in this time."`
	Frames  int `placeholder:"N" help:"Run the kernels and the step at this length, however long that takes (default: the longest that fits, up to 1406)."`
	deviceFlags
	Check   bool         `help:"Check every kernel variant against a float64 oracle. Nothing is timed, unless with --profile or --trace."`
	Retune  bool         `help:"Run the GPU's tuner again, and show its trials."`
	Profile bool         `help:"Add the time of each operation in a step."`
	Trace   string       `placeholder:"FILE.json" help:"Write that profile as a Chrome trace."`
	HTML    optionalPath `placeholder:"FILE.html" help:"Write a page with a roofline plot: to standard output, if no file is given."`
	JSON    bool         `help:"Print JSON."`
}

// An optionalPath is standard output if its flag has no value.
type optionalPath string

// Decode implements kong.MapperValue.
func (p *optionalPath) Decode(ctx *kong.DecodeContext) error {
	*p = cli.StandardStream
	if ctx.Scan.Peek().IsValue() {
		*p = optionalPath(fmt.Sprint(ctx.Scan.Pop().Value))
	}
	return nil
}

func (f deviceFlags) target(c *cli.Console) bench.Target {
	return bench.Target{Device: f.Device, Precision: f.Precision, Threads: f.Threads, Notify: c.Note}
}

func (b *benchAllCommand) Run(ctx context.Context, c *cli.Console) error {
	files := slices.DeleteFunc(outputs{
		{flag: "--html", path: string(b.HTML), extension: ".html"},
		{flag: "--trace", path: b.Trace, extension: ".json"},
	}, func(o *output) bool { return o.path == "" })
	defer files.discard()
	if err := files.check(c, b.JSON); err != nil {
		return err
	}

	profile := b.Profile || b.Trace != ""
	report, err := bench.Run(ctx, bench.Options{
		Target: b.target(c), Seconds: b.Seconds, Frames: b.Frames, Progress: c.Say,
		Retune: b.Retune, Check: b.Check, Time: profile || !b.Check, Profile: profile,
	})
	if report == nil || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	}
	if err != nil {
		// A run that stopped early is shown as far as it went, but replaces no file.
		return cmp.Or(err, b.deliver(ctx, c, report, nil))
	}
	return b.deliver(ctx, c, report, files)
}

// deliver fails, after all is written, if a check did.
func (b *benchAllCommand) deliver(ctx context.Context, c *cli.Console, report *bench.Report, files outputs) (err error) {
	if b.JSON {
		err = c.PrintJSON(report)
	} else if b.HTML != cli.StandardStream && b.Trace != cli.StandardStream {
		err = printReport(c.Stdout, report)
	}
	if err != nil {
		return err
	}
	writers := map[string]func(io.Writer) error{".html": report.WriteHTML, ".json": report.WriteTrace}
	for _, file := range files {
		w, err := file.open(c)
		if err == nil {
			err = writers[file.extension](w)
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(files.commit(ctx), report.Verdict())
}

func printReport(w io.Writer, report *bench.Report) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s, with %s weights\n", cli.OneLine(report.Device), report.Precision)
	for _, section := range report.Sections() {
		fmt.Fprintf(&text, "\n%s. %s\n", section.Title, section.Method)
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		for _, row := range append([][]string{section.Header}, section.Rows...) {
			line := ""
			for _, cell := range row {
				line += "\t" + cli.OneLine(cell)
			}
			if line != "" {
				_, _ = fmt.Fprintln(table, line) // a strings.Builder never fails
			}
		}
		_ = table.Flush()
	}
	for _, note := range report.Notes {
		fmt.Fprintf(&text, "\n%s\n", cli.OneLine(note))
	}
	_, err := io.WriteString(w, text.String())
	return err
}
