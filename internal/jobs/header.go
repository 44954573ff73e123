package jobs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const (
	// headerRows is how far down a header is looked for, past titles and notes.
	headerRows = 20
	// noSeparator cannot be in decoded text. A table of one column is split by it, and so keeps its commas.
	noSeparator = 0
)

var separatorLine = regexp.MustCompile(`(?i)^\s*"?sep=([\t!#-/:-@^|~])"?[,;\t]*\n`)

var prose = regexp.MustCompile(`[,;] |[.!?]$`)

type header struct {
	row
	separator byte
	fields    []string // of each column; empty for one that is ignored
	known     int
}

func headerOf(r row, separator byte) header {
	h := header{row: r, separator: separator}
	for _, cell := range r.cells {
		field := fieldOf(cell)
		if h.fields = append(h.fields, field); field != "" {
			h.known++
		}
	}
	return h
}

// filled counts the cells that are not empty.
func (r row) filled() (count int) {
	for _, cell := range r.cells {
		if cell != "" {
			count++
		}
	}
	return count
}

// beats takes the header that names the most fields. A later row that is no wider
// and has other cells too is data, such as: id,Enter your ID,text.
func (h header) beats(other header) bool {
	if other.known > 0 && h.line > other.line && h.filled() <= other.filled() && h.known < h.filled() {
		return false
	}
	return cmp.Or(h.known-other.known, other.line-h.line, len(h.cells)-len(other.cells)) > 0
}

// findHeader returns the best row and separator that name a text field.
func findHeader(content string) (best header) {
	separators := []byte(",;\t|")
	if match := separatorLine.FindStringSubmatch(content); match != nil {
		separators = []byte(match[1])
	}
	for _, separator := range separators {
		count := 0
		for r := range rows(content, separator) {
			if count++; count > headerRows {
				break
			}
			if h := headerOf(r, separator); slices.Contains(h.fields, "text") && h.beats(best) {
				best = h
			}
		}
	}
	if len(best.cells) == 1 {
		best.separator = noSeparator
	}
	return best
}

// looksLikeTable asks more of a header that names only the text, since a sentence may have that word between commas.
func looksLikeTable(content string) bool {
	h, count := findHeader(content), 0
	if h.known != 1 || h.filled() == 1 {
		return h.known > 1
	}
	if first, _, _ := strings.Cut(content, "\n"); prose.MatchString(first) {
		return false
	}
	for r := range rows(content, h.separator) {
		if count++; count > headerRows {
			break
		}
		if len(r.cells) != len(h.cells) || count == 1 && r.line != h.line {
			return false
		}
	}
	return count > 1
}
