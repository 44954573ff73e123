package server

import (
	"bytes"
	"context"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/codec"
	"github.com/syrinx/syrinx/internal/textfile"
)

const (
	maxUploadBytes = 32 << 20
	maxClipSeconds = 300
	maxFormFields  = 16
	// maxUploads bounds their memory. They take no place in the queue until they have arrived.
	maxUploads = 2
	uploadTime = 2 * time.Minute
	decodeTime = time.Minute
)

type upload struct {
	name, transcript string
	replace          bool
	recording        []byte
}

func (s *Server) addVoice(w http.ResponseWriter, r *http.Request) error {
	if err := s.uploads.take(); err != nil {
		return err
	}
	defer s.uploads.leave()
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadTime)) // fails only on a closed connection
	body, err := readBody(w, r, maxUploadBytes)
	if err != nil {
		return err
	}
	u, err := parseUpload(r.Header.Get("Content-Type"), body)
	if err == nil && u.name != "" {
		err = s.voices.checkRoom(u.name, u.replace)
	}
	if err != nil {
		return err
	}
	voice, warnings, err := s.prepare(r.Context(), u)
	if err != nil {
		return err
	}
	entry := newVoiceEntry(u.name, "saved")
	if u.name == "" {
		entry = newVoiceEntry(s.voices.addDraft(voice), "temporary")
	} else if err := s.voices.save(voice, u.name, u.replace); err != nil {
		return err
	}
	entry.Type, entry.CreatedAt, entry.Transcript = "audio_sample", time.Now().Unix(), voice.Transcript()
	entry.Warnings = warnings
	writeJSON(w, http.StatusOK, entry)
	return nil
}

// parseUpload reads a form in memory. The name of the file in it is never looked at.
func parseUpload(contentType string, body []byte) (u upload, err error) {
	malformed := refuse(http.StatusBadRequest, "invalid_body", "send multipart/form-data of up to %d fields, with the recording as the file audio_sample", maxFormFields)
	kind, parameters, err := mime.ParseMediaType(contentType)
	if err != nil || kind != "multipart/form-data" {
		return u, malformed
	}
	form := multipart.NewReader(bytes.NewReader(body), parameters["boundary"])
	for fields := 0; ; fields++ {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a form that is cut short gives a wrapped one
			break
		}
		if err != nil || fields == maxFormFields {
			return u, malformed
		}
		value, err := io.ReadAll(part)
		if err != nil {
			return u, malformed
		}
		if err := u.set(part.FormName(), value); err != nil {
			return u, err
		}
	}
	if u.recording == nil {
		return u, malformed.about("audio_sample")
	}
	return u, nil
}

func (u *upload) set(field string, value []byte) (err error) {
	switch field {
	case "audio_sample", "file":
		u.recording = value
	case "name":
		u.name = strings.Join(strings.Fields(string(value)), "-")
	case "transcript":
		text, err := textfile.Read(bytes.NewReader(value), syrinx.MaxTranscriptBytes)
		if err != nil {
			return invalid(field, "cannot read the transcript: %v", err)
		}
		u.transcript = strings.Join(strings.Fields(text), " ")
	case "replace":
		if u.replace, err = strconv.ParseBool(string(value)); err != nil {
			return invalid(field, "replace must be true or false, not %.40q", value)
		}
	}
	return nil
}

func (s *Server) prepare(ctx context.Context, u upload) (_ *syrinx.Voice, warnings []string, err error) {
	if err := s.queue.take(); err != nil {
		return nil, nil, err
	}
	defer s.queue.leave()
	if err := checkRecording(ctx, u.recording); err != nil {
		return nil, nil, err
	}
	voice, err := syrinx.NewVoice(bytes.NewReader(u.recording), u.transcript)
	if err != nil {
		return nil, nil, blame("audio_sample", err)
	}
	if warnings, err = s.engine.PrepareVoice(ctx, voice); err != nil {
		return nil, nil, blameIfUnfit("audio_sample", err)
	}
	return voice, warnings, nil
}

// checkRecording decodes on trial, since NewVoice cannot be cancelled and would analyse an hour from a small file.
func checkRecording(ctx context.Context, recording []byte) error {
	ctx, cancel := context.WithTimeout(ctx, decodeTime)
	defer cancel()
	clip, err := codec.Decode(ctx, bytes.NewReader(recording))
	switch {
	case ctx.Err() != nil:
		return invalid("audio_sample", "the recording takes too long to decode; send a short one as WAV")
	case err != nil:
		return blame("audio_sample", err)
	case clip.Seconds() > maxClipSeconds:
		return invalid("audio_sample", "the recording lasts %.0f s, over the limit of %d s; 3 to 12 s are enough", clip.Seconds(), maxClipSeconds)
	}
	return nil
}
