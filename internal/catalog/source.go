package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/internal/hub"
	"github.com/syrinx/syrinx/internal/nearest"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/textfile"
	"github.com/syrinx/syrinx/weights"
)

var checkpointExtensions = []string{".safetensors", ".pt", ".pth", ".ckpt", ".bin"}

// A source is a file on this machine or on the hub.
type source struct {
	local  string
	remote hub.File
}

func (s source) isLocal() bool { return s.local != "" }

func (s source) String() string {
	if s.isLocal() {
		return s.local
	}
	return s.remote.String()
}

func (s source) sibling(name string) source {
	if s.isLocal() {
		return source{local: filepath.Join(filepath.Dir(s.local), name)}
	}
	s.remote.Path = path.Join(path.Dir(s.remote.Path), name)
	return s
}

func isHubAddress(s string) bool { return strings.HasPrefix(s, "hf://") }

// parseSource reads a path or an hf:// address.
func parseSource(s string) (source, error) {
	if !isHubAddress(s) {
		return source{local: s}, nil
	}
	file, err := hub.ParseURL(s)
	if err != nil {
		return source{}, setting.Invalid("%w", err)
	}
	return source{remote: file}, nil
}

// findCheckpoint reads a file, a folder or an hf:// address. The role and the
// names that would also have done are for its errors.
func findCheckpoint(role, given string, names []string) (source, error) {
	s, err := parseSource(given)
	if err != nil || !s.isLocal() {
		return s, err
	}
	info, err := os.Stat(given)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if meant, ok := nearest.Of(given, names); ok {
			return source{}, fmt.Errorf("there is no %s %s; did you mean %s?", role, given, meant)
		}
		return source{}, fmt.Errorf("there is no %s %s; give a file, a folder, hf://owner/repo/path or one of %s", role, given, strings.Join(names, ", "))
	case err != nil:
		return source{}, fmt.Errorf("cannot read the %s %s: %w", role, given, textfile.WithoutPath(err))
	case !info.IsDir():
		return s, nil
	}
	found, err := filesIn(given, checkpointExtensions)
	if len(found) > 1 {
		found = slices.DeleteFunc(found, isAdapter)
	}
	switch {
	case err != nil:
		return source{}, fmt.Errorf("cannot read the %s %s: %w", role, given, textfile.WithoutPath(err))
	case len(found) == 0:
		return source{}, fmt.Errorf("the %s folder %s holds no checkpoint (%s); give the file itself", role, given, strings.Join(checkpointExtensions, ", "))
	case len(found) > 1:
		return source{}, fmt.Errorf("the %s folder %s holds %d checkpoints; give one, such as %s", role, given, len(found), found[0])
	}
	return source{local: found[0]}, nil
}

func isAdapter(path string) bool {
	file, err := weights.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return file.Description() != nil && file.Description().Model == "f5-lora"
}

// filesIn passes over hidden files, such as the "._" twins that macOS leaves on shared disks.
func filesIn(folder string, extensions []string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var found []string
	for _, entry := range entries {
		file := filepath.Join(folder, entry.Name())
		if !hasExtension(file, extensions) || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			found = append(found, file)
		}
	}
	return found, err
}

func hasExtension(name string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func namesOf[T any](published map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(published)), ", ")
}
