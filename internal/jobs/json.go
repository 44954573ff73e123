package jobs

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"unicode"
)

var jsonOpening = regexp.MustCompile(`^(\[\s*)?\{\s*"`)

// jsonLines also takes objects that are spread over lines, or are in one array.
func (r *reader) jsonLines(content string) {
	const between = " \t\n,"
	rest, line := content, 1
	advance := func(to string) {
		line += strings.Count(rest[:len(rest)-len(to)], "\n")
		rest = to
	}
	if inner, ok := strings.CutPrefix(strings.TrimLeft(content, between), "["); ok && strings.HasSuffix(strings.TrimSpace(inner), "]") {
		advance(inner)
		rest = strings.TrimSuffix(strings.TrimRight(rest, between), "]")
	}
	for advance(strings.TrimLeft(rest, between)); rest != ""; advance(strings.TrimLeft(rest, between)) {
		var object json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(rest))
		if err := decoder.Decode(&object); err != nil {
			r.fault(r.place(line), `this is not valid JSON (%v); write each item as {"text": "…"}`, err)
			// The next item is taken to be the next line that opens with a brace.
			const mostFaults = 100 // each may have read to the end
			next := strings.Index(rest, "\n{")
			if next < 0 || len(r.faults) >= mostFaults {
				return
			}
			advance(rest[next:])
			continue
		}
		r.addObject(r.place(line), object)
		advance(rest[decoder.InputOffset():])
	}
}

// addObject goes through valid JSON a field at a time, since a map would hide one that is repeated.
func (r *reader) addObject(place string, object []byte) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.UseNumber()
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		r.fault(place, `this is not a JSON object; write each item as {"text": "…"}`)
		return
	}
	fields := map[string]string{}
	for decoder.More() {
		key, _ := decoder.Token()
		name, _ := key.(string)
		var value any
		if err := decoder.Decode(&value); err != nil {
			r.fault(place, "%v", err)
			return
		}
		field := fieldOf(name)
		if field == "" {
			r.ignore(place, name)
			continue
		}
		if _, repeated := fields[field]; repeated {
			r.fault(place, "%s is given twice; keep one", field)
		}
		switch value := value.(type) {
		case nil:
		case string:
			// Other formats refuse these as they are decoded. A terminal's colour codes would be spoken.
			if i := strings.IndexFunc(value, isControl); i >= 0 {
				r.fault(place, "%s holds the control character %U; remove it", field, []rune(value[i:])[0])
			}
			fields[field] = value
		case json.Number:
			fields[field] = value.String()
		default:
			r.fault(place, "%s must be a string or a number", field)
			return
		}
	}
	r.addFields(place, fields)
}

func isControl(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
