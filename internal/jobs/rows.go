package jobs

import (
	"iter"
	"strings"
)

type row struct {
	line  int
	cells []string
	// unclosed is set on a last row, in which a cell opens a quote that never ends.
	unclosed bool
}

// rows splits a table, and leaves out its blank rows. It is not encoding/csv, which either refuses the quotes of
// dialogue in a table that was typed, or with LazyQuotes lets one of them swallow the rows that follow.
func rows(content string, separator byte) iter.Seq[row] {
	return func(yield func(row) bool) {
		for line := 1; content != ""; {
			r, blank := row{line: line}, true
			for more := true; more; {
				cell, length, ok := nextCell(content, separator)
				if !ok {
					r.unclosed = true
					yield(r)
					return
				}
				r.cells, blank = append(r.cells, strings.TrimSpace(cell)), blank && strings.TrimSpace(cell) == ""
				more = length < len(content) && content[length] == separator
				length = min(length+1, len(content))
				line += strings.Count(content[:length], "\n")
				content = content[length:]
			}
			if !blank && !yield(r) {
				return
			}
		}
	}
}

// nextCell returns a cell, and the length up to the separator or line break that ends it.
func nextCell(s string, separator byte) (cell string, length int, ok bool) {
	ends := string([]byte{separator, '\n'})
	if quoted, found := strings.CutPrefix(strings.TrimLeft(s, " "), `"`); found {
		end := closingQuote(quoted)
		if end < 0 {
			return "", 0, false
		}
		if after := strings.TrimLeft(quoted[end+1:], " "); after == "" || strings.Contains(ends, after[:1]) {
			return strings.ReplaceAll(quoted[:end], `""`, `"`), len(s) - len(after), true
		}
		if strings.Contains(quoted[:end], "\n") {
			return "", 0, false
		}
		// The quotes are the text's own, as in: "Stop," she said.
	}
	if length = strings.IndexAny(s, ends); length < 0 {
		length = len(s)
	}
	return s[:length], length, true
}

func closingQuote(s string) int {
	for i := 0; i < len(s); i++ {
		if s[i] == '"' {
			if !strings.HasPrefix(s[i+1:], `"`) {
				return i
			}
			i++
		}
	}
	return -1
}
