package server

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"time"
)

type object = map[string]any

// readBody reads to the end, which is also what makes net/http watch for the client's leaving.
func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	tooLarge := refuse(http.StatusRequestEntityTooLarge, "request_too_large", "the request is larger than the limit of %d KiB; send less", limit>>10)
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	_, overLimit := errors.AsType[*http.MaxBytesError](err)
	switch {
	case overLimit:
		return nil, tooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusRequestTimeout, "request_timeout", "the request took too long to arrive; send it again")
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "invalid_body", "the request's body is cut short or damaged; send it again")
	}
	return body, nil
}

// allowWriting gives the client so long, from now, to accept what is written next.
func allowWriting(w http.ResponseWriter, d time.Duration) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(d)) // fails only on a closed connection
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	allowWriting(w, patience)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // there is nobody left to tell
}
