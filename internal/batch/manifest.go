package batch

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/syrinx/syrinx/internal/codec"
	"github.com/syrinx/syrinx/internal/jobs"
	"github.com/syrinx/syrinx/internal/textfile"
)

const (
	manifestVersion  = 1
	maxManifestBytes = 256 << 20
	maxLineBytes     = 4 << 20
	// maxRecordedText keeps chapters out of the manifest, which is written again and again.
	maxRecordedText = 4 << 10
)

// A Status is how far an item has come.
type Status string

// Only an item that is done has a file that can be trusted.
const (
	Pending Status = "pending"
	Done    Status = "done"
	Failed  Status = "failed"
)

// An Entry is an item's line in the manifest.
type Entry struct {
	Version  int     `json:"version"`
	ID       string  `json:"id"`
	Status   Status  `json:"status"`
	File     string  `json:"file"`
	Duration float64 `json:"duration"`
	Seed     uint64  `json:"seed"`

	SampleRate int      `json:"sample_rate,omitempty"`
	Voice      string   `json:"voice,omitempty"`
	Start      *float64 `json:"start,omitempty"`
	End        float64  `json:"end,omitempty"`
	Text       string   `json:"text,omitempty"`
	Source     string   `json:"source,omitempty"`
	Error      string   `json:"error,omitempty"`
	Warnings   []string `json:"warnings,omitempty"`

	// Key is a digest of all that decides the audio but the seed, and SHA256 is the file's.
	Key    string `json:"key,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
}

func newEntry(job jobs.Item, format codec.Format) Entry {
	e := Entry{Version: manifestVersion, ID: job.ID, Status: Pending, File: job.ID + "." + string(format), End: job.End, Source: job.Place}
	if job.End > 0 {
		e.Start = &job.Start
	}
	if len(job.Text) <= maxRecordedText {
		e.Text = job.Text
	}
	return e
}

func (e *Entry) fail(err error) { e.Status, e.Error = Failed, err.Error() }

func (e *Entry) finish(o Outcome, digest string) {
	e.Status, e.Duration, e.SampleRate, e.Warnings, e.SHA256 = Done, o.Seconds, o.SampleRate, o.Warnings, digest
}

func (e *Entry) outcome() Outcome { return Outcome{e.Duration, e.SampleRate, e.Warnings} }

func encodeEntries(w io.Writer, entries ...Entry) error {
	buffer := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	for _, e := range entries {
		if err := encoder.Encode(e); err != nil {
			return err
		}
	}
	return buffer.Flush()
}

// loadEntries finds none in a file that does not exist.
func loadEntries(path string) ([]Entry, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var entries []Entry
	if err == nil {
		defer func() { _ = file.Close() }()
		entries, err = readEntries(file)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", path, textfile.WithoutPath(err))
	}
	return entries, nil
}

// readEntries passes over damaged lines. It refuses a file with no line of ours, which would be lost when it is replaced.
func readEntries(r io.Reader) (entries []Entry, _ error) {
	const opening = `{"version":1,"id":`
	limited := &io.LimitedReader{R: r, N: maxManifestBytes + 1}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxLineBytes)
	ours, foreign := false, false
	for lines.Scan() {
		line := bytes.Trim(lines.Bytes(), "\uFEFF\x00 \t")
		var e Entry
		// The version is decoded even if a newer one has changed the type of another field.
		switch err := json.Unmarshal(line, &e); {
		case e.Version > manifestVersion:
			return nil, fmt.Errorf("its format is version %d, and this Syrinx reads up to %d; upgrade Syrinx", e.Version, manifestVersion)
		case err == nil && e.Version > 0 && e.ID != "" && e.File != "" && e.Status != "":
			entries, ours = append(entries, e), true
		case len(line) > 0:
			foreign = true
			ours = ours || !json.Valid(line) && bytes.HasPrefix([]byte(opening), line[:min(len(line), len(opening))])
		}
	}
	switch err := lines.Err(); {
	case limited.N == 0 || errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("it is over the limit of %d MiB, or %d MiB in a line; move it, or give another folder", maxManifestBytes>>20, maxLineBytes>>20)
	case err != nil:
		return nil, err
	case foreign && !ours:
		return nil, errors.New("tts batch did not write it; move it, or give another folder")
	}
	return entries, nil
}
