package server

import (
	"bytes"
	"context"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/voicestore"
)

func (s *site) listed(kind string) (ids []string) {
	for _, entry := range parsed[struct{ Data []voiceEntry }](s.get(voicesPath)).Data {
		if entry.Kind == kind {
			ids = append(ids, entry.ID)
		}
	}
	return ids
}

func TestVoicesAreSavedReplacedListedAndDeleted(t *testing.T) {
	spoke := make(chan *syrinx.Voice, 1)
	s := start(t, script(func(_ context.Context, r syrinx.Request, say func(float64) bool) error {
		spoke <- r.Voice
		say(0.1)
		return nil
	}), Options{})
	clip := readFile(t, digitsClip)
	voiceOf := func(id string) *syrinx.Voice {
		s.say(object{"voice": id}).ok()
		return <-spoke
	}

	const id = "Zoë-reads"
	added := parsed[voiceEntry](s.upload(clip, "name", " Zoë reads", "consent", "cons_1", "transcript", "\uFEFFZero six three\r\nseven four five eight."))
	if added.ID != id || added.Object != "audio.voice" || added.CreatedAt == 0 || added.Transcript != digitsTranscript {
		t.Errorf("added %+v", added)
	}
	if !slices.Equal(s.listed("saved"), []string{id}) || !slices.Contains(s.listed("preset"), "tiny") || len(s.listed("alias")) != 13 {
		t.Errorf("listed %s", s.get(voicesPath).body)
	}
	if first := voiceOf(id); voiceOf(id) != first {
		t.Error("a voice is prepared for each request")
	}

	const other = "One six three seven four five eight."
	s.upload(clip, "name", id, "transcript", other).refused(409, "replace=true")
	s.upload(clip, "name", id, "transcript", other, "replace", "true").ok()
	if got := voiceOf(id).Transcript(); got != other {
		t.Errorf("the replaced voice says %q", got)
	}

	wantParts(t, string(s.call(http.MethodDelete, voicesPath+"/"+id, nil).ok()), `"deleted":true`, "audio.voice.deleted")
	s.say(object{"voice": id}).refused(400, "voice_not_found")
	for _, id := range []string{id, "tiny", "..%2F..%2Fother"} {
		s.call(http.MethodDelete, voicesPath+"/"+id, nil).refused(404, "voice_not_found")
	}
}

func TestUploadWithNoNameIsKeptOnlyInMemory(t *testing.T) {
	s := start(t, script(saysASecond), Options{})
	id := parsed[voiceEntry](s.upload(readFile(t, digitsClip), "transcript", digitsTranscript)).ID
	s.say(object{"voice": id}).ok()
	if names, err := voicestore.Names(); err != nil || len(names)+len(s.listed("temporary")) > 0 {
		t.Errorf("it is saved or listed: %v, %v", names, err)
	}
	for range maxDrafts {
		s.voices.addDraft(&syrinx.Voice{})
	}
	s.say(object{"voice": id}).refused(400, "upload the clip again")
}

func TestBadUploadsAreExplained(t *testing.T) {
	startHub(t) // which has no Whisper
	s := start(t, openEngine(t, syrinx.Options{}), Options{})
	clip := readFile(t, digitsClip)
	wav := func(samples []float32, rate int) []byte {
		var file bytes.Buffer
		check(t, audio.EncodeWAV(&file, samples, rate, audio.Tags{}))
		return file.Bytes()
	}
	for _, name := range []string{"../up", "a/b", "<b>", "pause", "tiny", woman, strings.Repeat("a", 65)} {
		s.upload(clip, "name", name, "transcript", digitsTranscript).refused(400, `"param":"name"`)
	}
	s.upload([]byte{}).refused(400, "empty")
	s.upload(clip[:len(clip)/2]).refused(400, "audio_sample")
	s.upload(wav(make([]float32, 48000), 24000)).refused(400, "audio_sample")
	s.upload(wav(decode(t, clip).Mono()[:16000], 24000), "transcript", "Zero.").refused(400, "3 to 12 s")
	s.upload(wav(make([]float32, 301*1000), 1000)).refused(400, "limit of 300 s")
	s.upload(clip, "transcript", "...").refused(400, "nothing to speak")
	s.upload(clip, "replace", "maybe").refused(400, "true or false")
	s.upload(clip).refused(503, "model_unavailable")
	s.call(http.MethodPost, voicesPath, strings.NewReader(`{"audio_sample": "clip.wav"}`)).refused(400, "multipart/form-data")
	s.call(http.MethodPost, voicesPath, bytes.NewReader(make([]byte, maxUploadBytes+1)), "Expect", "100-continue").refused(413)
	if _, err := os.Stat(os.Getenv("SYRINX_HOME")); err == nil {
		t.Error("something was saved")
	}
}

func TestWarningsDoNotQuoteWhyWhisperIsMissing(t *testing.T) {
	missing := t.TempDir() + "/secret"
	s := newSite(t, Options{})
	s.serve(openEngine(t, syrinx.Options{Whisper: missing, Notify: s.Note}))
	// This stops in the middle of the loudest sound of the clip's last third.
	samples := decode(t, readFile(t, digitsClip)).Mono()
	late := samples[2*len(samples)/3:]
	var cut bytes.Buffer
	check(t, audio.EncodeWAV(&cut, samples[:len(samples)-len(late)+slices.Index(late, slices.Max(late))], 24000, audio.Tags{}))
	added := string(s.upload(cut.Bytes(), "transcript", "Zero six three seven four five.").ok())
	if wantParts(t, added, "seems to stop in a word"); strings.Contains(added, "secret") {
		t.Errorf("the client is told %s", added)
	}
	wantParts(t, s.logged(), missing)
}

func FuzzUpload(f *testing.F) {
	contentType, body := form([]byte("RIFF"), "name", "a b", "transcript", "\xFF\xFEa\x00", "replace", "1")
	f.Add(contentType, body)
	f.Add(contentType, body[:len(body)-20])
	f.Add("multipart/form-data", []byte("--\r\n"))
	f.Fuzz(func(t *testing.T, contentType string, body []byte) {
		u, err := parseUpload(contentType, body)
		if err != nil && refusalFor(err).status != http.StatusBadRequest || err == nil && u.recording == nil {
			t.Errorf("got %+v and the error %v", u, err)
		}
	})
}
