// Package queue shares a batch between machines, through NATS JetStream.
//
// A coordinator offers its batch to whoever listens. A worker that fits pulls tickets from the batch's stream, puts
// each result in the batch's object store, and files a report. Delivery is at least once, so any step may be repeated.
package queue

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/syrinx/syrinx/internal/batch"
)

// protocol changes with any message below, and with the tasks that they carry.
const protocol = 100 + batch.TaskVersion

const (
	offerSubject = "syrinx.offers"
	beat         = 250 * time.Millisecond // between offers, and the longest that a pull waits

	// maxLosses is how many workers may vanish with an item before it is taken for the cause.
	maxLosses = 3

	maxMessageBytes = 256 << 10
	maxInlineBytes  = 64 << 10
	maxOrderBytes   = 32 << 20
	maxBlobBytes    = 4 << 30 // a WAV file can hold no more
	maxLineBytes    = 1000
	maxWarnings     = 32
	maxSampleRate   = 192000
)

// An offer says that a batch is running. Every protocol must keep its version and its batch, to be refused by name.
type offer struct {
	Batch string `json:"batch"`
	Run   string `json:"run"` // differs each time that the coordinator starts
	build
	AckWait time.Duration `json:"ack_wait"`
	Workers int           `json:"workers"`
	Sole    bool          `json:"sole,omitempty"` // the server has no other batch
	Closed  bool          `json:"closed,omitempty"`
}

// A presence is a worker's answer to an offer.
type presence struct {
	Worker   string             `json:"worker"`
	Name     string             `json:"name"`
	Refusal  string             `json:"refusal,omitempty"`
	Fault    string             `json:"fault,omitempty"` // why the server will not store a result
	Leaving  bool               `json:"leaving,omitempty"`
	Progress map[string]float64 `json:"progress,omitempty"` // by item
}

// A ticket is an item's place in the queue. It holds the order, or names it if that is large.
type ticket struct {
	Item   string          `json:"item"`
	Run    string          `json:"run"`
	Losses int             `json:"losses,omitempty"` // before it was last handed back
	Unable string          `json:"unable,omitempty"` // the host of a worker that lacked what it needs
	Order  json.RawMessage `json:"order,omitempty"`
	Stored *blob           `json:"stored,omitempty"`
}

// An order is a task, with the sizes of its files by their digests.
type order struct {
	Task  batch.Task       `json:"task"`
	Files map[string]int64 `json:"files,omitempty"`
}

// A report gives an item's audio, or else why it failed.
type report struct {
	Item    string        `json:"item"`
	Run     string        `json:"run"`
	Error   string        `json:"error,omitempty"`
	Audio   *blob         `json:"audio,omitempty"`
	Outcome batch.Outcome `json:"outcome"`
}

// A blob is a claim about bytes in the object store.
type blob struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

func (o offer) valid() bool {
	return isDigest(o.Batch) && (o.Protocol != protocol || o.AckWait >= MinAckWait && o.AckWait <= MaxAckWait && o.Workers >= 0)
}

func (p presence) valid() bool { return isDigest(p.Worker) }

func (t ticket) valid() bool {
	return isDigest(t.Item) && t.Losses >= 0 && t.Losses <= maxLosses && len(t.Unable) <= maxLineBytes && (t.Stored == nil || t.Stored.valid(maxOrderBytes))
}

func (r report) valid() bool { return isDigest(r.Item) }

// plausible is apart from valid, since an item with a senseless report can still be redone.
func (r report) plausible() bool {
	o := r.Outcome
	return r.Audio != nil && r.Audio.valid(maxBlobBytes) && o.Seconds >= 0 && o.Seconds <= maxBlobBytes &&
		o.SampleRate > 0 && o.SampleRate <= maxSampleRate
}

func (b blob) valid(limit int64) bool {
	return isDigest(b.Name) && isDigest(b.SHA256) && b.Size >= 0 && b.Size <= limit
}

func decode[T interface{ valid() bool }](data []byte) (message T, ok bool) {
	ok = len(data) <= maxMessageBytes && json.Unmarshal(data, &message) == nil && message.valid()
	return message, ok
}

// encode is for messages whose numbers are all finite, and so cannot fail.
func encode(message any) []byte {
	data, _ := json.Marshal(message)
	return data
}

func decodeOrder(data []byte) (o order, err error) {
	if err := json.Unmarshal(data, &o); err != nil {
		return o, fmt.Errorf("the task is malformed: %w", err)
	}
	for _, digest := range o.Task.Files() {
		if size, listed := o.Files[digest]; !listed || !fileBlob(digest, size).valid(maxBlobBytes) {
			return o, errors.New("the task needs a file that did not come with it")
		}
	}
	for _, v := range voicesOf(o.Task) {
		if byName := v.Clip == "" && v.Saved == "" && v.Network == ""; byName && strings.ContainsAny(v.Name, `/\.:`) {
			return o, fmt.Errorf("%.60q is not the name of a published voice, and a worker opens no path", v.Name)
		}
	}
	return o, nil
}

func fileBlob(digest string, size int64) blob { return blob{Name: digest, Size: size, SHA256: digest} }

// itemOf names a task in subjects and messages. It is the same in every run until the task changes.
func itemOf(t batch.Task) string { return digestOf([]byte(t.Key + t.ID)) }

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func randomName() string { return digestOf([]byte(rand.Text())) }

// isDigest makes a name safe in a subject and as the name of a file.
func isDigest(s string) bool {
	return len(s) == 2*sha256.Size && strings.Trim(s, "0123456789abcdef") == ""
}

func shorten(line string) string {
	if len(line) > maxLineBytes {
		return strings.ToValidUTF8(line[:maxLineBytes], "") + "…"
	}
	return line
}

func shortenAll(lines []string) (short []string) {
	for i, line := range lines {
		if i == maxWarnings-1 && len(lines) > maxWarnings {
			return append(short, fmt.Sprintf("and %d more warnings", len(lines)-i))
		}
		short = append(short, shorten(line))
	}
	return short
}
