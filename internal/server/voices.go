package server

import (
	"maps"
	"net/http"
	"slices"

	"github.com/syrinx/syrinx/internal/voicestore"
)

// A voiceEntry is OpenAI's voice object, with more.
type voiceEntry struct {
	ID     string `json:"id"`
	Object string `json:"object"`
	Name   string `json:"name"`
	// Kind is saved, temporary, preset or alias.
	Kind        string `json:"kind"`
	Description string `json:"description,omitempty"`
	Licence     string `json:"licence,omitempty"`
	Transcript  string `json:"transcript,omitempty"`

	// These are only for a voice that has just been uploaded.
	Type      string   `json:"type,omitempty"`
	CreatedAt int64    `json:"created_at,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

func newVoiceEntry(id, kind string) voiceEntry {
	return voiceEntry{ID: id, Object: "audio.voice", Name: id, Kind: kind}
}

func (s *Server) listVoices(w http.ResponseWriter, _ *http.Request) error {
	names, err := voicestore.Names()
	if err != nil {
		return err
	}
	var entries []voiceEntry
	for _, name := range names {
		entry := newVoiceEntry(name, "saved")
		// A damaged voice is listed too, so that it can be deleted.
		if saved, err := voicestore.Load(name); err != nil {
			entry.Description = "cannot be read"
		} else {
			entry.Transcript = saved.Transcript
		}
		entries = append(entries, entry)
	}
	for _, p := range s.voices.presets {
		entry := newVoiceEntry(p.Name, "preset")
		entry.Description, entry.Licence = p.Description, p.Licence
		entries = append(entries, entry)
	}
	for _, name := range slices.Sorted(maps.Keys(stockVoices)) {
		if !slices.Contains(names, name) && !s.voices.isPreset(name) {
			entry := newVoiceEntry(name, "alias")
			entry.Description = stockVoices[name]
			entries = append(entries, entry)
		}
	}
	writeJSON(w, http.StatusOK, object{"object": "list", "data": entries})
	return nil
}

func (s *Server) deleteVoice(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("id")
	if err := s.voices.remove(id); err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, object{"id": id, "object": "audio.voice.deleted", "deleted": true})
	return nil
}
