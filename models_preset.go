package syrinx

import (
	"context"
	"fmt"
	"slices"

	"github.com/syrinx/syrinx/piper"
)

// maxPresets is how many networks stay on the device.
const maxPresets = 8

type loadedPreset struct {
	path  string
	model *piper.Model
}

// loadPreset returns the path of the network.
func (e *Engine) loadPreset(ctx context.Context, p *preset) (path string, err error) {
	err = e.whileOpen(ctx, func(ctx context.Context) (err error) {
		path, err = e.options.catalog().Network(ctx, p.files)
		return err
	})
	if err != nil {
		return "", unavailable(ctx, err)
	}
	return path, e.withPreset(ctx, p, path, func(context.Context, *piper.Model) error { return nil })
}

// withPreset lends a model for one turn on the device. None is kept between turns, so any may be dropped.
func (e *Engine) withPreset(ctx context.Context, p *preset, path string, work func(context.Context, *piper.Model) error) error {
	return e.onDevice(ctx, func(ctx context.Context) error {
		loaded := loadedPreset{path: path}
		if i := slices.IndexFunc(e.presets, func(l loadedPreset) bool { return l.path == path }); i >= 0 {
			loaded = e.presets[i]
			e.presets = slices.Delete(e.presets, i, i+1)
		} else if err := e.uploadPreset(ctx, p, &loaded); err != nil {
			return unavailable(ctx, err)
		}
		e.presets = append(e.presets, loaded)
		return work(ctx, loaded.model)
	})
}

func (e *Engine) uploadPreset(ctx context.Context, p *preset, loaded *loadedPreset) (err error) {
	if len(e.presets) == maxPresets {
		e.presets[0].model.Close()
		e.presets = slices.Delete(e.presets, 0, 1)
	}
	loaded.model, err = piper.Load(ctx, e.backend, loaded.path, p.config, dense(e.precision))
	if err == nil && e.precision.Quantized() {
		e.notify(fmt.Sprintf("%s runs as f16, since only the cloning model is quantised", p.files.Name))
	}
	return err
}
