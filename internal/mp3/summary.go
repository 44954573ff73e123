package mp3

import "math"

// gaplessMark fills the field for the encoder's name. Readers trim the delay and padding only after a name that starts
// as LAME's or ffmpeg's does.
const gaplessMark = "LAME-like"

// Summary returns the silent "Info" frame that may go before the others, from which a reader learns the exact length.
// Its size never changes, so one made at the start can hold the place of the one made after Finish.
func (e *Encoder) Summary() []byte {
	size := int(e.bytesOf(1))
	fileBytes := int(min(int64(size)+e.bytesOf(e.frames), math.MaxInt32))
	var w bitWriter
	e.writeHeader(&w, size)
	w.padTo(e.dataStart())

	const hasFramesBytesIndexAndQuality, indexEntries = 0xF, 100
	w.bytes = append(w.bytes, "Info"...)
	w.put(hasFramesBytesIndexAndQuality, 32)
	w.put(int(e.frames), 32)
	w.put(fileBytes, 32)
	for percent := range indexEntries {
		w.put(percent*256/indexEntries, 8)
	}
	w.put(0, 32) // the quality

	const constantBitRate = 1
	w.bytes = append(w.bytes, gaplessMark...)
	w.put(constantBitRate, 8)
	w.padTo(len(w.bytes) + 10) // no low-pass, peak, replay gain or flags
	w.put(e.kilobits, 8)
	w.put(encoderDelay, 12)
	w.put(int(max(0, e.padding())), 12)
	w.put(0, 32) // no gain or preset
	w.put(fileBytes, 32)
	w.put(int(e.checksum), 16)
	w.put(int(crc16(0, w.bytes)), 16)
	w.padTo(size)
	return w.bytes
}

// crc16 continues a CRC-16/ARC.
func crc16(sum uint16, data []byte) uint16 {
	for _, b := range data {
		sum ^= uint16(b)
		for range 8 {
			sum = sum>>1 ^ 0xA001*(sum&1)
		}
	}
	return sum
}
