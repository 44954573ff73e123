package batch

import (
	"context"
	"errors"

	"github.com/syrinx/syrinx"
)

// Local executes tasks on this machine's engines, which all hold the same model.
type Local struct {
	Engines []*syrinx.Engine
	// Voices governs the download of published presets.
	Voices syrinx.VoiceOptions
}

// Execute keeps every engine busy with a window of tasks at a time.
func (l Local) Execute(ctx context.Context, work Work) error {
	return errors.ErrUnsupported
}
