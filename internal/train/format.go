package train

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"math"
)

// A checkpoint is the magic, the version, the header's length, the header as
// JSON, each entry's arrays of float32, and a CRC-32 of all that. Numbers are
// little-endian, and of 32 bits.
const (
	magic          = "SYRINXTR"
	version        = 1
	maxHeaderBytes = 128 << 20
)

var errDamaged = errors.New("it is truncated or damaged")

type header struct {
	Identity map[string]string `json:"identity"`
	Curve    Curve             `json:"curve"`
	Weights  []entry           `json:"weights"`
}

type entry struct {
	Name   string `json:"name"`
	Shape  []int  `json:"shape"`
	Arrays int    `json:"arrays"` // the values, and then any moments
}

type prefix struct {
	Magic                [len(magic)]byte
	Version, HeaderBytes uint32
}

type encoder struct {
	io.Writer
	sum hash.Hash32
}

func newEncoder(w io.Writer, h header) (encoder, error) {
	sum := crc32.NewIEEE()
	e := encoder{io.MultiWriter(w, sum), sum}
	text, err := json.Marshal(h)
	if err != nil {
		return e, err
	}
	if err := binary.Write(e, binary.LittleEndian, prefix{[len(magic)]byte([]byte(magic)), version, uint32(len(text))}); err != nil {
		return e, err
	}
	_, err = e.Write(text)
	return e, err
}

func (e encoder) write(values []float32) error { return binary.Write(e, binary.LittleEndian, values) }

func (e encoder) finish() error { return binary.Write(e, binary.LittleEndian, e.sum.Sum32()) }

type decoder struct {
	io.Reader
	sum hash.Hash32
}

func newDecoder(r io.Reader) (d decoder, h header, err error) {
	sum := crc32.NewIEEE()
	d = decoder{io.TeeReader(r, sum), sum}
	var p prefix
	if err := binary.Read(d, binary.LittleEndian, &p); err != nil || string(p.Magic[:]) != magic {
		return d, h, errors.New("it is not a training checkpoint")
	}
	if p.Version != version {
		return d, h, fmt.Errorf("its format is version %d, and this program reads version %d", p.Version, version)
	}
	if p.HeaderBytes > maxHeaderBytes {
		return d, h, errDamaged
	}
	text, err := io.ReadAll(io.LimitReader(d, int64(p.HeaderBytes)))
	if err != nil {
		return d, h, err
	}
	if json.Unmarshal(text, &h) != nil {
		return d, h, errDamaged
	}
	return d, h, nil
}

func (d decoder) read(values []float32) error {
	data := make([]byte, 4*len(values))
	_, err := io.ReadFull(d, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errDamaged
	}
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return err
}

func (d decoder) finish() error {
	want := d.sum.Sum32()
	rest, err := io.ReadAll(io.LimitReader(d, crc32.Size+1))
	if err == nil && (len(rest) != crc32.Size || binary.LittleEndian.Uint32(rest) != want) {
		return errDamaged
	}
	return err
}
