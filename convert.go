package syrinx

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/convert"
	"github.com/syrinx/syrinx/internal/device"
	"github.com/syrinx/syrinx/internal/setting"
)

var defaultMaxErrors = map[graph.Precision]float64{graph.F16: 0.02, graph.Int8: 0.02, graph.Int4: 0.1}

// ConvertOptions say what [Convert] writes.
type ConvertOptions struct {
	// Options choose the model, the device that measures it, and the precision,
	// which cannot be "f32". An adapter is merged in. No vocoder is needed.
	Options
	// Sample is the speech on which errors are measured. The default is 3.6 s of
	// English digits. The time taken grows with its length.
	Sample *Voice
	// MaxError is the most error that may remain, above 0 and at most 1. The
	// default is 0.1 for int4, and otherwise 0.02.
	MaxError float64
	// Working, if set, is called with the name of each task, for people to read,
	// and the share of it that is done.
	Working func(task string, done float64)
}

// A Conversion reports what [Convert] found. Each error is the relative L2
// distance of the guided velocity for the sample from that with float32 weights.
type Conversion struct {
	// Device is as [Engine.Device].
	Device string
	// Error is what remains, and UniformError what there was with no layer widened.
	Error, UniformError, MaxError float64
	// Layers is empty for f16.
	Layers []ConvertedLayer
	// Evaluations is the cost of measuring, in guided evaluations of the network.
	Evaluations int
	// Bytes is the size of the file.
	Bytes int64
}

// A ConvertedLayer is one product in a transformer block.
type ConvertedLayer struct {
	// Name is such as "3.query-key-value".
	Name string
	// Precision is what it was stored as.
	Precision string
	// Effect is how far the velocity moves if only this layer has the precision
	// that was asked for. It is infinite if the network then overflows.
	Effect float64
}

// Convert writes a model, with its variant and vocabulary, as one safetensors
// file that [Open] runs as it is stored. It keeps wider the layers that would
// take the error over the limit. Nothing is written until those are known.
func Convert(ctx context.Context, w io.Writer, o ConvertOptions) (*Conversion, error) {
	choice, err := o.complete()
	if err != nil {
		return nil, err
	}
	models := &catalog.Catalog{Offline: o.Offline, Notify: o.Notify, Progress: o.Progress}
	// The published vocoder is named so that none is looked for; it is not fetched.
	parts, err := models.Locate(catalog.Selection{Model: o.Model, Vocab: o.Vocab, Variant: o.Variant, Vocoder: "vocos"})
	if err != nil {
		return nil, err
	}
	sample, err := o.sample(ctx)
	if err != nil {
		return nil, err
	}
	backend, err := choice.Open(o.Notify)
	if err != nil {
		return nil, err
	}
	defer backend.Close()
	file, config, warnings, err := o.openModel(ctx, parts)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	for _, warning := range warnings {
		o.Notify(warning)
	}
	probe, err := f5.NewProbe(backend, file, config)
	if err != nil {
		return nil, err
	}
	vocabulary, err := vocabularyFor(ctx, parts, file, probe)
	if err != nil {
		return nil, err
	}
	for _, warning := range config.LoRA.CheckVocabulary(vocabulary.Text()) {
		o.Notify(warning)
	}
	tokens, err := o.sampleTokens(sample, vocabulary)
	if err != nil {
		return nil, err
	}
	if err := o.settleVariant(ctx, parts, probe, sample.mel, tokens); err != nil {
		return nil, err
	}
	description, err := parts.Describe(choice.Precision, vocabulary)
	if err != nil {
		return nil, err
	}
	if stored := file.Precision(); stored.Quantized() {
		o.Notify(fmt.Sprintf("the source is already %v, so errors are measured from that and not from the original weights", stored))
	}
	result, err := o.search(ctx, probe, sample.mel, tokens, choice.Precision)
	if err != nil {
		return nil, err
	}
	c := &Conversion{
		Device: device.Describe(backend), Error: result.Error, UniformError: result.UniformError, MaxError: o.MaxError,
		Evaluations: probe.Evaluations(),
	}
	for i, layer := range probe.Layers() {
		if choice.Precision.Quantized() {
			c.Layers = append(c.Layers, ConvertedLayer{layer.Name, result.Precisions[i].String(), result.Effects[i]})
		}
	}
	err = probe.Weights(result.Precisions).Write(ctx, w, description, func(done, total int64) {
		c.Bytes = done
		o.Working("writing", float64(done)/float64(total))
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// complete checks the options and fills in their defaults.
func (o *ConvertOptions) complete() (choice device.Choice, err error) {
	if o.Notify == nil {
		o.Notify = func(string) {}
	}
	if o.Working == nil {
		o.Working = func(string, float64) {}
	}
	if o.Precision == "f32" {
		return choice, setting.Invalid("a model is converted to f16, int8 or int4, not f32")
	}
	if choice, err = device.Choose(o.Device, o.Precision, o.Threads); err != nil {
		return choice, err
	}
	o.MaxError = cmp.Or(o.MaxError, defaultMaxErrors[choice.Precision])
	switch {
	case !(o.MaxError > 0 && o.MaxError <= 1):
		return choice, setting.Invalid("the most error (max-error) must be above 0 and at most 1, such as 0.05 for 5%%, not %g", o.MaxError)
	case o.Sample != nil && o.Sample.clip == nil:
		err = setting.Invalid("the sample is no recorded voice; make one with NewVoice or LoadVoice")
	}
	return choice, err
}

// settleVariant tries the sample under both variants, if nothing says which the model is.
func (o *ConvertOptions) settleVariant(ctx context.Context, parts *catalog.Model, probe *f5.Probe, mel []float32, tokens []int32) error {
	if !parts.VariantAssumed {
		return nil
	}
	d, err := probe.DetectVariant(ctx, mel, tokens)
	switch {
	case err != nil:
		return err
	case d.Decided:
		parts.SetVariant(d.Variant)
		o.Notify(fmt.Sprintf("the sample shows that the model is %s (loss %.2f as v1, %.2f as v0)", d.Variant, d.LossV1, d.LossV0))
	default:
		o.Notify(fmt.Sprintf("nothing says which variant the model is, so %s is assumed for measuring and the file leaves it open; --variant v1 or --variant v0 settles it", d.Variant))
	}
	return nil
}

func (o *ConvertOptions) search(ctx context.Context, probe *f5.Probe, mel []float32, tokens []int32, precision graph.Precision) (convert.Result, error) {
	exact, err := probe.SetSample(ctx, mel, tokens)
	if err != nil {
		return convert.Result{}, err
	}
	return convert.Search{
		Network: probe, Exact: exact, Precision: precision, MaxError: o.MaxError,
		Progress: func(round int, done float64) { o.Working(fmt.Sprintf("measuring layers (round %d)", round), done) },
	}.Run(ctx)
}
