package jobs

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/internal/textfile"
)

func loadChapters(folder string) (*List, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", folder, textfile.WithoutPath(err))
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if extension := strings.ToLower(filepath.Ext(name)); (extension == ".txt" || extension == ".md") && name[0] != '.' && !entry.IsDir() {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s holds no .txt or .md file; give the folder that has the chapters", folder)
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(naturalKey(stem(a)), naturalKey(stem(b))) })
	r, total := &reader{name: folder}, 0
	for _, name := range names {
		if total += r.addChapter(filepath.Join(folder, name)); total > MaxFolderBytes {
			return nil, fmt.Errorf("%s holds more than the limit of %d MiB of text; split it", folder, MaxFolderBytes>>20)
		}
	}
	return r.finish()
}

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

var digits = regexp.MustCompile(`[0-9]+`)

// naturalKey puts each number's length before it, so that 2 sorts before 10.
func naturalKey(name string) string {
	return digits.ReplaceAllStringFunc(strings.ToLower(name), func(number string) string {
		number = strings.TrimLeft(number, "0")
		return fmt.Sprintf("%03d%s", len(number), number)
	})
}

func (r *reader) addChapter(path string) (size int) {
	r.list.Files = append(r.list.Files, path)
	file, err := os.Open(path)
	if err != nil {
		r.fault(path, "%v", textfile.WithoutPath(err))
		return 0
	}
	defer func() { _ = file.Close() }()
	content, err := r.decode(file, path, false)
	switch {
	case err != nil:
		r.faults = append(r.faults, err)
	case strings.TrimSpace(content) == "":
		r.warn("%s is empty, and is left out", path)
	default:
		// Nobody chose this id as one, so it is mended and not refused.
		id := strings.Map(func(r rune) rune {
			if unfitForName(r) {
				return '_'
			}
			return r
		}, stem(filepath.Base(path)))
		r.add(Item{ID: id, Text: strings.TrimRight(content, " \t\n"), Place: path})
	}
	return len(content)
}
