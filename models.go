package syrinx

import (
	"context"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/whisper"
)

// Models load when they are first needed. Files are fetched before taking the device, so a download holds up no other call.

func (o Options) catalog() *catalog.Catalog {
	return &catalog.Catalog{Offline: o.Offline, Notify: o.Notify, Progress: o.Progress}
}

func (o Options) locate() (*catalog.Model, error) {
	return o.catalog().Locate(catalog.Selection{Model: o.Model, Vocab: o.Vocab, Variant: o.Variant, Vocoder: o.Vocoder})
}

// dense is the precision of the models that are not quantised.
func dense(precision graph.Precision) graph.Precision {
	if precision.Quantized() {
		return graph.F16
	}
	return precision
}

// Preload readies a voice and loads its model now, rather than when it first speaks.
func (e *Engine) Preload(ctx context.Context, v *Voice) (err error) {
	if err := (Request{}).validateVoice(v); err != nil {
		return err
	}
	if v.preset != nil {
		_, err = e.loadPreset(ctx, v.preset)
		return err
	}
	if !v.clip.prepared(false) {
		if err := e.prepare(ctx, v.clip, false); err != nil {
			return err
		}
		if err := e.dropWhisper(ctx); err != nil {
			return err
		}
	}
	_, err = e.loadCloner(ctx)
	return err
}

func (e *Engine) withWhisper(ctx context.Context, work func(context.Context, *whisper.Model) error) error {
	var folder string
	err := e.whileOpen(ctx, func(ctx context.Context) (err error) {
		folder, err = e.options.catalog().Whisper(ctx, e.options.Whisper)
		return err
	})
	if err != nil {
		return unavailable(ctx, err)
	}
	return e.onDevice(ctx, func(ctx context.Context) error {
		if e.whisper == nil {
			model, err := whisper.Load(ctx, e.backend, folder, dense(e.precision))
			if err != nil {
				return unavailable(ctx, err)
			}
			e.whisper = model
		}
		return work(ctx, e.whisper)
	})
}

// dropWhisper frees memory that is better spent on speaking.
func (e *Engine) dropWhisper(ctx context.Context) error {
	return e.onDevice(ctx, func(context.Context) error { e.releaseWhisper(); return nil })
}

// releaseWhisper needs the device's turn.
func (e *Engine) releaseWhisper() {
	if e.whisper != nil {
		e.whisper.Close()
		e.whisper = nil
	}
}

// releaseModels needs the device's turn.
func (e *Engine) releaseModels() error {
	e.releaseWhisper()
	for _, loaded := range e.presets {
		loaded.model.Close()
	}
	if c := e.cloner.Load(); c != nil {
		return c.close()
	}
	return nil
}
