package syrinx

import (
	"context"
	"fmt"

	"github.com/syrinx/syrinx/graph"
)

// A clonerLoad belongs to the engine, not to the call that began it, so a download outlasts a caller who gives up.
type clonerLoad struct {
	done chan struct{}
	err  error
}

func (e *Engine) loadCloner(ctx context.Context) (*cloner, error) {
	if c := e.cloner.Load(); c != nil {
		return c, nil
	}
	err := e.whileOpen(ctx, func(ctx context.Context) error {
		load := e.beginLoad()
		select {
		case <-load.done:
			return load.err
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	return e.cloner.Load(), err
}

// beginLoad joins the load that is under way, if there is one. One that has failed is forgotten, so the next call tries again.
func (e *Engine) beginLoad() *clonerLoad {
	e.loading.Lock()
	defer e.loading.Unlock()
	if e.load == nil {
		load := &clonerLoad{done: make(chan struct{})}
		e.load = load
		go func() {
			defer close(load.done)
			if load.err = unavailable(e.lifetime, e.whileOpen(e.lifetime, e.fetchAndUpload)); load.err != nil {
				e.loading.Lock()
				defer e.loading.Unlock()
				e.load = nil
			}
		}()
	}
	return e.load
}

func (e *Engine) awaitLoad() {
	e.loading.Lock()
	load := e.load
	e.loading.Unlock()
	if load != nil {
		<-load.done
	}
}

func (e *Engine) fetchAndUpload(ctx context.Context) error {
	c, err := fetchCloner(ctx, e.clonerParts, e.options)
	if err != nil {
		return err
	}
	// Close waits for this function before it keeps the turn, so the turn always comes.
	e.turn <- struct{}{}
	defer func() { <-e.turn }()
	backend := &courteousBackend{e.backend, e.turn}
	err = c.upload(ctx, backend, e.precision)
	if backend.turn = nil; err != nil {
		_ = c.close()
		return err
	}
	if e.precision.Quantized() && c.precision != e.precision {
		e.notify(fmt.Sprintf("the model is stored as %v, and runs as it is, not as %v", c.precision, e.precision))
	}
	if c.config.LoRA != nil && c.modelFile.Quantized() && c.precision.Quantized() {
		e.notify("the model is already quantised, so the layers that the adapter changes run as f16; to quantise them too, give `tts convert --lora` the original model")
	}
	for _, warning := range c.warnings {
		e.notify(warning)
	}
	e.cloner.Store(c)
	return nil
}

// A courteousBackend lets those who wait for the device go before each matrix, for as long as it has a turn to give.
type courteousBackend struct {
	graph.Backend
	turn chan struct{}
}

func (b *courteousBackend) NewMatrix(ctx context.Context, m graph.Matrix) (graph.Resource, error) {
	if b.turn != nil {
		<-b.turn
		b.turn <- struct{}{}
	}
	return b.Backend.NewMatrix(ctx, m)
}
