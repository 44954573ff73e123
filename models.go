package syrinx

import (
	"context"
	"fmt"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/piper"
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

func (e *Engine) loadCloner(ctx context.Context) (*cloner, error) {
	if c := e.cloner.Load(); c != nil {
		return c, nil
	}
	err := e.holding(ctx, e.fetchingCloner, func(ctx context.Context) error {
		if e.cloner.Load() != nil {
			return nil
		}
		if _, err := e.clonerParts.Checkpoint(ctx); err != nil {
			return err
		}
		return e.onDevice(ctx, func(ctx context.Context) error {
			c, err := newCloner(ctx, e.backend, e.clonerParts, e.precision, e.options.NoEMA)
			if err != nil {
				return err
			}
			if e.precision.Quantized() && c.precision != e.precision {
				e.notify(fmt.Sprintf("the model is stored as %v, and runs as it is, not as %v", c.precision, e.precision))
			}
			e.cloner.Store(c)
			return nil
		})
	})
	return e.cloner.Load(), unavailable(ctx, err)
}

func (e *Engine) loadPreset(ctx context.Context, p *preset) (model *piper.Model, err error) {
	var path string
	err = e.whileOpen(ctx, func(ctx context.Context) (err error) {
		path, err = e.options.catalog().Network(ctx, p.files)
		return err
	})
	if err != nil {
		return nil, unavailable(ctx, err)
	}
	err = e.onDevice(ctx, func(ctx context.Context) (err error) {
		if model = e.presets[path]; model != nil {
			return nil
		}
		if model, err = piper.Load(ctx, e.backend, path, p.config, dense(e.precision)); err != nil {
			return err
		}
		if e.precision.Quantized() {
			e.notify(fmt.Sprintf("%s runs as f16, since only the cloning model is quantised", p.files.Name))
		}
		e.presets[path] = model
		return nil
	})
	return model, unavailable(ctx, err)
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
	for _, model := range e.presets {
		model.Close()
	}
	if c := e.cloner.Load(); c != nil {
		return c.close()
	}
	return nil
}
