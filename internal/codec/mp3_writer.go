package codec

import (
	"encoding/binary"
	"io"
	"slices"
	"unicode"
	"unicode/utf16"

	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/mp3"
)

type mp3Writer struct {
	w       io.Writer
	rewrite rewriter
	encoder *mp3.Encoder
	tag     []byte
	encoded []byte
}

func newMP3Writer(w io.Writer, rate int, tags audio.Tags) (Writer, error) {
	m := &mp3Writer{w: w, rewrite: rewriterOf(w), encoder: mp3.NewEncoder(rate), tag: id3Tag(tags)}
	return m, m.send(m.header())
}

// header has a summary only where it can be put right at the end.
func (m *mp3Writer) header() []byte {
	if m.rewrite == nil {
		return m.tag
	}
	return slices.Concat(m.tag, m.encoder.Summary())
}

func (m *mp3Writer) send(b []byte) (err error) {
	if len(b) > 0 {
		_, err = m.w.Write(b)
	}
	return err
}

func (m *mp3Writer) Write(samples []float32) error {
	m.encoded = m.encoder.Append(m.encoded[:0], samples)
	return m.send(m.encoded)
}

func (m *mp3Writer) Close() error {
	if err := m.send(m.encoder.Finish(nil)); err != nil || m.rewrite == nil {
		return err
	}
	return m.rewrite(m.header())
}

// id3Tag is of version 2.3, which more players read than 2.4.
func id3Tag(tags audio.Tags) []byte {
	var body []byte
	add := func(id string, content []byte) {
		body = binary.BigEndian.AppendUint32(append(body, id...), uint32(len(content)))
		body = append(append(body, 0, 0), content...)
	}
	if tags.Software != "" {
		add("TENC", id3Text("", tags.Software))
	}
	if tags.Comment != "" {
		add("COMM", id3Text("eng", "", tags.Comment)) // with no description
	}
	if body == nil {
		return nil
	}
	n := len(body)
	return append([]byte{'I', 'D', '3', 3, 0, 0, byte(n >> 21 & 127), byte(n >> 14 & 127), byte(n >> 7 & 127), byte(n & 127)}, body...)
}

// id3Text is a frame's content: the encoding, a language if the frame has one, and terminated strings.
func id3Text(language string, texts ...string) []byte {
	const latin1, utf16WithMark = 0, 1
	narrow, wide := append([]byte{latin1}, language...), append([]byte{utf16WithMark}, language...)
	isASCII := true
	for _, text := range texts {
		narrow = append(append(narrow, text...), 0)
		for _, unit := range utf16.Encode([]rune("\uFEFF" + text + "\x00")) {
			wide = binary.LittleEndian.AppendUint16(wide, unit)
		}
		isASCII = isASCII && !slices.ContainsFunc([]rune(text), func(r rune) bool { return r > unicode.MaxASCII })
	}
	if isASCII {
		return narrow
	}
	return wide
}
