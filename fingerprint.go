package syrinx

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/syrinx/syrinx/internal/device"
	"github.com/syrinx/syrinx/internal/hub"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/textfile"
)

// Fingerprint returns a digest of all in the options that decides cloned speech:
// the content of the model, its adapter, its vocabulary and its vocoder, the
// variant, NoEMA and the precision. Paths and the device do not count. It
// downloads the files that are missing, and opens no device.
func Fingerprint(ctx context.Context, o Options) (string, error) {
	choice, err := device.Choose(o.Device, o.Precision, o.Threads)
	if err != nil {
		return "", err
	}
	parts, err := o.locate()
	if err != nil {
		return "", err
	}
	c, err := fetchCloner(ctx, parts, o)
	if err != nil {
		return "", unavailable(ctx, err)
	}
	defer func() { _ = c.close() }()
	path := c.modelFile.Path()
	paths := []string{path, c.vocoderFile.Path()}
	if extension := filepath.Ext(path); strings.EqualFold(extension, ".json") {
		paths = append(paths, strings.TrimSuffix(path, extension)+".bin") // a bundle's data
	}
	if o.LoRA != "" {
		paths = append(paths, o.LoRA)
	}
	contents, err := checksums(ctx, paths...)
	if err != nil {
		return "", unavailable(ctx, err)
	}
	return digestOf("model", contents, c.vocabulary.Text(), c.config.UnmaskedText, c.config.RotaryHeads, c.variantUnknown, o.NoEMA, choice.Precision), nil
}

// Fingerprint returns a digest of all in the voice that decides its speech. For
// a clone that is the recording, the given transcript and the speed. For a
// preset it is the files, which are downloaded if missing, the speaker, the
// speed and the precision in the options. Names and paths do not count.
func (v *Voice) Fingerprint(ctx context.Context, o Options) (string, error) {
	switch {
	case v.clip != nil:
		return digestOf("clone", v.clip.checksum, v.clip.transcript, v.speed), nil
	case v.preset == nil:
		return "", setting.Invalid("the voice is empty; get one from OpenVoice, LoadVoice or NewVoice")
	}
	choice, err := device.Choose(o.Device, o.Precision, o.Threads)
	if err != nil {
		return "", err
	}
	network, err := o.catalog().Network(ctx, v.preset.files)
	if err != nil {
		return "", unavailable(ctx, err)
	}
	contents, err := checksums(ctx, v.preset.files.Config, network)
	if err != nil {
		return "", unavailable(ctx, err)
	}
	return digestOf("preset", contents, v.preset.speaker, v.speed, dense(choice.Precision)), nil
}

func digestOf(fields ...any) string {
	hash := sha256.New()
	for _, field := range fields {
		_, _ = fmt.Fprintf(hash, "%q\n", fmt.Sprint(field))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func checksums(ctx context.Context, paths ...string) (sums []string, err error) {
	for _, path := range paths {
		sum, err := checksum(ctx, path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, textfile.WithoutPath(err))
		}
		sums = append(sums, sum)
	}
	return sums, nil
}

// checksum returns a file's SHA-256, which in the hub's cache is the name of a large one's blob.
func checksum(ctx context.Context, path string) (string, error) {
	if blob, err := filepath.EvalSymlinks(path); err == nil && filepath.Base(filepath.Dir(blob)) == "blobs" && hub.IsCached(path) {
		if sum, err := hex.DecodeString(filepath.Base(blob)); err == nil && len(sum) == sha256.Size {
			return hex.EncodeToString(sum), nil
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
