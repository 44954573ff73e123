package jobs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/syrinx/syrinx/internal/nearest"
)

const minSpeed, maxSpeed = 0.25, 4

var fieldNames = []string{"id", "text", "voice", "ref", "ref_text", "speed", "seed"}

// fieldOf ignores case, spaces and punctuation, and knows upstream's names. It is empty for any other name.
func fieldOf(name string) string {
	switch bare := strings.Map(letterOrDigit, name); bare {
	case "id", "text", "voice", "ref", "speed", "seed":
		return bare
	case "reftext":
		return "ref_text"
	case "refaudio":
		return "ref"
	case "gentext":
		return "text"
	}
	return ""
}

func letterOrDigit(r rune) rune {
	if unicode.In(r, unicode.L, unicode.N) {
		return unicode.ToLower(r)
	}
	return -1
}

func (r *reader) ignore(place, name string) {
	const mostWarnings = 20
	if len(r.unknown) == mostWarnings || slices.Contains(r.unknown, name) {
		return
	}
	r.unknown = append(r.unknown, name)
	if meant, ok := nearest.Of(name, fieldNames); ok {
		r.warn("%s: %.40q is ignored; did you mean %s?", place, name, meant)
	} else {
		r.warn("%s: %.40q is ignored; the fields are %s", place, name, strings.Join(fieldNames, ", "))
	}
}

// A column with gaps turns its whole numbers into such as 7.0. Three zeros may be a thousand, and are refused.
var emptyFraction = regexp.MustCompile(`[.,]00?$`)

func (r *reader) addFields(place string, fields map[string]string) {
	field := func(name string) string { return strings.TrimSpace(fields[name]) }
	item := Item{ID: field("id"), Text: field("text"), Voice: field("voice"), Ref: r.locate(field("ref")), RefText: field("ref_text"), Place: place}
	if lower := strings.ToLower(item.Voice); strings.HasSuffix(strings.TrimSuffix(lower, ".json"), ".onnx") && !strings.HasPrefix(lower, "hf://") {
		item.Voice = r.locate(item.Voice)
	}
	switch {
	case item.Text == "":
		r.fault(place, "there is no text; add it, or remove the item")
	case item.Voice != "" && item.Ref != "":
		r.fault(place, "there is both a voice and a ref; keep one")
	case item.Voice != "" && item.RefText != "":
		r.fault(place, "ref_text goes with a ref, not with a voice; remove it")
	}
	if given := field("speed"); given != "" {
		speed, err := strconv.ParseFloat(strings.Replace(given, ",", ".", 1), 64)
		if item.Speed = speed; err != nil || !(speed >= minSpeed && speed <= maxSpeed) {
			r.fault(place, "the speed must be a number from %g to %d, not %.40q", minSpeed, maxSpeed, given)
		}
	}
	if given := field("seed"); given != "" {
		seed, err := strconv.ParseUint(emptyFraction.ReplaceAllString(given, ""), 10, 64)
		if item.Seed = &seed; err != nil {
			r.fault(place, "the seed must be a whole number of 0 or more, in plain digits, not %.40q", given)
		}
	}
	r.add(item)
}

// locate takes a path from the list's folder. It does not clean it, as that misreads ".." after a linked folder.
func (r *reader) locate(path string) string {
	if path == "" || filepath.IsAbs(path) || r.folder == "" || r.folder == "." {
		return path
	}
	return r.folder + string(filepath.Separator) + path
}
