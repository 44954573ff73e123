package server

import (
	"net/http"
	"path"
	"slices"
	"time"

	"github.com/syrinx/syrinx/gpu"
)

// modelNames are listed for the clients that ask. It is the voice that decides which model speaks.
var modelNames = []string{"syrinx", "tts-1", "tts-1-hd", "gpt-4o-mini-tts", "gpt-4o-mini-tts-2025-12-15"}

func (s *Server) model(id string) object {
	return object{"id": id, "object": "model", "created": s.started.Unix(), "owned_by": "syrinx"}
}

func (s *Server) listModels(w http.ResponseWriter, _ *http.Request) error {
	var models []object
	for _, id := range modelNames {
		models = append(models, s.model(id))
	}
	writeJSON(w, http.StatusOK, object{"object": "list", "data": models})
	return nil
}

func (s *Server) showModel(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("id")
	if !slices.Contains(modelNames, id) {
		return unknownModel(id)
	}
	writeJSON(w, http.StatusOK, s.model(id))
	return nil
}

func unknownModel(id string) error {
	return refuse(http.StatusNotFound, "model_not_found", "there is no model %.100q; give one from GET /v1/models, such as tts-1", id).about("model")
}

func (s *Server) showHealth(w http.ResponseWriter, _ *http.Request) error {
	if s.deviceLost.Load() {
		return gpu.ErrDeviceLost
	}
	writeJSON(w, http.StatusOK, object{"status": "ok"})
	return nil
}

type download struct {
	File  string `json:"file"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"`
	seen  time.Time
}

// Downloading takes the progress of a download, which the page shows. It suits [syrinx.Options.Progress].
func (s *Server) Downloading(file string, done, total int64) {
	s.download.Store(&download{path.Base(file), done, total, time.Now()})
	if s.options.Progress != nil {
		s.options.Progress(file, done, total)
	}
}

func (s *Server) showStatus(w http.ResponseWriter, _ *http.Request) error {
	const abandonedAfter = 10 * time.Second // nothing reports a download that was cancelled
	current := s.download.Load()
	if current != nil && (current.Done >= current.Total || time.Since(current.seen) > abandonedAfter) {
		current = nil
	}
	writeJSON(w, http.StatusOK, object{
		"device": s.engine.Device(), "download": current,
		"queue": len(s.queue), "max_queue": cap(s.queue), "max_text": s.options.MaxText, "max_clip_seconds": maxClipSeconds,
	})
	return nil
}
