package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/setting"
)

type convertCommand struct {
	Output string `group:"Output" short:"o" placeholder:"FILE" help:"The file to write (default: f5-PRECISION.safetensors); - is standard output."`
	JSON   bool   `group:"Output" help:"Print the result as JSON, with every layer's effect."`

	Ref      string   `group:"Measurement" placeholder:"WAV" help:"The clip to measure on (default: 3.6 s of English digits). A short one is quicker."`
	RefText  string   `group:"Measurement" placeholder:"TEXT" help:"What the clip says (default: the .txt file beside it)."`
	MaxError *float64 `group:"Measurement" placeholder:"X" help:"Keep layers wider until the velocity's relative error is at most this (default: 0.1 for int4, else 0.02)."`

	Model  adaptedFlags       `embed:"" group:"Model"`
	Device convertDeviceFlags `embed:"" group:"Device"`
}

// convertDeviceFlags are deviceFlags, with what they mean here.
type convertDeviceFlags struct {
	Device    string `default:"auto" placeholder:"auto|cpu|gpu|gpu:N" help:"Where to measure. auto, the default, takes the best hardware GPU, or else the CPU."`
	Precision string `default:"f16" placeholder:"f16|int8|int4" help:"What to store (default: f16)."`
	Threads   int    `placeholder:"N" help:"CPU threads (default: one for each core)."`
}

// A measurement is null in JSON if the network overflowed.
type measurement *float64

func measured(value float64) measurement {
	if math.IsInf(value, 0) {
		return nil
	}
	return &value
}

type layerReport struct {
	Name      string      `json:"name"`
	Precision string      `json:"precision"`
	Effect    measurement `json:"effect"`
}

type conversionReport struct {
	Output       string        `json:"output"`
	Bytes        int64         `json:"bytes"`
	Device       string        `json:"device"`
	Precision    string        `json:"precision"`
	Error        float64       `json:"error"`
	UniformError measurement   `json:"uniform_error"`
	MaxError     float64       `json:"max_error"`
	Evaluations  int           `json:"evaluations"`
	Layers       []layerReport `json:"layers"`
}

func (v *convertCommand) Run(ctx context.Context, c *cli.Console) error {
	options, err := v.options(c)
	if err != nil {
		return err
	}
	if !slices.Contains([]string{"f16", "int8", "int4"}, v.Device.Precision) {
		return setting.Invalid("--precision must be f16, int8 or int4 for a conversion, not %.40q", v.Device.Precision)
	}
	v.Output = cmp.Or(v.Output, "f5-"+v.Device.Precision+".safetensors")
	target := &output{flag: "--output", path: v.Output, extension: ".safetensors"}
	defer outputs{target}.discard()
	if err := (outputs{target}).check(c, v.JSON, v.inputs()...); err != nil {
		return err
	}
	conversion, err := syrinx.Convert(ctx, lateFile{target, c}, options)
	if err == nil && target.file != nil {
		err = target.file.Commit()
	}
	if err != nil {
		return err
	}
	return v.printReport(c, conversion)
}

func (v *convertCommand) options(c *cli.Console) (o syrinx.ConvertOptions, err error) {
	o = syrinx.ConvertOptions{Options: v.Model.options(deviceFlags(v.Device), c), Working: c.Meter.Show}
	if err := assignNonZero("--max-error", v.MaxError, &o.MaxError); err != nil {
		return o, err
	}
	switch {
	case v.Ref != "":
		o.Sample, err = syrinx.LoadVoice(v.Ref, v.RefText)
	case v.RefText != "":
		err = setting.Invalid("--ref-text needs its clip; give that with --ref")
	}
	return o, err
}

// inputs counts all that a model's folder holds, since its checkpoint is among them.
func (v *convertCommand) inputs() []string {
	inputs := []string{v.Ref, v.Model.Model, v.Model.Vocab, v.Model.LoRA}
	entries, _ := os.ReadDir(v.Model.Model)
	for _, entry := range entries {
		inputs = append(inputs, filepath.Join(v.Model.Model, entry.Name()))
	}
	return inputs
}

// A lateFile has no temporary file until it is written, so that a crash during the search strands none.
type lateFile struct {
	*output
	console *cli.Console
}

func (f lateFile) Write(p []byte) (int, error) {
	w, err := f.open(f.console)
	if err != nil {
		return 0, err
	}
	return w.Write(p)
}

func (v *convertCommand) printReport(c *cli.Console, r *syrinx.Conversion) error {
	precision, layers, widened := v.Device.Precision, []layerReport{}, 0
	for _, layer := range r.Layers {
		layers = append(layers, layerReport{layer.Name, layer.Precision, measured(layer.Effect)})
		if layer.Precision != precision {
			widened++
			if !v.JSON {
				c.Say(fmt.Sprintf("kept %s at %s: alone at %s it moves the velocity by %s", layer.Name, layer.Precision, precision, percentage(layer.Effect)))
			}
		}
	}
	file := v.Output
	if file == cli.StandardStream {
		file = "standard output"
	}
	summary := fmt.Sprintf("wrote %s: %.1f MB of %s, with a velocity error of %s on %s", file, float64(r.Bytes)/1e6, precision, percentage(r.Error), r.Device)
	if widened > 0 {
		summary += fmt.Sprintf("; %d of %d layers were kept wider, without which it is %s", widened, len(layers), percentage(r.UniformError))
	}
	c.Say(summary)
	if !v.JSON {
		return nil
	}
	return c.PrintJSON(conversionReport{
		Output: v.Output, Bytes: r.Bytes, Device: r.Device, Precision: precision,
		Error: r.Error, UniformError: measured(r.UniformError), MaxError: r.MaxError, Evaluations: r.Evaluations, Layers: layers,
	})
}

func percentage(share float64) string {
	if math.IsInf(share, 0) {
		return "an overflow"
	}
	return fmt.Sprintf("%.3g%%", 100*share)
}
