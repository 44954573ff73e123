package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, path, content string) *File {
	t.Helper()
	f, err := Create(path)
	check(t, err)
	t.Cleanup(f.Discard)
	_, err = f.Write([]byte(content))
	check(t, err)
	return f
}

func existing(t *testing.T) (dir, path string) {
	t.Helper()
	dir = t.TempDir()
	path = filepath.Join(dir, "out.wav")
	check(t, os.WriteFile(path, []byte("old content"), 0o666))
	return dir, path
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	check(t, err)
	if string(got) != want {
		t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

func wantEntries(t *testing.T, dir string, want ...string) {
	t.Helper()
	got, err := fs.Glob(os.DirFS(dir), "*")
	check(t, err)
	if !slices.Equal(got, want) {
		t.Errorf("%s holds %q, want %q", dir, got, want)
	}
}

func TestOldContentStaysUntilCommit(t *testing.T) {
	dir, path := existing(t)
	f := start(t, path, "new")
	wantContent(t, path, "old content")
	check(t, f.Commit())
	f.Discard()
	wantContent(t, path, "new")
	wantEntries(t, dir, "out.wav")
}

func TestDiscardLeavesNoTrace(t *testing.T) {
	dir, path := existing(t)
	start(t, filepath.Join(dir, "fresh.wav"), "new").Discard()
	f := start(t, path, "new")
	f.Discard()
	if f.Commit() == nil {
		t.Error("Commit succeeded after Discard")
	}
	wantContent(t, path, "old content")
	wantEntries(t, dir, "out.wav")
}

func TestBareNameIsInTheWorkingFolder(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	check(t, start(t, "out.wav", "new").Commit())
	wantContent(t, filepath.Join(dir, "out.wav"), "new")
}

func TestFailedRenameCleansUp(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out.wav")
	f := start(t, path, "new")
	check(t, os.MkdirAll(filepath.Join(path, "occupied"), 0o777))
	if err := f.Commit(); err == nil || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), ".tmp") {
		t.Errorf("got %v, want an error that names only the target", err)
	}
	wantEntries(t, dir, "out.wav")
}

func TestCreateRefusesAtOnce(t *testing.T) {
	dir, _ := existing(t)
	absent := filepath.Join(dir, "absent")
	for path, cause := range map[string]string{
		"":                                  "empty",
		dir:                                 "is a folder",
		filepath.Join(absent, "out.wav"):    "no folder " + absent,
		absent + string(filepath.Separator): "no folder " + absent,
	} {
		if _, err := Create(path); err == nil || !strings.Contains(err.Error(), "cannot write "+path) || !strings.Contains(err.Error(), cause) {
			t.Errorf("Create(%q) gave %v, want %q", path, err, cause)
		}
	}
	wantEntries(t, dir, "out.wav")
}

func TestReadOnlyFileIsRefused(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write to any file")
	}
	_, path := existing(t)
	check(t, os.Chmod(path, 0o444))
	if _, err := Create(path); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v, want fs.ErrPermission", err)
	}
}

func TestOnlyAPathsOwnLeftoversAreRemoved(t *testing.T) {
	folder := t.TempDir()
	killed, other := start(t, filepath.Join(folder, "a"), "half"), start(t, filepath.Join(folder, "b"), "whole")
	check(t, killed.file.Close())
	RemoveLeftovers(filepath.Join(folder, "a"))
	check(t, other.Commit())
	if left, err := os.ReadDir(folder); err != nil || len(left) != 1 || left[0].Name() != "b" {
		t.Errorf("the folder holds %v, %v", left, err)
	}
}
