package textfile

import (
	"bufio"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decoding follows a byte order mark. It waits for the first byte, and for more only if that may start one.
func Decoding(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	switch first, err := buffered.Peek(1); {
	case err != nil: // a terminal gives its end only once
		return failedReader{err}
	case first[0] < utf8.RuneSelf:
		return buffered
	}
	return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
}

type failedReader struct{ cause error }

func (f failedReader) Read([]byte) (int, error) { return 0, f.cause }

// ReadVerbatim follows a byte order mark, and changes no character, since any may be a token.
// It stops a byte past the limit, so that the caller can tell a text that is too long.
func ReadVerbatim(r io.Reader, limit int) (string, error) {
	var decoded strings.Builder
	if _, err := io.Copy(&decoded, io.LimitReader(Decoding(r), int64(limit)+1)); err != nil {
		return "", WithoutPath(err)
	}
	return decoded.String(), nil
}
