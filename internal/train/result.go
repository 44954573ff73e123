package train

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/gofrs/flock"

	"github.com/syrinx/syrinx/internal/atomicfile"
	"github.com/syrinx/syrinx/internal/setting"
)

// MarkKey is where a result's metadata names its run. [weights.Description] writes the same key.
const MarkKey = "syrinx.run"

// markBytes is how far into a safetensors file its metadata is looked for. It sorts near the start.
const markBytes = 4096

// A Result is the files that a finished run writes.
type Result struct {
	// Weights is the path of a safetensors file, whose metadata holds a mark of the run.
	Weights string
	// Companions are the content of the files that go with it, by path.
	Companions map[string][]byte
}

// markOf names a model by the losses that led to it, with which its checkpoint starts.
func markOf(losses []float32) string {
	hash := sha256.New()
	_ = binary.Write(hash, binary.LittleEndian, losses) // a hash takes all that it is given
	return fmt.Sprintf("%d:%.16x", len(losses), hash.Sum(nil))
}

var storedMark = regexp.MustCompile(`"` + regexp.QuoteMeta(MarkKey) + `":"((\d{1,9}):[0-9a-f]+)"`)

func cameFrom(path string, losses []float32) bool {
	match := storedMark.FindSubmatch(startOf(path, markBytes))
	if match == nil {
		return false
	}
	steps, _ := strconv.Atoi(string(match[2]))
	return steps <= len(losses) && markOf(losses[:steps]) == string(match[1])
}

// lock keeps a second run from sharing the files.
func (r Result) lock() (unlock func(), _ error) {
	folder, name := filepath.Split(r.Weights)
	lock := flock.New(folder+"."+name+".lock", flock.SetPermissions(0o666))
	// Where the file system has no locks, the last check before writing must do.
	if locked, err := lock.TryLock(); err == nil && !locked {
		return nil, fmt.Errorf("another run is training %s; wait for it, or give --output another path", r.Weights)
	}
	return func() {
		// Windows cannot remove a file that is open, and elsewhere it is safer to.
		if removed := os.Remove(lock.Path()) == nil; lock.Unlock() == nil && !removed {
			_ = os.Remove(lock.Path())
		}
	}, nil
}

// checkReplaceable refuses files that were edited, or put there from another run.
func (r Result) checkReplaceable(losses []float32) error {
	const remedy = "move it away, or give another path"
	if IsPresent(r.Weights) && !cameFrom(r.Weights, losses) {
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

// HasMetadata reports whether a safetensors file has that key in its metadata.
func HasMetadata(path, key string) bool {
	return bytes.Contains(startOf(path, markBytes), []byte(`"`+key+`":`))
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
