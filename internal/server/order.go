package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/codec"
)

const minSpeed, maxSpeed = 0.25, 4.0

// audioTypes are OpenAI's formats, with their media types.
var audioTypes = map[codec.Format]string{
	codec.MP3: "audio/mpeg", codec.Opus: "audio/ogg", codec.AAC: "audio/aac", codec.FLAC: "audio/flac", codec.WAV: "audio/wav", codec.PCM: "audio/pcm",
}

// An order is the body of a request for speech. Other fields, such as instructions, are ignored.
type order struct {
	Input        string       `json:"input"`
	Model        string       `json:"model"`
	Voice        voiceName    `json:"voice"`
	Speed        *float64     `json:"speed"`
	Format       codec.Format `json:"response_format"`
	StreamFormat string       `json:"stream_format"`

	// These are not OpenAI's.
	Seed     *uint64 `json:"seed"`
	Progress bool    `json:"progress"`
	Stream   *bool   `json:"stream"`
}

// fieldTypes say what the fields that are not strings must be.
var fieldTypes = map[string]string{"speed": "a number", "seed": "a whole number of 0 or more", "progress": "true or false", "stream": "true or false"}

// A voiceName is given as a string, or as an object with an id.
type voiceName string

func (v *voiceName) UnmarshalJSON(data []byte) error {
	var custom struct{ ID string }
	if json.Unmarshal(data, &custom.ID) != nil && (json.Unmarshal(data, &custom) != nil || custom.ID == "") {
		return invalid("voice", `voice must be a name, or an object such as {"id": "alloy"}`)
	}
	*v = voiceName(custom.ID)
	return nil
}

// maxOrderBytes has room for every character to be written as two escapes, and for the other fields.
func maxOrderBytes(maxText int) int64 { return 12*int64(maxText) + 64<<10 }

// parseOrder fills in the defaults, and finds the faults that need no voice.
func parseOrder(body []byte, maxText int) (o order, err error) {
	if !utf8.Valid(body) {
		return o, refuse(http.StatusBadRequest, "invalid_json", "the body is not valid UTF-8; convert it")
	}
	if err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), &o); err != nil {
		return o, explainJSON(err)
	}
	o.Voice = cmp.Or(o.Voice, catalog.DefaultPreset)
	o.Format = cmp.Or(codec.Format(strings.ToLower(string(o.Format))), codec.MP3)
	o.Speed = cmp.Or(o.Speed, new(1.0))

	switch length := utf8.RuneCountInString(o.Input); {
	case length == 0:
		return o, invalid("input", "there is no text to speak; give it as input")
	case length > maxText:
		return o, invalid("input", "the input has %d characters, over the limit of %d; split it, or start the server with --max-text", length, maxText)
	case strings.ContainsAny(o.Model, `/\:`):
		// Any plain name will do, but whoever gives a path expects that model to speak.
		return o, unknownModel(o.Model)
	case *o.Speed < minSpeed || *o.Speed > maxSpeed:
		return o, invalid("speed", "speed must be between %g and %g, not %g", minSpeed, maxSpeed, *o.Speed)
	case audioTypes[o.Format] == "":
		return o, invalid("response_format", "response_format must be mp3, opus, aac, flac, wav or pcm, not %.40q", o.Format)
	case o.StreamFormat != "" && o.StreamFormat != "audio" && !o.wantsEvents():
		return o, invalid("stream_format", "stream_format must be audio or sse, not %.40q", o.StreamFormat)
	case o.wantsWhole() && o.wantsEvents():
		return o, invalid("stream", "events are a stream; leave out stream, or set stream_format to audio")
	case o.Progress && !o.wantsEvents():
		return o, invalid("progress", "progress is sent as events; set stream_format to sse")
	}
	return o, nil
}

func (o order) wantsEvents() bool { return o.StreamFormat == "sse" }

func (o order) wantsWhole() bool { return o.Stream != nil && !*o.Stream }

func explainJSON(err error) error {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return invalid(mismatch.Field, "%s must be %s", mismatch.Field, cmp.Or(fieldTypes[mismatch.Field], "a string"))
	}
	const example = `send an object such as {"input": "Hello.", "voice": "alloy"}`
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return refuse(http.StatusBadRequest, "invalid_json", "the body is not JSON (%v, at byte %d); %s", syntax, syntax.Offset, example)
	}
	return refuse(http.StatusBadRequest, "invalid_json", "the body is not a JSON object; %s", example)
}
