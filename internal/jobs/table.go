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

type header struct {
	row
	separator byte
	fields    []string // of each column; empty for one that is ignored
	known     int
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
			h := header{row: r, separator: separator}
			for _, cell := range r.cells {
				if h.fields = append(h.fields, fieldOf(cell)); fieldOf(cell) != "" {
					h.known++
				}
			}
			if slices.Contains(h.fields, "text") && h.beats(best) {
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

func (r *reader) table(content string) {
	h := findHeader(content)
	if h.known == 0 {
		if strings.TrimSpace(content) != "" {
			r.fault(r.place(1), "no column is headed text; add a header row such as id,text or give --jobs-format lines")
		}
		return
	}
	r.checkHeader(h)
	for row := range rows(content, h.separator) {
		place := r.place(row.line)
		switch {
		case row.line < h.line && h.filled() > 1 && row.filled() >= h.filled():
			r.warn("%s: the row is above the header on line %d, and is left out", place, h.line)
		case row.line <= h.line:
		case row.unclosed:
			r.fault(place, `a cell opens a quote that is not closed; close it, and write a quote inside a cell as ""`)
		case h.known > 1 && slices.EqualFunc(row.cells, h.cells, strings.EqualFold): // where tables were joined
		case len(row.cells) > len(h.cells) && strings.Join(row.cells[len(h.cells):], "") != "":
			r.count++
			r.fault(place, "there are %d cells, and the header has %d; put double quotes round a cell that holds %q", len(row.cells), len(h.cells), h.separator)
		default:
			r.addRow(place, h, row.cells)
		}
	}
}

func (r *reader) checkHeader(h header) {
	seen := map[string]bool{}
	for i, field := range h.fields {
		if field != "" && seen[field] {
			r.fault(r.place(h.line), "two columns are headed %s; keep one", field)
		} else if field == "" && h.cells[i] != "" {
			r.ignore(r.place(h.line), h.cells[i])
		}
		seen[field] = true
	}
}

func (r *reader) addRow(place string, h header, cells []string) {
	fields := map[string]string{}
	for i, cell := range cells[:min(len(cells), len(h.fields))] {
		if fields[h.fields[i]] = cell; cell != "" && h.cells[i] == "" {
			r.ignore(place, "a column with no heading")
		}
		// Typing a tab in a spreadsheet leaves the cell, so these are rows that a quotation of dialogue runs over.
		if _, rest, _ := strings.Cut(cell, "\n"); h.separator == '\t' && strings.Contains(rest, "\t") {
			r.fault(place, `a cell opens a quote that is closed only in a later row; put quotes round the cell, and write a quote inside it as ""`)
		}
	}
	r.addFields(place, fields)
}
