// Package jobs reads lists of things to say: JSON Lines, tables, plain lines, subtitles and folders of chapters.
package jobs

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/text"
	"github.com/syrinx/syrinx/internal/textfile"
)

// Limits on a list.
const (
	MaxBytes       = text.MaxBytes
	MaxFolderBytes = 64 << 20
	MaxItems       = 100_000
)

// An Item is one thing to say. What it leaves empty falls to the defaults.
type Item struct {
	ID, Text            string
	Voice, Ref, RefText string
	Speed               float64
	Seed                *uint64
	// Start and End are the seconds of a subtitle. End is zero for any other item.
	Start, End float64
	// Place is its file and line, for messages.
	Place string
}

// A List has been checked as a whole: its ids are distinct and safe as the names of files.
type List struct {
	Items []Item
	// Files are those that it was read from.
	Files    []string
	Warnings []string
}

// Faults are all that is wrong with a list, each with its place.
type Faults []error

func (f Faults) Error() string {
	if len(f) == 1 {
		return f[0].Error()
	}
	return fmt.Sprintf("%v (the first of %d faults)", f[0], len(f))
}

var parsers = map[string]func(*reader, string){
	"jsonl": (*reader).jsonLines, "csv": (*reader).table, "tsv": (*reader).table, "lines": (*reader).lines,
	"srt": (*reader).subtitles, "vtt": (*reader).webVTT,
}

var extensionFormats = map[string]string{
	".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".srt": "srt", ".vtt": "vtt",
}

// Load reads a file or a folder. An empty format is told from the extension, or else from the content.
func Load(path, format string) (*List, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, textfile.WithoutPath(err))
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		if format != "" {
			return nil, setting.Invalid("--jobs-format is for a file, and %s is a folder; leave it out", path)
		}
		return loadChapters(path)
	}
	r := &reader{name: path, folder: filepath.Dir(path), list: List{Files: []string{path}}}
	return r.read(file, cmp.Or(format, extensionFormats[strings.ToLower(filepath.Ext(path))]))
}

// Read is Load for a stream, whose paths are relative to the working folder.
func Read(source io.Reader, name, format string) (*List, error) {
	return (&reader{name: name}).read(source, format)
}

// A reader gathers the items and the faults of one list.
type reader struct {
	name, folder string
	list         List
	faults       Faults

	count   int               // of items, the faulty included
	places  map[string]string // of each folded id
	unknown []string          // the fields that have been warned of
}

func (r *reader) read(source io.Reader, format string) (*List, error) {
	if format != "" && parsers[format] == nil {
		return nil, setting.Invalid("--jobs-format must be jsonl, csv, tsv, lines, srt or vtt, not %.40q", format)
	}
	content, err := r.decode(source, r.name, true)
	if err != nil {
		return nil, err
	}
	parsers[cmp.Or(format, formatOf(content))](r, content)
	return r.finish()
}

// formatOf is for names such as .txt, which is also what Excel gives a table of Unicode text.
func formatOf(content string) string {
	content = strings.TrimSpace(content)
	first, rest, _ := strings.Cut(content, "\n")
	switch {
	case jsonOpening.MatchString(content):
		return "jsonl"
	case webVTTOpening.MatchString(first) && strings.Contains(rest, "-->"):
		return "vtt"
	case cueTimes.MatchString(first) || cueTimes.MatchString(rest):
		return "srt"
	case looksLikeTable(content):
		return "csv"
	}
	return "lines"
}

func (r *reader) lines(content string) {
	for i, line := range strings.Split(content, "\n") {
		if strings.TrimSpace(line) != "" {
			r.add(Item{Text: strings.TrimSpace(line), Place: r.place(i + 1)})
		}
	}
}

func (r *reader) place(line int) string { return fmt.Sprintf("%s, line %d", r.name, line) }

func (r *reader) fault(place, format string, args ...any) {
	if len(r.faults) < MaxItems {
		r.faults = append(r.faults, fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...)))
	}
}

func (r *reader) warn(format string, args ...any) {
	r.list.Warnings = append(r.list.Warnings, fmt.Sprintf(format, args...))
}

// add numbers an item that has no id. The width is fixed, so that a longer list renames nothing.
func (r *reader) add(item Item) {
	if r.count++; r.count > MaxItems {
		return
	}
	item.ID = cmp.Or(item.ID, fmt.Sprintf("%04d", r.count))
	if err := r.claim(item.ID, item.Place); err != nil {
		r.fault(item.Place, "%v", err)
	}
	r.list.Items = append(r.list.Items, item)
}

func (r *reader) finish() (*List, error) {
	switch {
	case r.count > MaxItems:
		return nil, fmt.Errorf("%s has more than the limit of %d items; split it", r.name, MaxItems)
	case len(r.faults) > 0:
		return nil, r.faults
	case len(r.list.Items) == 0:
		return nil, fmt.Errorf("%s holds nothing to speak; give a list with at least one item", r.name)
	}
	return &r.list, nil
}
