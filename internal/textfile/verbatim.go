package textfile

import (
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadVerbatim follows a byte order mark, and changes no character, since any may be a token.
// It stops a byte past the limit, so that the caller can tell a text that is too long.
func ReadVerbatim(r io.Reader, limit int) (string, error) {
	var decoded strings.Builder
	if _, err := io.Copy(&decoded, io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), int64(limit)+1)); err != nil {
		return "", WithoutPath(err)
	}
	return decoded.String(), nil
}
