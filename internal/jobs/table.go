package jobs

import (
	"slices"
	"strings"
)

func (r *reader) table(content string) {
	h := findHeader(content)
	if h.known == 0 {
		if strings.TrimSpace(content) != "" {
			r.fault(r.place(1), "no column is headed text; add a header row such as id,text or give --jobs-format lines")
		}
		return
	}
	r.checkHeader(h)
	belowText := false // a row that might have been the header
	for row := range rows(content, h.separator) {
		place := r.place(row.line)
		switch {
		case row.line < h.line:
			if belowText || h.filled() > 1 && row.filled() >= h.filled() {
				r.warn("%s: the row is above the header on line %d, and is left out", place, h.line)
			}
			belowText = belowText || slices.Contains(headerOf(row, h.separator).fields, "text")
		case row.line == h.line:
		case row.unclosed:
			r.fault(place, `a cell opens a quote that is not closed; close it, and write a quote inside a cell as ""`)
		case h.known > 1 && slices.EqualFunc(row.cells, h.cells, strings.EqualFold): // where tables were joined
		case len(row.cells) > len(h.cells) && strings.Join(row.cells[len(h.cells):], "") != "":
			r.count++
			r.fault(place, "there are %d cells, and the header has %d; put double quotes round a cell that holds %q", len(row.cells), len(h.cells), h.separator)
		default:
			if other := headerOf(row, h.separator); other.known > h.known && slices.Contains(other.fields, "text") {
				r.warn("%s: the row looks like a header, and is spoken; if it is one, remove line %d", place, h.line)
			}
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
