package f5

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/textfile"
	"github.com/syrinx/syrinx/weights"
)

// An adapter is a converted file of this kind. docs/training-speech.md describes it.
const (
	loraKind    = "f5-lora"
	loraVersion = 1

	weightSuffix, downSuffix, upSuffix = ".weight", ".lora_A.weight", ".lora_B.weight"

	maxRank, maxAlpha = 256, 4096
	maxLoRAValues     = 1 << 28
)

type loraSettings struct {
	Version int          `json:"version"`
	Rank    int          `json:"rank"`
	Alpha   float64      `json:"alpha"`
	Base    Architecture `json:"base"`
	Digest  string       `json:"base_digest"`
	Variant *loraVariant `json:"variant,omitempty"`
}

type loraVariant struct {
	UnmaskedText bool `json:"unmasked_text"`
	RotaryHeads  int  `json:"rotary_heads"`
}

func (s loraSettings) scale() float32 { return float32(s.Alpha / float64(s.Rank)) }

// ValidateLoRA returns a wrong-usage error for a rank or an alpha that is out of range.
func ValidateLoRA(rank int, alpha float64) error {
	switch {
	case rank < 1 || rank > maxRank:
		return setting.Invalid("the rank is %d; it must be from 1 to %d", rank, maxRank)
	case !(alpha > 0 && alpha <= maxAlpha):
		return setting.Invalid("alpha is %g; it must be above 0 and at most %d", alpha, maxAlpha)
	}
	return nil
}

// A LoRA is a low-rank change to some of a model's matrices. See [Config].
type LoRA struct {
	loraSettings
	path, vocabulary string
	changes          map[string]lowRank // by the name of the matrix
}

// ReadLoRA reads into memory an adapter that tts train wrote.
func ReadLoRA(path string) (*LoRA, error) {
	file, err := weights.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the adapter %s: %w", path, textfile.WithoutPath(err))
	}
	defer func() { _ = file.Close() }()
	l := &LoRA{path: path, changes: map[string]lowRank{}}
	d := file.Description()
	switch {
	case d == nil || d.Model != loraKind:
		return nil, fmt.Errorf("%s is not a LoRA adapter; give one that tts train wrote", path)
	case json.Unmarshal([]byte(d.Config), &l.loraSettings) != nil && l.Version <= loraVersion:
		err = errors.New("its settings cannot be read")
	case l.Version > loraVersion:
		return nil, fmt.Errorf("the adapter %s has format version %d, and this release of Syrinx reads up to %d; update Syrinx", path, l.Version, loraVersion)
	case l.Version < 1 || ValidateLoRA(l.Rank, l.Alpha) != nil:
		err = fmt.Errorf("it has version %d, rank %d and alpha %g", l.Version, l.Rank, l.Alpha)
	case l.Variant != nil && l.Variant.RotaryHeads < 0:
		err = fmt.Errorf("it has %d rotary heads", l.Variant.RotaryHeads)
	default:
		l.vocabulary = d.Vocabulary
		err = l.readPairs(file.Under(""))
	}
	if err != nil {
		return nil, fmt.Errorf("the adapter %s is damaged: %w; copy or train it again", path, err)
	}
	return l, nil
}

// TrainedAs returns the UnmaskedText and RotaryHeads that the adapter was trained with, if it says.
func (l *LoRA) TrainedAs() (config Config, known bool) {
	if l.Variant == nil {
		return config, false
	}
	return Config{UnmaskedText: l.Variant.UnmaskedText, RotaryHeads: l.Variant.RotaryHeads}, true
}

func (l *LoRA) readPairs(set weights.Set) error {
	var count int64
	for _, name := range slices.Sorted(maps.Keys(set)) {
		layer, isDown := strings.CutSuffix(name, downSuffix)
		if !isDown {
			continue
		}
		down, up := set[name], set[layer+upSuffix]
		if up == nil || len(down.Shape()) != 2 || len(up.Shape()) != 2 || down.Shape()[0] != l.Rank || up.Shape()[1] != l.Rank {
			return fmt.Errorf("%q has no pair of matrices of rank %d", layer, l.Rank)
		}
		if count += product64(down.Shape()) + product64(up.Shape()); count > maxLoRAValues {
			return fmt.Errorf("it has more than %d values", maxLoRAValues)
		}
		change := lowRank{rank: l.Rank, outputs: up.Shape()[0], inputs: down.Shape()[1]}
		var err error
		if change.down, err = finiteValues(down, 1); err == nil {
			change.up, err = finiteValues(up, l.scale())
		}
		if err != nil {
			return fmt.Errorf("%q: %w", layer, err)
		}
		l.changes[layer+weightSuffix] = change
	}
	if len(set) == 0 || len(set) != 2*len(l.changes) {
		return fmt.Errorf("its %d tensors make %d pairs", len(set), len(l.changes))
	}
	return nil
}

func finiteValues(w *graph.Weight, scale float32) ([]float32, error) {
	values, err := w.Values()
	if err != nil {
		return nil, err
	}
	for i := range values {
		if values[i] *= scale; !(math.Abs(float64(values[i])) <= math.MaxFloat32) {
			return nil, fmt.Errorf("it holds %g", values[i])
		}
	}
	return values, nil
}
