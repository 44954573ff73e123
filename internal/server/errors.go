package server

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os/exec"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/gpu"
	"github.com/syrinx/syrinx/internal/unfit"
)

// A refusal is an error that a client may read, in OpenAI's shape. All others go only to the log, since they may hold paths.
type refusal struct {
	status  int
	Message string  `json:"message"`
	Type    string  `json:"type"`
	Param   *string `json:"param"`
	Code    string  `json:"code"`
}

func (r *refusal) Error() string { return r.Message }

func refuse(status int, code, format string, args ...any) *refusal {
	r := &refusal{status: status, Message: fmt.Sprintf(format, args...), Type: "invalid_request_error", Code: code}
	switch {
	case status == http.StatusTooManyRequests:
		r.Type = "rate_limit_error"
	case status >= http.StatusInternalServerError:
		r.Type = "server_error"
	}
	return r
}

func (r *refusal) about(param string) *refusal {
	r.Param = &param
	return r
}

func invalid(param, format string, args ...any) *refusal {
	return refuse(http.StatusBadRequest, "invalid_value", format, args...).about(param)
}

// blame passes on an error about what the client sent, unless it is the machine that failed.
func blame(param string, err error) error {
	_, isPath := errors.AsType[*fs.PathError](err)
	_, isProgram := errors.AsType[*exec.Error](err)
	if isPath || isProgram {
		return err
	}
	return invalid(param, "%v", err)
}

// blameIfUnfit is for the engine's errors, few of which are the client's doing.
func blameIfUnfit(param string, err error) error {
	if fault, ok := errors.AsType[*unfit.Error](err); ok {
		return invalid(param, "%s", fault.Message)
	}
	return err
}

// refusalFor returns what the client is told of an error.
func refusalFor(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	switch {
	case errors.Is(err, gpu.ErrDeviceLost):
		return refuse(http.StatusServiceUnavailable, "device_lost", "the server has lost its GPU, and must be restarted")
	case errors.Is(err, syrinx.ErrUnavailable):
		return refuse(http.StatusServiceUnavailable, "model_unavailable", "the server cannot download or load a model that this needs; its log says why")
	}
	return refuse(http.StatusInternalServerError, "internal_error", "the server failed; its log says why")
}

// fail answers with an error if it is not too late, and returns the status under which the request counts.
func (s *Server) fail(w *response, r *http.Request, err error) int {
	told := refusalFor(err)
	// A read that times out ends the context too, though the client is still there.
	if r.Context().Err() != nil && told.status != http.StatusRequestTimeout {
		return statusClientLeft
	}
	if told.status >= http.StatusInternalServerError {
		s.options.Log("error: " + err.Error())
	}
	if errors.Is(err, gpu.ErrDeviceLost) {
		s.deviceLost.Store(true)
	}
	if w.status != 0 {
		return told.status
	}
	switch told.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
	case http.StatusConflict:
		w.Header().Set("X-Should-Retry", "false") // OpenAI's clients would
	}
	writeJSON(w, told.status, object{"error": told})
	return told.status
}
