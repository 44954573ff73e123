package queue

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

// The sample is a ticket and a report as a killed run leaves them on the server.
func storedMessages(t testing.TB) [][]byte {
	data, err := os.ReadFile("testdata/protocol-101.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Split(bytes.TrimSpace(data), []byte("\n"))
}

func TestStoredMessagesOpen(t *testing.T) {
	messages := storedMessages(t)
	taken, ok := decode[ticket](messages[0])
	o, err := decodeOrder(taken.Order)
	if !ok || err != nil || o.Task.Text != "One two." || o.Files[o.Task.Voice.Clip] != 1234 || taken.Item != itemOf(o.Task) {
		t.Errorf("got the order %+v, %v", o, err)
	}
	if r, ok := decode[report](messages[1]); !ok || !r.plausible() || r.Item != taken.Item || r.Audio.Size != 48044 || r.Outcome.Seconds != 1 {
		t.Errorf("got the report %+v", r)
	}
}

func TestOrderCannotNameAPath(t *testing.T) {
	for _, data := range []string{
		`{"task": {"voice": {"clip": "../clip.wav"}}, "files": {"../clip.wav": 1}}`,
		`{"task": {"settings": {"lexicon": "/words.txt"}}}`,
		`{"task": {"voice": {"name": "voice.onnx"}}}`,
		`{"task": {"tagged": {"a": {"name": "hf://owner/repo/voice"}}}}`,
	} {
		if _, err := decodeOrder([]byte(data)); err == nil {
			t.Errorf("accepted %s", data)
		}
	}
}

func TestLongestReportFits(t *testing.T) {
	line := strings.Repeat("\x00", 2*maxLineBytes)
	r := report{Item: randomName(), Error: shorten(line)}
	r.Outcome.Warnings = shortenAll(strings.Split(strings.Repeat(line+"\n", 100), "\n"))
	if _, ok := decode[report](encode(r)); !ok {
		t.Errorf("a report of %d bytes is refused", len(encode(r)))
	}
}

func FuzzMessages(f *testing.F) {
	for _, seed := range storedMessages(f) {
		f.Add(seed)
	}
	f.Add(encode(offer{Batch: digestOf(nil), build: build{Protocol: protocol}, AckWait: MinAckWait}))
	f.Fuzz(func(t *testing.T, data []byte) {
		var names []string
		if o, ok := decode[offer](data); ok {
			names = append(names, storeName(o.Batch))
		}
		if p, ok := decode[presence](data); ok {
			names = append(names, p.Worker)
		}
		if r, ok := decode[report](data); ok && r.plausible() {
			names = append(names, r.Item, r.Audio.Name)
		}
		if taken, ok := decode[ticket](data); ok {
			if o, err := decodeOrder(taken.Order); err == nil {
				names = append(o.Task.Files(), taken.Item)
			}
		}
		if strings.ContainsAny(strings.Join(names, ""), "/\\.*> \r\n") {
			t.Errorf("accepted the names %q", names)
		}
	})
}
