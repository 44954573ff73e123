package cli

import (
	"context"
	"io"
	"slices"

	"github.com/syrinx/syrinx/internal/abandon"
)

// An impatientWriter gives up on a pipe that nobody reads, once its context ends.
type impatientWriter struct {
	ctx context.Context
	w   io.Writer
}

func (w impatientWriter) Write(p []byte) (int, error) {
	p = slices.Clone(p) // the write may outlive this call
	return abandon.When(w.ctx, func() (int, error) { return w.w.Write(p) })
}

// Impatient leaves alone what can seek: that is a file, which never stalls and whose header can be mended.
func Impatient(ctx context.Context, w io.Writer) io.Writer {
	if file, ok := w.(io.Seeker); ok {
		if _, err := file.Seek(0, io.SeekCurrent); err == nil {
			return w
		}
	}
	return impatientWriter{ctx, w}
}
