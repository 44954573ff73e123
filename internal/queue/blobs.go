package queue

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/syrinx/syrinx/internal/abandon"
)

// A blob is stored as several objects. The client sends an object as fast as it can, and a server drops what it
// cannot write in time; and after a lost connection only one part is sent again.
const partBytes = 4 << 20

// What a blob's name is prefixed with, so that a report can name nothing but a result.
const inputs, results = "input", "result"

var errDamaged = errors.New("it is missing, or does not match its checksum")

func partName(shelf, name string, offset int64) string {
	return fmt.Sprintf("%s.%s.%d", shelf, name, offset/partBytes)
}

func (c *channel) upload(ctx context.Context, shelf, name string, r io.Reader) (blob, error) {
	b, hash := blob{Name: name}, sha256.New()
	var part bytes.Buffer
	for {
		part.Reset()
		n, err := part.ReadFrom(io.TeeReader(io.LimitReader(r, partBytes), hash))
		if err != nil || n == 0 {
			b.SHA256 = hex.EncodeToString(hash.Sum(nil))
			return b, err
		}
		err = c.try(ctx, func(ctx context.Context) error {
			_, err := c.objects.PutBytes(ctx, partName(shelf, name, b.Size), part.Bytes())
			return err
		})
		if err != nil {
			return b, err
		}
		b.Size += n
	}
}

// download writes no more than the blob's size. What it wrote is to be believed only if it succeeds.
func (c *channel) download(ctx context.Context, shelf string, b blob, w io.Writer) error {
	hash := sha256.New()
	for offset := int64(0); offset < b.Size; offset += partBytes {
		size := min(partBytes, b.Size-offset)
		var part []byte
		err := c.try(ctx, func(ctx context.Context) (err error) {
			// Reading an object heeds its context's deadline, but not its cancellation.
			part, err = abandon.When(ctx, func() ([]byte, error) { return c.readPart(ctx, partName(shelf, b.Name, offset), size) })
			return err
		})
		if isAny(err, jetstream.ErrObjectNotFound, jetstream.ErrDigestMismatch, jetstream.ErrBadObjectMeta, jetstream.ErrInvalidDigestFormat) {
			return errDamaged
		}
		if err != nil {
			return err
		}
		if _, err := io.MultiWriter(w, hash).Write(part); err != nil {
			return err
		}
	}
	if hex.EncodeToString(hash.Sum(nil)) != b.SHA256 {
		return errDamaged
	}
	return nil
}

func (c *channel) readPart(ctx context.Context, name string, size int64) ([]byte, error) {
	// Get would follow a link into any other store on the server.
	info, err := c.objects.GetInfo(ctx, name)
	if err != nil {
		return nil, err
	}
	if info.Size != uint64(size) || info.Opts != nil && info.Opts.Link != nil {
		return nil, errDamaged
	}
	object, err := c.objects.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = object.Close() }()
	part, err := io.ReadAll(io.LimitReader(object, size+1))
	if err == nil && int64(len(part)) != size {
		err = errDamaged
	}
	return part, err
}

func (c *channel) downloadFile(ctx context.Context, shelf string, b blob, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(c.download(ctx, shelf, b, file), file.Close())
}

// discard frees a result's space early. What it misses goes with the store.
func (c *channel) discard(ctx context.Context, b *blob) {
	for offset := int64(0); b != nil && b.valid(maxBlobBytes) && offset < b.Size; offset += partBytes {
		if c.objects.Delete(ctx, partName(results, b.Name, offset)) != nil {
			return
		}
	}
}
