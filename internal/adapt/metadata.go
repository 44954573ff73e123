package adapt

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/text"
	"github.com/syrinx/syrinx/internal/textfile"
)

const (
	maxMetadataBytes = text.MaxBytes
	// headerLines is how far down a header is looked for, past titles and notes.
	headerLines = 20
)

var lineEnding = regexp.MustCompile("\r\n?|\n")

// A row is a line of a metadata.csv.
type row struct {
	line        int
	file, words string
}

// A layout says how the lines are divided.
type layout struct {
	separator            rune
	columns, file, words int
}

func readMetadata(path string) (clips []*clip, err error) {
	content, err := textfile.Load(path, maxMetadataBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	rows, err := parseMetadata(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	lines := lineEnding.Split(content, headerLines+1)
	l, first := findHeader(lines)
	for i, line := range lines[:max(first-1, 0)] {
		if cells := split(line, l.separator); len(cells) > max(l.file, l.words) && cells[l.file] != "" && locate(cells[l.file], filepath.Dir(path)) != "" {
			return nil, fmt.Errorf("%s: line %d lists a clip above the header on line %d; move the header to the top", path, i+1, first)
		}
	}
	for _, r := range rows {
		found := locate(r.file, filepath.Dir(path))
		if found == "" {
			return nil, fmt.Errorf("%s: line %d: there is no clip %.200q, beside it or in its wavs folder; correct or remove the line", path, r.line, r.file)
		}
		clips = append(clips, &clip{path: found, transcript: r.words})
	}
	return clips, nil
}

// parseMetadata takes a line at a time, so that a stray quotation mark cannot swallow the lines after it.
func parseMetadata(content string) (rows []row, err error) {
	lines := lineEnding.Split(content, -1)
	l, first := findHeader(lines)
	for i := first; i < len(lines); i++ {
		cells := split(lines[i], l.separator)
		if strings.Join(cells, "") == "" {
			continue
		}
		switch {
		case len(cells) <= max(l.file, l.words) || cells[l.file] == "":
			return nil, fmt.Errorf("line %d is %.60q; it should be a clip's path, a %c and its words, on one line", i+1, lines[i], l.separator)
		case l.separator != '|' && strings.Join(cells[min(l.columns, len(cells)):], "") != "":
			return nil, fmt.Errorf("line %d has more columns than the header; put its text in quotation marks", i+1)
		case !text.Speakable(cells[l.words]):
			return nil, fmt.Errorf("line %d: the clip %.200q has no text; write its words, or remove the line", i+1, cells[l.file])
		case len(cells[l.words]) > syrinx.MaxTranscriptBytes:
			return nil, fmt.Errorf("line %d: the text is over the limit of %d bytes; give only the clip's words", i+1, syrinx.MaxTranscriptBytes)
		case len(rows) == maxClips:
			return nil, fmt.Errorf("it lists more than the limit of %d clips; give a part of it", maxClips)
		}
		rows = append(rows, row{i + 1, cells[l.file], cells[l.words]})
	}
	if len(rows) == 0 {
		err = fmt.Errorf("the data set is empty; give each clip a line such as %s", "wavs/one.wav|Its words.")
	}
	return rows, err
}

// findHeader returns the layout and the first line of data. Only a header can
// bring another separator than upstream's, as a spreadsheet would save it.
func findHeader(lines []string) (layout, int) {
	names := strings.NewReplacer(" ", "_", "-", "_")
	for i, line := range lines[:min(len(lines), headerLines)] {
		for _, separator := range "|,;\t" {
			cells := split(strings.ToLower(line), separator)
			column := func(name string) int {
				return slices.IndexFunc(cells, func(cell string) bool { return names.Replace(cell) == name })
			}
			if l := (layout{separator, len(cells), column("audio_file"), column("text")}); l.file >= 0 && l.words >= 0 {
				return l, i + 1
			}
		}
	}
	return layout{separator: '|', words: 1}, 0
}

// split takes quotation marks for the text's own, unless they are valid CSV.
func split(line string, separator rune) []string {
	cells := strings.Split(line, string(separator))
	if strings.Contains(line, `"`) {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
		if unquoted, err := reader.Read(); err == nil {
			cells = unquoted
		}
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

// locate returns the file that a row means, or "". Upstream's lists name it in full, from the
// list's folder, or as LJSpeech does: with no extension, in a folder called wavs.
func locate(name, folder string) string {
	for _, name := range []string{name, strings.ReplaceAll(name, `\`, "/")} {
		places := []string{filepath.Join(folder, name), filepath.Join(folder, "wavs", name)}
		if rest, fromHome := strings.CutPrefix(name, "~/"); fromHome {
			home, _ := os.UserHomeDir()
			places = append(places, filepath.Join(home, rest))
		} else if filepath.IsAbs(name) {
			places = []string{name}
		}
		for _, extension := range slices.Concat([]string{""}, audioExtensions) {
			if i := slices.IndexFunc(places, func(place string) bool { return isFile(place + extension) }); i >= 0 {
				return places[i] + extension
			}
		}
	}
	return ""
}
