package syrinx

import (
	"context"
	"errors"
	"fmt"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/text"
	"github.com/syrinx/syrinx/vocoder"
	"github.com/syrinx/syrinx/weights"
)

// A cloner is an F5 model with its vocabulary and vocoder.
type cloner struct {
	model      *f5.Model
	vocabulary *text.Vocab
	vocos      *vocoder.Vocos
	precision  graph.Precision

	// The models read these for as long as they live.
	modelFile, vocoderFile *weights.File

	config         f5.Config
	variantUnknown bool
	warnings       []string // about the adapter
}

// fetchCloner does all that needs no device: it downloads, opens and checks the files.
func fetchCloner(ctx context.Context, parts *catalog.Model, o Options) (_ *cloner, err error) {
	c := &cloner{}
	defer func() {
		if err != nil {
			_ = c.close()
		}
	}()
	if c.modelFile, c.config, c.warnings, err = o.openModel(ctx, parts); err != nil {
		return nil, err
	}
	c.variantUnknown = parts.VariantAssumed
	sizes, err := f5.NewProbe(nil, c.modelFile, c.config)
	if err != nil {
		return nil, err
	}
	if c.vocabulary, err = vocabularyFor(ctx, parts, c.modelFile, sizes); err != nil {
		return nil, err
	}
	c.warnings = append(c.warnings, c.config.LoRA.CheckVocabulary(c.vocabulary.Text())...)
	path, err := parts.Vocoder.Checkpoint(ctx)
	if err != nil {
		return nil, err
	}
	if c.vocoderFile, err = weights.Open(path); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *cloner) upload(ctx context.Context, backend graph.Backend, precision graph.Precision) (err error) {
	c.precision, c.config.Precision = precision, precision
	if c.modelFile.Quantized() && precision != graph.F32 {
		c.precision = c.modelFile.Precision()
	}
	if c.model, err = f5.Load(ctx, backend, c.modelFile, c.config); err != nil {
		return err
	}
	c.vocos, err = vocoder.Load(ctx, backend, c.vocoderFile)
	return err
}

// openModel reads the adapter first, so that a fault in it costs no download.
func (o Options) openModel(ctx context.Context, parts *catalog.Model) (file *weights.File, config f5.Config, warnings []string, err error) {
	if o.LoRA != "" {
		if config.LoRA, err = f5.ReadLoRA(o.LoRA); err != nil {
			return nil, config, nil, err
		}
	}
	if file, err = parts.Open(ctx); err != nil {
		return nil, config, nil, err
	}
	if config.LoRA != nil {
		if warnings, err = config.LoRA.Check(file, o.NoEMA); err != nil {
			_ = file.Close()
			return nil, config, nil, err
		}
		warnings = append(warnings, o.followAdapter(parts, config.LoRA)...)
	}
	config.NoEMA, config.UnmaskedText, config.RotaryHeads = o.NoEMA, parts.Variant.UnmaskedText, parts.Variant.RotaryHeads
	return file, config, warnings, nil
}

// followAdapter gives the adapter's variant to a model that nothing else describes.
func (o Options) followAdapter(parts *catalog.Model, adapter *f5.LoRA) (warnings []string) {
	config, known := adapter.TrainedAs()
	trained := catalog.Variant{UnmaskedText: config.UnmaskedText, RotaryHeads: config.RotaryHeads}
	switch {
	case !known:
	case parts.VariantAssumed:
		parts.Variant, parts.VariantAssumed = trained, false
	case parts.Variant != trained:
		return []string{fmt.Sprintf("the adapter %s was trained on a model run as %s, and this one runs as %s, so the speech may be poor; give the --model and --variant that it was trained with", o.LoRA, trained.Name(), parts.Variant.Name())}
	}
	return nil
}

type sizedModel interface {
	Bands() int
	VocabularySize() int
}

// vocabularyFor first checks that the model is of any use, which may save a download.
func vocabularyFor(ctx context.Context, parts *catalog.Model, file *weights.File, model sizedModel) (*text.Vocab, error) {
	if bands := model.Bands(); bands != vocoder.Bands {
		return nil, fmt.Errorf("%s makes mels of %d bands, and only %d are supported; use another model", file.Path(), bands, vocoder.Bands)
	}
	return parts.Vocabulary(ctx, model.VocabularySize())
}

func (c *cloner) close() (err error) {
	if c.model != nil {
		c.model.Close()
	}
	if c.vocos != nil {
		c.vocos.Close()
	}
	for _, file := range []*weights.File{c.modelFile, c.vocoderFile} {
		if file != nil {
			err = errors.Join(err, file.Close())
		}
	}
	return err
}

// findVariant tries a clip on a model whose variant nothing gave, once.
func (c *cloner) findVariant(ctx context.Context, mel []float32, tokens []int32, notify func(string)) error {
	if !c.variantUnknown {
		return nil
	}
	found, err := c.model.DetectVariant(ctx, mel, tokens)
	if err != nil {
		return err
	}
	c.variantUnknown = false
	if found.Decided {
		notify(fmt.Sprintf("the model is %s, going by how well it predicts the clip; give --variant %[1]s to skip this test", found.Variant))
		return nil
	}
	other := map[string]string{"v1": "v0", "v0": "v1"}[found.Variant]
	notify(fmt.Sprintf("nothing says which variant the model is, and the clip does not tell, so %s is assumed; if it babbles, use --variant %s", found.Variant, other))
	return nil
}

// vocode returns the samples of a mel, at the level of the recording.
func (c *cloner) vocode(ctx context.Context, mel []float32, gain float32) (samples []float32, err error) {
	if audio.CheckFinite(mel) != nil {
		remedy := "the checkpoint may be damaged, or the guidance too strong"
		if c.precision != graph.F32 {
			remedy = "try --precision f32, and if that fails too " + remedy
		}
		return nil, errors.New("the model produced NaN or infinite values; " + remedy)
	}
	if samples, err = c.vocos.Decode(ctx, mel); err != nil {
		return nil, err
	}
	if audio.CheckFinite(samples) != nil {
		return nil, errors.New("the vocoder produced NaN or infinite samples; its checkpoint may be damaged, or the guidance too strong")
	}
	for i := range samples {
		samples[i] *= gain
	}
	return samples, nil
}
