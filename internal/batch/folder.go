package batch

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/syrinx/syrinx/internal/textfile"
)

const (
	stateFolder = ".syrinx"
	// ledgerName lists each file as it is finished, which the manifest of a long list is too large to do.
	// It also remembers the files that the present list has no use for.
	ledgerName  = stateFolder + "/finished.jsonl"
	lockName    = stateFolder + "/lock"
	partialName = stateFolder + "/partial"
)

// A folder is the output of one run at a time. Files are made in a place of its own and then renamed, so that what a
// killed run leaves can be told from the user's files, and a link in the folder is replaced and never followed.
type folder struct {
	path   string
	lock   *flock.Flock
	ledger *os.File
}

// within does not clean the path, as that misreads ".." after a linked folder.
func within(folder, name string) string {
	if os.IsPathSeparator(folder[len(folder)-1]) {
		return folder + filepath.FromSlash(name)
	}
	return folder + string(filepath.Separator) + filepath.FromSlash(name)
}

func lockFolder(path string) (*folder, error) {
	if err := os.MkdirAll(within(path, stateFolder), 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the folder %s: %w", path, textfile.WithoutPath(err))
	}
	f := &folder{path: path, lock: flock.New(within(path, lockName), flock.SetPermissions(0o666))}
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("cannot lock the folder %s: %w", path, textfile.WithoutPath(err))
	case !locked:
		return nil, fmt.Errorf("another tts batch is writing to %s; wait for it, or give another folder", path)
	}
	partial := within(path, partialName)
	if err := cmp.Or(os.RemoveAll(partial), os.Mkdir(partial, 0o777)); err != nil {
		f.close()
		return nil, f.cannotWrite(partialName, err)
	}
	return f, nil
}

// close loses nothing by failing: the ledger is flushed line by line, and the next run clears what is partial.
func (f *folder) close() {
	if f.ledger != nil {
		_ = f.ledger.Close()
	}
	_ = os.RemoveAll(within(f.path, partialName))
	_ = f.lock.Unlock()
}

// A diskError is a fault of the folder, not of the item that met it.
type diskError struct{ error }

func (d diskError) Unwrap() error { return d.error }

func (f *folder) cannotWrite(name string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	} else if linkError, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkError.Err
	}
	return diskError{fmt.Errorf("cannot write %s: %w; mend that and run the command again, which keeps what is finished", within(f.path, name), err)}
}

// A watchedFile remembers a failed write, which an encoder may report in its own words.
type watchedFile struct {
	file *os.File
	err  error
}

func (w *watchedFile) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	w.err = cmp.Or(w.err, err)
	return n, err
}

func (w *watchedFile) Seek(offset int64, whence int) (int64, error) {
	return w.file.Seek(offset, whence)
}

// stage returns the path of complete content that is on disk, and is meant for name.
func (f *folder) stage(name string, write func(io.WriteSeeker) error) (string, error) {
	path := within(f.path, partialName+"/"+rand.Text())
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", f.cannotWrite(name, err)
	}
	watched := &watchedFile{file: file}
	if err = write(watched); err == nil {
		watched.err = cmp.Or(watched.err, flush(file))
	}
	if failure := cmp.Or(watched.err, file.Close()); failure != nil {
		err = f.cannotWrite(name, failure)
	}
	if err != nil {
		_ = os.Remove(path)
		return "", err
	}
	return path, nil
}

func flush(file *os.File) error {
	if err := file.Sync(); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

func (f *folder) place(staged, name string) error {
	if err := os.Rename(staged, within(f.path, name)); err != nil {
		return f.cannotWrite(name, err)
	}
	return nil
}

func (f *folder) saveEntries(name string, entries []Entry) error {
	staged, err := f.stage(name, func(w io.WriteSeeker) error { return encodeEntries(w, entries...) })
	if err != nil {
		return err
	}
	return f.place(staged, name)
}

// startLedger rewrites the ledger with only the entries that still hold.
func (f *folder) startLedger(entries []Entry) (err error) {
	if err := f.saveEntries(ledgerName, entries); err != nil {
		return err
	}
	if f.ledger, err = os.OpenFile(within(f.path, ledgerName), os.O_WRONLY|os.O_APPEND, 0); err != nil {
		return f.cannotWrite(ledgerName, err)
	}
	return nil
}

// publish records a file before it places it, so none is ever in place and unknown. If the process dies between the
// two, the record's digest matches no file, and the record is dropped.
func (f *folder) publish(staged string, e Entry) error {
	e.Text, e.Source = "", ""
	if err := cmp.Or(encodeEntries(f.ledger, e), flush(f.ledger)); err != nil {
		return f.cannotWrite(ledgerName, err)
	}
	return f.place(staged, e.File)
}
