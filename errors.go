package syrinx

import (
	"context"
	"errors"

	"github.com/syrinx/syrinx/internal/setting"
)

var (
	// ErrInvalidSetting matches the errors for a field of [Options] or [Request]
	// that is out of range, as opposed to a fault in a text, a file or a device.
	ErrInvalidSetting = setting.ErrInvalid
	// ErrUnavailable matches the errors that are no fault of a request: a model
	// cannot be fetched or loaded, or the device is lost.
	ErrUnavailable = errors.New("a model or the device is unavailable")
	// ErrClosed is returned by an [Engine] that has been closed.
	ErrClosed = errors.New("the engine is closed")
)

type unavailableError struct{ error }

func (unavailableError) Is(target error) bool { return target == ErrUnavailable }

func (u unavailableError) Unwrap() error { return u.error }

// unavailable makes an error match ErrUnavailable, unless it only says that the call was stopped.
func unavailable(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || errors.Is(err, ErrClosed) {
		return err
	}
	return unavailableError{err}
}
