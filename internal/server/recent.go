package server

import (
	"slices"
	"sync"

	"github.com/syrinx/syrinx"
)

// recent keeps the voices that were last used, up to a limit.
type recent struct {
	limit int

	mu      sync.Mutex
	entries []recentVoice // the oldest first
}

type recentVoice struct {
	key   string
	voice *syrinx.Voice
}

func (r *recent) get(key string) *syrinx.Voice {
	r.mu.Lock()
	defer r.mu.Unlock()
	voice := r.extract(key)
	if voice != nil {
		r.entries = append(r.entries, recentVoice{key, voice})
	}
	return voice
}

func (r *recent) put(key string, voice *syrinx.Voice) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.extract(key)
	r.entries = append(r.entries, recentVoice{key, voice})
	r.entries = slices.Delete(r.entries, 0, max(0, len(r.entries)-r.limit))
}

func (r *recent) remove(key string) (found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.extract(key) != nil
}

func (r *recent) extract(key string) *syrinx.Voice {
	i := slices.IndexFunc(r.entries, func(e recentVoice) bool { return e.key == key })
	if i < 0 {
		return nil
	}
	voice := r.entries[i].voice
	r.entries = slices.Delete(r.entries, i, i+1)
	return voice
}
