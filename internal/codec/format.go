// Package codec reads recordings in the common formats, and writes speech in them as it is made.
package codec

import (
	"fmt"
	"path/filepath"
	"strings"
)

// A Format is a way to write audio, by its usual name.
type Format string

// The formats that NewWriter writes. All are mono.
const (
	WAV  Format = "wav"
	FLAC Format = "flac"
	PCM  Format = "pcm" // signed 16-bit little-endian samples, with no header
	MP3  Format = "mp3"
	Opus Format = "opus" // in Ogg
	AAC  Format = "aac"  // in ADTS, which cannot record its length, so it is only for streams and ParseFormat lacks it
)

var formatNames = map[string]Format{
	"wav": WAV, "wave": WAV, "flac": FLAC, "pcm": PCM, "raw": PCM, "mp3": MP3, "opus": Opus, "ogg": Opus, "oga": Opus,
}

// ParseFormat finds a format by its name, in either case.
func ParseFormat(name string) (Format, error) {
	if format, ok := formatNames[strings.ToLower(name)]; ok {
		return format, nil
	}
	return "", fmt.Errorf("cannot write the audio format %q; choose wav, flac, mp3, opus or pcm", name)
}

// FormatOf finds the format that a path's extension stands for.
func FormatOf(path string) (Format, bool) {
	format, err := ParseFormat(strings.TrimPrefix(filepath.Ext(path), "."))
	return format, err == nil
}
