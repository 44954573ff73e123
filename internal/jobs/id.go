package jobs

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// ManifestName is the file that stands beside the items' own.
const ManifestName = "manifest.jsonl"

// maxIDBytes leaves room for an extension in the 255 bytes that file systems allow.
const maxIDBytes = 240

// Windows takes these for devices, whatever extension follows.
var deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)`)

func unfitForName(r rune) bool {
	return strings.ContainsRune(`/\:*?"<>|`, r) || r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp)
}

// fold gives one form to the ids that macOS or Windows would take for the same file.
func fold(id string) string {
	return norm.NFD.String(cases.Fold().String(strings.ToUpper(norm.NFD.String(id))))
}

// claim applies every system's rules everywhere, so that a folder of results can be copied to any.
func (r *reader) claim(id, place string) error {
	if len(id) > maxIDBytes {
		return fmt.Errorf("the id %.30q… is longer than %d bytes; shorten it", id, maxIDBytes)
	}
	if i := strings.IndexFunc(id, unfitForName); i >= 0 {
		unfit, _ := utf8.DecodeRuneInString(id[i:])
		return fmt.Errorf("the id %q names a file in the output folder, so it cannot hold %q; change it", id, unfit)
	}
	folded := fold(id)
	switch earlier, taken := r.places[folded]; {
	case strings.HasPrefix(id, "."):
		return fmt.Errorf("the id %q names a file in the output folder, so it cannot start with a dot; change it", id)
	case deviceName.MatchString(id):
		return fmt.Errorf("the id %q is the name of a device on Windows; change it", id)
	case folded == ManifestName:
		return fmt.Errorf("the id %q is the name of the manifest; change it", id)
	case taken:
		return fmt.Errorf("the id %q is a duplicate of that at %s; give each its own, differing in more than case", id, earlier)
	}
	if r.places == nil {
		r.places = map[string]string{}
	}
	r.places[folded] = place
	return nil
}
