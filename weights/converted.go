package weights

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/syrinx/syrinx/graph"
)

// A converted file is safetensors with these keys in its metadata. The format is
// described in docs/quantisation.md.
const (
	formatVersion = 1

	versionKey    = "syrinx.version"
	modelKey      = "syrinx.model"
	precisionKey  = "syrinx.precision"
	configKey     = "syrinx.config"
	vocabularyKey = "syrinx.vocabulary"
	runKey        = "syrinx.run"

	scalesSuffix = ".scales"

	// maxMetadataBytes holds a vocabulary of 1 MiB, however JSON escapes it.
	maxMetadataBytes = 8 << 20
)

var codeTypes = map[graph.Precision]string{graph.Int8: "I8", graph.Int4: "U8"}

// A Description is what a converted file says about its model.
type Description struct {
	// Model names the family, such as "f5".
	Model string
	// Precision is the one that was asked for. Some weights may be wider.
	Precision graph.Precision
	// Config is a JSON object, whose keys are the family's own.
	Config string
	// Vocabulary is the text of the model's list of tokens.
	Vocabulary string
	// Run, if it is not empty, marks the training run that wrote the file.
	Run string
}

func (d Description) metadata() map[string]string {
	all := map[string]string{
		versionKey: strconv.Itoa(formatVersion), modelKey: d.Model, precisionKey: d.Precision.String(),
		configKey: d.Config, vocabularyKey: d.Vocabulary,
	}
	if d.Run != "" {
		all[runKey] = d.Run
	}
	return all
}

// parseDescription returns nil for the metadata of any other program.
func parseDescription(metadata []byte) (*Description, error) {
	var raw map[string]json.RawMessage
	if json.Unmarshal(metadata, &raw) != nil || raw[versionKey] == nil {
		return nil, nil
	}
	var missing []string
	text := func(key string) (value string) {
		if json.Unmarshal(raw[key], &value) != nil || value == "" {
			missing = append(missing, key)
		}
		return value
	}
	// The version comes first, since a later one may change all the rest.
	switch version, err := strconv.Atoi(text(versionKey)); {
	case err != nil || version < 1:
		return nil, damaged("its format version is %.40q", raw[versionKey])
	case version > formatVersion:
		return nil, fmt.Errorf("it has format version %d, and this release of Syrinx reads up to %d; update Syrinx, or convert the model again", version, formatVersion)
	case len(metadata) > maxMetadataBytes:
		return nil, fmt.Errorf("its metadata is over the limit of %d MiB", maxMetadataBytes>>20)
	}
	d := &Description{Model: text(modelKey), Config: text(configKey), Vocabulary: text(vocabularyKey)}
	precision := text(precisionKey)
	if raw[runKey] != nil {
		d.Run = text(runKey)
	}
	if len(missing) > 0 {
		return nil, damaged("its metadata has no text for %s", strings.Join(missing, ", "))
	}
	for _, d.Precision = range []graph.Precision{graph.F16, graph.Int8, graph.Int4} {
		if d.Precision.String() == precision {
			return d, nil
		}
	}
	return nil, damaged("its precision is %.40q", precision)
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the converted model is damaged: "+format+"; convert it again", args...)
}

// addCodedTensors joins each tensor of codes to its scales, which it takes out of tensors.
func addCodedTensors(tensors map[string]*Tensor, src origin, entries []safetensorsEntry, dataStart int64) error {
	for _, entry := range entries {
		for precision, dtype := range codeTypes {
			if entry.DType != dtype {
				continue
			}
			t, err := newCodedTensor(src, entry, precision, tensors[entry.name+scalesSuffix], dataStart)
			if err != nil {
				return damaged("tensor %q: %w", entry.name, err)
			}
			tensors[entry.name] = t
			delete(tensors, entry.name+scalesSuffix)
		}
	}
	return nil
}

func newCodedTensor(src origin, entry safetensorsEntry, precision graph.Precision, scales *Tensor, dataStart int64) (*Tensor, error) {
	start := dataStart + int64(entry.Offsets[0])
	t, err := newTensor(src, entry.name, encodingOther, entry.Shape, start)
	switch {
	case err != nil:
		return nil, err
	case len(t.Shape) != 2 || t.elements == 0 || uint64(t.elements) != entry.Offsets[1]-entry.Offsets[0]:
		return nil, fmt.Errorf("its shape %v is not that of a matrix of its %d bytes", t.Shape, entry.Offsets[1]-entry.Offsets[0])
	case scales == nil || scales.decoder != nil:
		return nil, errors.New("it has no scales")
	}
	perByte := 8 / precision.Bits()
	t.Shape[1], t.elements = t.Shape[1]*perByte, t.elements*perByte
	outputs, inputs := t.Shape[0], t.Shape[1]
	groups := max(scales.elements/outputs, 1)
	if !slices.Equal(scales.Shape, []int{outputs, groups}) || inputs%(groups*graph.GroupMultiple) != 0 {
		return nil, fmt.Errorf("scales of %v do not divide %v into groups that are multiples of %d", scales.Shape, t.Shape, graph.GroupMultiple)
	}
	t.decoder = &codedMatrix{
		storage: graph.Storage{Precision: precision, Group: inputs / groups},
		inputs:  inputs,
		codes:   rowMajorCodes(src, start, precision),
		scales:  scales,
	}
	return t, nil
}
