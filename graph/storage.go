package graph

// Precision is the type in which matrices are stored. All other tensors, and
// all sums, are float32.
type Precision int

// The storage types.
const (
	F16 Precision = iota
	F32
	Int8
	Int4
)

// Bits returns the size of one stored value, without its share of a scale.
func (p Precision) Bits() int { return [...]int{16, 32, 8, 4}[p] }

// String returns "f16", "f32", "int8" or "int4".
func (p Precision) String() string { return [...]string{"f16", "f32", "int8", "int4"}[p] }

// Quantized reports whether values are integer codes that share scales.
func (p Precision) Quantized() bool { return p == Int8 || p == Int4 }

// GroupMultiple is what the size of a quantisation group is a multiple of.
const GroupMultiple = 32

// Storage is a precision and, if it is quantised, the number of consecutive
// inputs that share a scale. A value is then code·scale, with codes from −127
// to 127, or from −8 to 7.
type Storage struct {
	Precision Precision
	Group     int
}

// StorageFor returns how a weight of that shape is stored at the precision: as
// F16 if it is to be quantised and is not a matrix of whole groups.
func StorageFor(p Precision, shape []int) Storage {
	if !p.Quantized() {
		return Storage{Precision: p}
	}
	if wide := (Storage{p, 2 * GroupMultiple}); p == Int8 && wide.fits(shape) {
		return wide
	}
	if narrow := (Storage{p, GroupMultiple}); narrow.fits(shape) {
		return narrow
	}
	return Storage{Precision: F16}
}

func (s Storage) fits(shape []int) bool {
	return !s.Precision.Quantized() || len(shape) == 2 && s.Group > 0 && s.Group%GroupMultiple == 0 && shape[1]%s.Group == 0
}

// A QuantizedSource holds codes and scales, which a back end takes as they are
// instead of quantising the values again.
type QuantizedSource interface {
	Source
	Storage() Storage
	// ReadCodes fills whole groups, starting with the element at index first.
	ReadCodes(codes []int8, scales []float32, first int) error
}

// StoredAs returns the same weight with a storage of its own, or with F16 if
// that storage does not fit its shape.
func (w *Weight) StoredAs(s Storage) *Weight {
	if !s.fits(w.shape) {
		s = Storage{Precision: F16}
	}
	return &Weight{shape: w.shape, source: w.source, storage: &s, pieces: []weightPiece{{Weight: w}}}
}

// Storage returns the weight's own storage, if it has one: from
// [Weight.StoredAs], or else from a [QuantizedSource].
func (w *Weight) Storage() (s Storage, own bool) {
	if w.storage != nil {
		return *w.storage, true
	}
	if source, ok := w.source.(QuantizedSource); ok {
		return *w.StoredAs(source.Storage()).storage, true
	}
	return Storage{}, false
}

// Source returns where the weight's values come from. It is a [QuantizedSource]
// only if its codes have the weight's own storage.
func (w *Weight) Source() Source {
	_, source := w.stored(F16)
	return source
}

// stored returns the storage in a session of that precision, and a source that
// is a QuantizedSource only if its codes are the ones to store.
func (w *Weight) stored(p Precision) (Storage, Source) {
	storage, own := w.Storage()
	if !own || p == F32 {
		storage = StorageFor(p, w.shape)
	}
	if source, ok := w.source.(QuantizedSource); ok && source.Storage() != storage {
		return storage, sourceFunc(source.ReadAt)
	}
	return storage, w.source
}
