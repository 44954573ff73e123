package train

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/syrinx/syrinx/internal/atomicfile"
)

func (t *Trainer) header() header {
	h := header{Identity: t.settings.identity(t.task.Identity), Curve: t.curve}
	for _, p := range slices.Concat(t.learned, t.ruled) {
		h.Weights = append(h.Weights, entry{p.name, p.shape, len(p.state())})
	}
	return h
}

// save does nothing if the file is up to date, and spares it if a value is not finite.
func (t *Trainer) save() error {
	if t.settings.Checkpoint == "" || t.Done() == t.saved {
		return nil
	}
	atomicfile.RemoveLeftovers(t.settings.Checkpoint)
	file, err := atomicfile.Create(t.settings.Checkpoint)
	if err != nil {
		return err
	}
	defer file.Discard()
	e, err := newEncoder(file, t.header())
	if err != nil {
		return err
	}
	for _, p := range slices.Concat(t.learned, t.ruled) {
		for _, v := range p.state() {
			values, err := v.Read()
			if err != nil {
				return err
			}
			if i := slices.IndexFunc(values, func(x float32) bool { return !(x >= -math.MaxFloat32 && x <= math.MaxFloat32) }); i >= 0 {
				return t.requireFinite("weight "+p.name, float64(values[i]))
			}
			if err := e.write(values); err != nil {
				return err
			}
		}
	}
	if err := e.finish(); err != nil {
		return err
	}
	if err := file.Commit(); err != nil {
		return err
	}
	t.saved = t.Done()
	return nil
}

func (t *Trainer) resume(ctx context.Context) error {
	path := t.settings.Checkpoint
	if path == "" {
		return t.startAfresh()
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is a folder or device, not a checkpoint; choose another path", path)
	}
	// A path that cannot be written is found out now, and not after hours.
	trial, failure := atomicfile.Create(path)
	if failure != nil {
		return failure
	}
	trial.Discard()
	if errors.Is(err, fs.ErrNotExist) {
		return t.startAfresh()
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if err := t.load(ctx, bufio.NewReader(file)); err != nil && ctx.Err() == nil {
		return unfitCheckpoint{fmt.Errorf("cannot resume from %s: %w", path, err)}
	}
	return ctx.Err()
}

type unfitCheckpoint struct{ cause error }

func (u unfitCheckpoint) Error() string { return u.cause.Error() + "; delete it to start afresh" }
func (u unfitCheckpoint) Unwrap() error { return u.cause }

func (t *Trainer) startAfresh() error {
	for _, p := range t.learned {
		zeros := make([]float32, p.count())
		if err := errors.Join(p.mean.Write(zeros), p.square.Write(zeros)); err != nil {
			return err
		}
	}
	return nil
}

func (p parameter) count() int { return p.value.Axis().Capacity() * p.value.Channels() }

func (t *Trainer) load(ctx context.Context, file *bufio.Reader) error {
	d, h, err := newDecoder(file)
	if err != nil {
		return err
	}
	if err := h.matches(t.header()); err != nil {
		return err
	}
	if rate := h.Identity[rateKey]; rate != fmt.Sprint(t.settings.Rate) {
		t.formerRate = rate
	}
	switch done := len(h.Curve.Training); {
	case done > t.settings.Steps:
		return fmt.Errorf("it has taken %d steps, which is more than the %d asked for", done, t.settings.Steps)
	case done == t.settings.Steps && t.formerRate != "":
		return fmt.Errorf("it has taken all %d steps at a learning rate of %.30s, so another rate needs more --steps", done, t.formerRate)
	}
	for _, p := range slices.Concat(t.learned, t.ruled) {
		values := make([]float32, p.count())
		for _, v := range p.state() {
			if err := errors.Join(ctx.Err(), d.read(values)); err != nil {
				return err
			}
			if err := v.Write(values); err != nil {
				return err
			}
		}
	}
	t.curve, t.saved = h.Curve, len(h.Curve.Training)
	return d.finish()
}

func (h header) matches(want header) error {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(want.Identity)), slices.Sorted(maps.Keys(h.Identity))) {
		if its, now := h.Identity[name], want.Identity[name]; its != now && name != rateKey {
			return fmt.Errorf("it was made with %.40q as %.70q, not %.70q", name, its, now)
		}
	}
	if !slices.EqualFunc(h.Weights, want.Weights, func(a, b entry) bool {
		return a.Name == b.Name && a.Arrays == b.Arrays && slices.Equal(a.Shape, b.Shape)
	}) {
		return errors.New("its weights are those of another model")
	}
	return nil
}
