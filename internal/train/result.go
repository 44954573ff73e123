package train

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/syrinx/syrinx/internal/atomicfile"
	"github.com/syrinx/syrinx/internal/setting"
)

// markBytes is how far into a safetensors file its metadata is looked for. It sorts near the start.
const markBytes = 4096

// A Result is the files that a finished run writes.
type Result struct {
	// Weights is the path of a safetensors file, whose metadata holds the run's [Mark].
	Weights string
	// Companions are the content of the files that go with it, by path.
	Companions map[string][]byte
}

// Mark is the same for a run and for any that can carry it on.
func Mark(task Task, settings Settings) string {
	identity := settings.identity(task.Identity)
	delete(identity, rateKey)
	text, _ := json.Marshal(identity)
	return fmt.Sprintf("%.16x", sha256.Sum256(text))
}

// checkReplaceable refuses files that were edited, or put there from another run.
func (r Result) checkReplaceable(mark string) error {
	const remedy = "move it away, or give another path"
	if IsPresent(r.Weights) && !HasMetadata(r.Weights, mark) {
		return setting.Invalid("--output would overwrite %s, which is not from the run that its checkpoint holds; %s", r.Weights, remedy)
	}
	for _, path := range slices.Sorted(maps.Keys(r.Companions)) {
		if want := r.Companions[path]; IsPresent(path) && !bytes.Equal(startOf(path, len(want)+1), want) {
			return setting.Invalid("--output would overwrite %s, which is not as training writes it; %s", path, remedy)
		}
	}
	return nil
}

// Write leaves the weights to the last, so that a folder that has them is whole.
func (r Result) Write(weights func(io.Writer) error) error {
	for path, content := range r.Companions {
		err := atomicfile.Write(path, func(w io.Writer) error {
			_, err := w.Write(content)
			return err
		})
		if err != nil {
			return err
		}
	}
	return atomicfile.Write(r.Weights, weights)
}

// IsPresent reports whether there is anything at the path to lose.
func IsPresent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

// HasMetadata reports whether a safetensors file has the text as a key or a value.
func HasMetadata(path, text string) bool {
	return bytes.Contains(startOf(path, markBytes), []byte(`"`+text+`"`))
}

// startOf returns what it can read of a file, up to a size.
func startOf(path string, size int) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, int64(size)))
	return start
}
