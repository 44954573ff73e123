package weights

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/half"
	"github.com/syrinx/syrinx/internal/quant"
)

// Write streams the set to w as a converted file. Each weight is stored as
// [graph.Weight.StoredAs] said, or else as float32. The function progress is
// called with the bytes written so far, and those of the whole file.
func (s Set) Write(ctx context.Context, w io.Writer, d Description, progress func(done, total int64)) error {
	return s.write(ctx, w, d.metadata(), progress)
}

// WritePlain streams weights that have no storage of their own to w, as ordinary float32 safetensors.
func (s Set) WritePlain(ctx context.Context, w io.Writer, metadata map[string]string) error {
	return s.write(ctx, w, metadata, nil)
}

func (s Set) write(ctx context.Context, w io.Writer, metadata map[string]string, progress func(done, total int64)) error {
	tensors := s.inFileOrder()
	header, dataBytes, err := encodeHeader(tensors, metadata)
	if err != nil {
		return err
	}
	done, total := int64(0), int64(len(header))+dataBytes
	emit := func(data []byte) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
		done += int64(len(data))
		if progress != nil {
			progress(done, total)
		}
		return nil
	}
	if err := emit(header); err != nil {
		return err
	}
	for _, t := range tensors {
		write := t.writeFloats
		if t.Precision.Quantized() {
			write = t.writeCodes
		}
		if err := write(emit); err != nil {
			return err
		}
	}
	return nil
}

// An outgoing tensor is a weight on its way to a file.
type outgoing struct {
	graph.Storage
	name     string
	shape    []int
	elements int
	source   graph.Source
}

// inFileOrder puts f16 last. All else is whole words, so every tensor is aligned.
func (s Set) inFileOrder() []outgoing {
	var words, halves []outgoing
	for _, name := range slices.Sorted(maps.Keys(s)) {
		t := outgoing{Storage: graph.Storage{Precision: graph.F32}, name: name, shape: s[name].Shape(), elements: 1}
		if storage, own := s[name].Storage(); own {
			t.Storage = storage
		}
		t.source = s[name].Source()
		for _, length := range t.shape {
			t.elements *= length
		}
		if t.Precision == graph.F16 {
			halves = append(halves, t)
		} else {
			words = append(words, t)
		}
	}
	return append(words, halves...)
}

func encodeHeader(tensors []outgoing, metadata map[string]string) (header []byte, dataBytes int64, err error) {
	entries := map[string]any{metadataName: metadata}
	add := func(name, dtype string, width int, shape ...int) {
		entry, size := safetensorsEntry{DType: dtype, Shape: []int64{}}, int64(width)
		for _, length := range shape {
			entry.Shape, size = append(entry.Shape, int64(length)), size*int64(length)
		}
		entry.Offsets = []uint64{uint64(dataBytes), uint64(dataBytes + size)}
		entries[name], dataBytes = entry, dataBytes+size
	}
	for _, t := range tensors {
		switch t.Precision {
		case graph.F32:
			add(t.name, "F32", 4, t.shape...)
		case graph.F16:
			add(t.name, "F16", 2, t.shape...)
		default:
			add(t.name, codeTypes[t.Precision], 1, t.shape[0], t.shape[1]*t.Precision.Bits()/8)
			add(t.name+scalesSuffix, "F32", 4, t.shape[0], t.shape[1]/t.Group)
		}
	}
	index, err := json.Marshal(entries)
	const alignment = 8
	index = append(index, bytes.Repeat([]byte(" "), -len(index)&(alignment-1))...)
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(index))), index...), dataBytes, err
}

func (t outgoing) writeFloats(emit func([]byte) error) error {
	values, halves := make([]float32, min(t.elements, blockElements)), make([]uint16, min(t.elements, blockElements))
	var data []byte
	for first := 0; first < t.elements; first += len(values) {
		values = values[:min(len(values), t.elements-first)]
		err := t.source.ReadAt(values, first)
		if err = cmp.Or(err, t.checkRange(values)); err != nil {
			return err
		}
		if data = data[:0]; t.Precision == graph.F32 {
			data = appendFloats(data, values)
		} else {
			half.Narrow(halves, values)
			for _, bits := range halves[:len(values)] {
				data = binary.LittleEndian.AppendUint16(data, bits)
			}
		}
		if err := emit(data); err != nil {
			return err
		}
	}
	return nil
}

// writeCodes holds the scales back until the codes are out.
func (t outgoing) writeCodes(emit func([]byte) error) error {
	size := max(blockElements/t.Group, 1) * t.Group
	values, codes, scales := make([]float32, size), make([]int8, size), make([]float32, t.elements/t.Group)
	var data []byte
	for first := 0; first < t.elements; first += size {
		n := min(size, t.elements-first)
		blockScales := scales[first/t.Group:][:n/t.Group]
		var err error
		if coded, ready := t.source.(graph.QuantizedSource); ready {
			err = coded.ReadCodes(codes[:n], blockScales, first)
		} else if err = t.source.ReadAt(values[:n], first); err == nil {
			quant.Quantize(codes[:n], blockScales, values[:n], t.Storage)
		}
		if err = cmp.Or(err, t.checkRange(blockScales)); err != nil {
			return err
		}
		data = appendCodes(data[:0], codes[:n], t.Precision)
		if err := emit(data); err != nil {
			return err
		}
	}
	return emit(appendFloats(nil, scales))
}

// checkRange refuses values that would be stored as NaN or as an infinity.
func (t outgoing) checkRange(values []float32) error {
	const halfOverflow = 65520
	limit := float32(math.Inf(1))
	if t.Precision == graph.F16 {
		limit = halfOverflow
	}
	for _, value := range values {
		if !(value < limit && value > -limit) {
			return fmt.Errorf("tensor %q holds %g, which cannot be stored as %v; the checkpoint may be damaged", t.name, value, t.Precision)
		}
	}
	return nil
}

func appendFloats(data []byte, values []float32) []byte {
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
	}
	return data
}

func appendCodes(data []byte, codes []int8, precision graph.Precision) []byte {
	if precision == graph.Int4 {
		for i := 0; i < len(codes); i += 2 {
			data = append(data, byte(codes[i]+nibbleBias)|byte(codes[i+1]+nibbleBias)<<4)
		}
		return data
	}
	for _, code := range codes {
		data = append(data, byte(code))
	}
	return data
}
