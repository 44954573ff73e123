package adapt

import (
	"context"
	"fmt"
	"strings"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/text"
	"github.com/syrinx/syrinx/internal/textfile"
	"github.com/syrinx/syrinx/vocoder"
	"github.com/syrinx/syrinx/weights"
)

// A base is what training starts from: a checkpoint, or the architecture of a new model.
type base struct {
	parts        *catalog.Model
	vocabulary   *text.Vocab
	file         *weights.File
	architecture f5.Architecture
}

// locateBase checks all that needs no download.
func (o *Options) locateBase() (b *base, err error) {
	b = &base{parts: &catalog.Model{}}
	if o.Config == "" {
		models := &catalog.Catalog{Offline: o.Offline, Notify: o.Notify, Progress: o.Progress}
		// The published vocoder is named so that none is looked for; it is not fetched.
		b.parts, err = models.Locate(catalog.Selection{Model: o.Model, Vocab: o.Vocab, Variant: o.Variant, Vocoder: "vocos"})
		return b, err
	}
	if b.architecture, b.parts.Variant, err = readConfig(o.Config); err != nil {
		return nil, err
	}
	content, err := textfile.Load(o.Vocab, text.MaxVocabBytes)
	if err == nil {
		b.vocabulary, err = text.ReadVocab(strings.NewReader(content))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the vocabulary %s: %w", o.Vocab, err)
	}
	if first := b.vocabulary.IDs([]string{" "}); first[0] != 0 || !strings.HasPrefix(content, " ") {
		return nil, fmt.Errorf("the first line of the vocabulary %s must be a space, which also stands for unknown characters; add one", o.Vocab)
	}
	b.architecture.Tokens = b.vocabulary.Size()
	return b, nil
}

func (b *base) open(ctx context.Context, o *Options) (err error) {
	if o.Config != "" {
		return nil
	}
	if b.file, err = b.parts.Open(ctx); err != nil {
		return err
	}
	trainee, err := f5.NewTrainee(b.file, b.config(o))
	if err != nil {
		return err
	}
	if b.architecture = trainee.Architecture(); b.architecture.Bands != vocoder.Bands {
		return fmt.Errorf("%s makes mels of %d bands, and only %d are supported; use another model", b.file.Path(), b.architecture.Bands, vocoder.Bands)
	}
	if b.file.Quantized() {
		o.Warn(fmt.Sprintf("%s is quantised, so training starts from rounded weights; the original is better", b.file.Path()))
	}
	b.vocabulary, err = b.parts.Vocabulary(ctx, b.architecture.Tokens)
	return err
}

func (b *base) close() {
	if b.file != nil {
		_ = b.file.Close()
	}
}

func (b *base) config(o *Options) f5.Config {
	return f5.Config{NoEMA: o.NoEMA, UnmaskedText: b.parts.Variant.UnmaskedText, RotaryHeads: b.parts.Variant.RotaryHeads}
}

// settleVariant tries a clip under both variants, if nothing says which the model is.
func (b *base) settleVariant(ctx context.Context, o *Options, backend graph.Backend, sample *clip) error {
	if !b.parts.VariantAssumed {
		return nil
	}
	probe, err := f5.NewProbe(backend, b.file, b.config(o))
	if err != nil {
		return err
	}
	d, err := probe.DetectVariant(ctx, sample.mel, sample.tokens)
	switch {
	case err != nil:
		return err
	case !d.Decided:
		// Hours would be spent on teaching it the other variant.
		return fmt.Errorf("nothing says which variant %s is, and the clips do not tell; give --variant v1 or --variant v0", b.file.Path())
	}
	b.parts.SetVariant(d.Variant)
	o.Notify(fmt.Sprintf("the model is %s, going by how well it predicts a clip; give --variant %[1]s to skip this test", d.Variant))
	return nil
}

// trainee also returns what must be the same for a run to resume.
func (b *base) trainee(o *Options) (t *f5.Trainee, identity map[string]string, err error) {
	if b.file == nil {
		t, err = f5.Untrained(b.architecture, b.config(o), o.Seed)
	} else {
		t, err = f5.NewTrainee(b.file, b.config(o))
	}
	if err != nil {
		return nil, nil, err
	}
	identity = map[string]string{"variant": fmt.Sprintf("%+v", b.parts.Variant), "precision": o.Precision, "model": fmt.Sprint("new ", b.architecture)}
	if b.file != nil {
		identity["model"], err = t.Digest()
	}
	if err == nil && !o.Full {
		identity["rank"], identity["alpha"] = fmt.Sprint(o.Rank), fmt.Sprint(o.Alpha)
		err = t.AddLoRA(o.Rank, o.Alpha, o.Seed)
	}
	return t, identity, err
}
