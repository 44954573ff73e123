package queue

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/syrinx/syrinx/internal/batch"
)

// A build is what a worker must share with a batch, to give the speech that any other would.
type build struct {
	Protocol  int    `json:"protocol"`
	Model     string `json:"model,omitempty"` // empty for as long as every voice is a preset
	Precision string `json:"precision,omitempty"`
	Whisper   string `json:"whisper,omitempty"` // empty for as long as no item needs it
}

func buildOf(task batch.Task) build {
	b := build{Protocol: protocol, Model: task.Model, Precision: task.Precision}
	unheard := slices.ContainsFunc(voicesOf(task), func(v batch.Voice) bool { return v.Clip != "" && v.Transcript == "" })
	if task.Whisper != "" || task.Settings.Verify || unheard {
		b.Whisper = whisperName(task.Whisper)
	}
	return b
}

func voicesOf(task batch.Task) []batch.Voice {
	return append(slices.Collect(maps.Values(task.Tagged)), task.Voice)
}

// whisperName is the same for a folder wherever a machine keeps it.
func whisperName(model string) string { return filepath.Base(cmp.Or(model, "the default")) }

// objection says why the worker does not fit, in words that suit both ends. It is empty if it does.
func (w *worker) objection(ctx context.Context, wanted build) string {
	switch {
	case wanted.Protocol != protocol:
		return fmt.Sprintf("the worker speaks protocol %d and the batch %d; run the same version of tts on both", protocol, wanted.Protocol)
	case w.only != "":
		return ""
	case wanted.Precision != "" && wanted.Precision != w.Precision:
		return fmt.Sprintf("the worker's precision is %s and the batch's is %.10s; give both the same --precision", w.Precision, wanted.Precision)
	case wanted.Whisper != "" && wanted.Whisper != whisperName(w.Whisper):
		return fmt.Sprintf("the worker's Whisper is %s and the batch's is %.60s; give both the same --whisper", whisperName(w.Whisper), wanted.Whisper)
	case wanted.Model == "":
		return ""
	}
	switch model, err := w.model(ctx); {
	case err != nil:
		return fmt.Sprintf("the worker has no cloning model: %v", err)
	case model != wanted.Model:
		return fmt.Sprintf("the worker has a different model (%.12s, and the batch %.12s); give both the same --model, --vocoder and --lora", model, wanted.Model)
	}
	return ""
}

// model keeps only a success, so that a download is tried again for the next batch.
func (w *worker) model(ctx context.Context) (digest string, err error) {
	w.modelLock.Lock()
	defer w.modelLock.Unlock()
	if w.modelDigest == "" {
		w.modelDigest, err = w.Model(ctx)
	}
	return w.modelDigest, err
}
