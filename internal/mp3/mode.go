package mp3

// A version has the value by which a frame's header names it.
type version int

const (
	mpeg25 version = 0
	mpeg2  version = 2
	mpeg1  version = 3
)

// A mode is how one sample rate is coded.
type mode struct {
	rate, kilobits      int
	version             version
	rateCode, speedCode int // the header's names for the rate and the kilobits
	bands               []int
}

// The bit rates leave over five bits for each sample of speech up to 24 kHz, which is why no model of hearing is needed.
// At 8 kHz that is ample even with one table for all bands, whose edges are unlike those of any other rate.
var modes = []mode{
	{8000, 48, mpeg25, 2, 6, nil},
	{11025, 64, mpeg25, 0, 8, bands16000},
	{12000, 64, mpeg25, 1, 8, bands16000},
	{16000, 96, mpeg2, 2, 10, bands16000},
	{22050, 128, mpeg2, 0, 12, bands16000},
	{24000, 128, mpeg2, 1, 12, bands24000},
	{32000, 128, mpeg1, 2, 9, bands32000},
	{44100, 128, mpeg1, 0, 9, bands44100},
	{48000, 128, mpeg1, 1, 9, bands48000},
}

// modeFor takes the lowest rate that loses nothing of the given one, or else the highest.
func modeFor(rate int) mode {
	for _, m := range modes {
		if m.rate >= rate {
			return m
		}
	}
	return modes[len(modes)-1]
}

func (m mode) granules() int {
	if m.version == mpeg1 {
		return 2
	}
	return 1
}

func (m mode) frameSamples() int { return m.granules() * lines }

// bytesOf is the size of so many frames. Some have a byte of padding, which keeps the bit rate exact.
func (m mode) bytesOf(frames int64) int64 {
	return frames * int64(m.frameSamples()*m.kilobits*125) / int64(m.rate)
}

// dataStart is the size of a frame's header and side information.
func (m mode) dataStart() int {
	if m.version == mpeg1 {
		return 4 + 17
	}
	return 4 + 9
}

func (m mode) writeHeader(w *bitWriter, frameBytes int) {
	const sync, layerIII, noChecksum, mono = 0x7FF, 1, 1, 3
	w.put(sync, 11)
	w.put(int(m.version), 2)
	w.put(layerIII, 2)
	w.put(noChecksum, 1)
	w.put(m.speedCode, 4)
	w.put(m.rateCode, 2)
	w.put(frameBytes-int(m.bytesOf(1)), 1)
	w.put(0, 1) // private
	w.put(mono, 2)
	w.put(0, 6) // no stereo tools, copyright marks or emphasis
}
