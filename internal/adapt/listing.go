package adapt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/text"
	"github.com/syrinx/syrinx/internal/textfile"
)

const (
	metadataName = "metadata.csv"
	maxClips     = 500_000
)

var audioExtensions = strings.Fields(".wav .flac .mp3 .ogg .oga .opus .m4a .m4b .aac .wma .aif .aiff .au .caf .amr .webm .mka")

// A clip is a recording and its words. It fills as the data set is read.
type clip struct {
	path       string
	transcript string // empty until Whisper has heard it, if it must
	checksum   string // of the file
	mel        []float32
	tokens     []int32
}

// list finds the clips and their written transcripts, and opens no recording.
func list(data string) ([]*clip, error) {
	info, err := os.Stat(data)
	if err != nil {
		return nil, fmt.Errorf("cannot read the data set %s: %w", data, textfile.WithoutPath(err))
	}
	if !info.IsDir() {
		if isAudio(data) {
			return nil, fmt.Errorf("%s is one recording; give a folder of clips, each of at most %d s", data, maxSeconds)
		}
		return readMetadata(data)
	}
	if metadata := filepath.Join(data, metadataName); isFile(metadata) {
		return readMetadata(metadata)
	}
	return walk(data)
}

func isAudio(path string) bool {
	return slices.Contains(audioExtensions, strings.ToLower(filepath.Ext(path)))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// walk passes over hidden files, such as the "._" twins that macOS leaves on shared disks.
func walk(folder string) (clips []*clip, err error) {
	// The separator has the folder itself followed, if it is a link.
	root := folder + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch hidden := err == nil && path != root && strings.HasPrefix(entry.Name(), "."); {
		case err != nil:
			return fmt.Errorf("cannot read %s: %w", path, textfile.WithoutPath(err))
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir() || !isAudio(path):
			return nil
		case len(clips) == maxClips:
			return fmt.Errorf("%s holds more than the limit of %d clips; give a part of it", folder, maxClips)
		}
		c := &clip{path: path}
		clips = append(clips, c)
		return c.readTranscript()
	})
	if err == nil && len(clips) == 0 {
		err = fmt.Errorf("the data set %s is empty; put clips in it (WAV, FLAC, MP3, Ogg or Opus), each with its words in a .txt file of the same name", folder)
	}
	return clips, err
}

func (c *clip) readTranscript() error {
	stem := strings.TrimSuffix(c.path, filepath.Ext(c.path))
	for _, path := range []string{stem + ".txt", stem + ".TXT"} {
		words, err := textfile.Load(path, syrinx.MaxTranscriptBytes)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return fmt.Errorf("cannot read the transcript %s: %w", path, err)
		case !text.Speakable(words):
			return fmt.Errorf("the clip %s has no text: %s holds no words; write them there, or delete it to have Whisper listen", c.path, path)
		}
		c.transcript = words
		break
	}
	return nil
}
