// Package atomicfile replaces a file all at once, so that a failure or an
// interruption leaves no partial file and spares the old one.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const maxLinks = 40

// File is new content on its way to a path.
type File struct {
	file     *os.File
	path     string // as the caller spelt it, for messages
	target   string // what Commit renames to; empty when writing directly
	err      error  // the first failed write
	finished bool
}

// Create starts a temporary file beside path, so a path that cannot be written
// is found out before any work is done. An existing file's permissions are
// kept, and a symbolic link is followed. A device or pipe cannot be replaced,
// and is written directly.
func Create(path string) (*File, error) {
	f := &File{path: path}
	if err := f.open(); err != nil {
		return nil, f.describe(err)
	}
	return f, nil
}

func (f *File) open() error {
	if f.path == "" {
		return errors.New("the path is empty")
	}
	info, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f.openTemporary(0o666)
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder")
	}

	// For a regular file this is only a check: renaming would override its
	// being read-only.
	if f.file, err = os.OpenFile(f.path, os.O_WRONLY, 0); err != nil || !info.Mode().IsRegular() {
		return err
	}
	if err := f.file.Close(); err != nil {
		return err
	}
	if err := f.openTemporary(info.Mode().Perm()); err != nil {
		return err
	}
	// This undoes the umask. File systems without permissions may refuse.
	_ = f.file.Chmod(info.Mode().Perm())
	return nil
}

func (f *File) openTemporary(permissions fs.FileMode) (err error) {
	if f.target, err = followLinks(f.path); err != nil {
		return err
	}
	folder, name := filepath.Split(f.target)
	f.file, err = os.OpenFile(folder+temporaryPrefix(name)+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no folder %s: %w", filepath.Clean(folder), fs.ErrNotExist)
	}
	return err
}

// temporaryPrefix has a checksum, as the name itself may leave no room.
func temporaryPrefix(name string) string {
	return fmt.Sprintf(".%08x-", crc32.ChecksumIEEE([]byte(name)))
}

// RemoveLeftovers deletes what killed processes had written on its way to path.
func RemoveLeftovers(path string) {
	target, _ := followLinks(path)
	folder, name := filepath.Split(target)
	entries, _ := os.ReadDir(folder + ".")
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), temporaryPrefix(name)) && strings.HasSuffix(entry.Name(), ".tmp") {
			_ = os.Remove(folder + entry.Name())
		}
	}
}

// followLinks returns where a chain of links ends, even if nothing is there
// yet. It never cleans a path, as that misreads ".." after a linked folder.
func followLinks(path string) (string, error) {
	for range maxLinks {
		if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, nil
		}
		next, err := os.Readlink(path)
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(next) {
			folder, _ := filepath.Split(path)
			next = folder + next
		}
		path = next
	}
	return "", errors.New("too many symbolic links")
}

// Write adds to the new content. Once a write has failed, so will Commit.
func (f *File) Write(p []byte) (int, error) {
	if f.err != nil {
		return 0, f.err
	}
	n, err := f.file.Write(p)
	if err != nil {
		f.err = f.describe(err)
	}
	return n, f.err
}

// Seek moves within the new content, so that a header can be completed. It
// fails for a device or pipe, which does not spoil Commit.
func (f *File) Seek(offset int64, whence int) (int64, error) {
	if f.target == "" {
		return 0, f.describe(errors.ErrUnsupported)
	}
	position, err := f.file.Seek(offset, whence)
	if err != nil {
		return 0, f.describe(err)
	}
	return position, nil
}

// Commit flushes the new content to disk and puts it in place. If it fails,
// the new content is discarded.
func (f *File) Commit() error {
	defer f.Discard()
	if f.err != nil {
		return f.err
	}
	if err := f.publish(); err != nil {
		return f.describe(err)
	}
	f.finished = true
	return nil
}

func (f *File) publish() error {
	if f.target == "" {
		return f.file.Close()
	}
	if err := f.file.Sync(); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	if err := f.file.Close(); err != nil {
		return err
	}
	return os.Rename(f.file.Name(), f.target)
}

// Discard drops the new content. After Commit it does nothing, so it can be
// deferred.
func (f *File) Discard() {
	if f.finished {
		return
	}
	f.finished = true
	_ = f.file.Close()
	if f.target != "" {
		_ = os.Remove(f.file.Name())
	}
}

// describe names the caller's path in place of the temporary one.
func (f *File) describe(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	} else if linkError, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkError.Err
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}
