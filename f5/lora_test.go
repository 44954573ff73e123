package f5

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func storedAdapter(t testing.TB) []byte {
	data, err := os.ReadFile("../testdata/stored/format1-lora.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readAdapter(t *testing.T, data []byte) (*LoRA, error) {
	path := filepath.Join(t.TempDir(), "lora.safetensors")
	must(t, os.WriteFile(path, data, 0o600))
	return ReadLoRA(path)
}

func TestDamagedAdaptersAreRefused(t *testing.T) {
	good := storedAdapter(t)
	with := func(old, replacement string) []byte { return bytes.Replace(good, []byte(old), []byte(replacement), 1) }
	for want, data := range map[string][]byte{
		"format version 2":              with(`version\":1`, `version\":2`),
		"no pair of matrices of rank 2": with(`rank\":1`, `rank\":2`),
		"alpha 0":                       with(`alpha\":4`, `alpha\":0`),
		"settings cannot be read":       with(`alpha\":4`, `alpha\":x`),
		"28 tensors make 13 pairs":      with("proj_out.lora_A", "proj_out.lora_C"),
		"is not a LoRA adapter":         with("f5-lora", "f5-dora"),
		"it holds NaN":                  binary.LittleEndian.AppendUint32(slices.Clone(good[:len(good)-4]), math.Float32bits(float32(math.NaN()))),
		"cannot read the adapter":       good[:len(good)/2],
	} {
		if _, err := readAdapter(t, data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzLoRA(f *testing.F) {
	f.Add(storedAdapter(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		l, err := readAdapter(t, data)
		if err != nil {
			return
		}
		for name, c := range l.changes {
			if len(c.up) != c.outputs*c.rank || len(c.down) != c.rank*c.inputs {
				t.Errorf("%s has %d and %d values for %d by %d by %d", name, len(c.up), len(c.down), c.outputs, c.rank, c.inputs)
			}
		}
	})
}
