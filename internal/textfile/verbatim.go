package textfile

import (
	"bufio"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decoding follows a byte order mark. It holds back a short start only if that may be one.
func Decoding(r io.Reader) io.Reader { return &decoding{source: r} }

type decoding struct {
	source  io.Reader
	started bool
}

func (d *decoding) Read(p []byte) (int, error) {
	if !d.started {
		buffered := bufio.NewReader(d.source)
		first, err := buffered.Peek(1)
		if err != nil {
			return 0, err
		}
		if d.source, d.started = buffered, true; first[0] >= utf8.RuneSelf {
			d.source = transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
		}
	}
	return d.source.Read(p)
}

// ReadVerbatim follows a byte order mark, and changes no character, since any may be a token.
// It stops a byte past the limit, so that the caller can tell a text that is too long.
func ReadVerbatim(r io.Reader, limit int) (string, error) {
	var decoded strings.Builder
	if _, err := io.Copy(&decoded, io.LimitReader(Decoding(r), int64(limit)+1)); err != nil {
		return "", WithoutPath(err)
	}
	return decoded.String(), nil
}
