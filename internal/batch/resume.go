package batch

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/syrinx/syrinx/internal/jobs"
	"github.com/syrinx/syrinx/internal/setting"
)

// A history is what earlier runs have left in a folder.
type history struct {
	seeds map[string]uint64 // by id
	// finished has an entry for each file that is still as it was written.
	finished []Entry
}

func loadHistory(ctx context.Context, folder string) (*history, error) {
	ledger, err := loadEntries(within(folder, ledgerName))
	if err != nil {
		return nil, err
	}
	manifest, err := loadEntries(within(folder, jobs.ManifestName))
	if err != nil {
		return nil, err
	}
	h := &history{seeds: map[string]uint64{}}
	for _, e := range slices.Concat(ledger, manifest) {
		h.seeds[e.ID] = e.Seed
	}
	// Other settings may have given the same bytes, so the newest record wins. The manifest may be behind the ledger.
	digests, matched := map[string]string{}, map[string]bool{}
	for _, e := range slices.Backward(slices.Concat(manifest, ledger)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if e.Status != Done || e.SHA256 == "" || matched[e.File] || e.File != filepath.Base(e.File) {
			continue
		}
		if _, hashed := digests[e.File]; !hashed {
			digests[e.File], _ = digestOfFile(within(folder, e.File)) // what cannot be read is made again
		}
		if digests[e.File] == e.SHA256 {
			e.Text, e.Source = "", ""
			h.finished, matched[e.File] = append(h.finished, e), true
		}
	}
	slices.Reverse(h.finished)
	return h, nil
}

// A move is audio that is finished, but under another id, as after a line is added to a numbered list.
type move struct {
	from Entry
	to   *item
}

// apply marks the items that are done, and settles the seeds of all.
func (h *history) apply(items []*item) (moves []move) {
	files := map[string]Entry{}
	for _, e := range h.finished {
		files[e.File] = e
	}
	for _, it := range items {
		seed, known := h.seeds[it.entry.ID]
		if it.seed != nil {
			seed = *it.seed
		} else if !known {
			seed = uint64(rand.Uint32())
		}
		it.entry.Seed = seed
		if e, found := files[it.entry.File]; found && it.accepts(e) {
			it.adopt(e)
			delete(files, e.File)
		}
	}
	spare := map[string][]Entry{}
	for _, e := range h.finished {
		if _, unused := files[e.File]; unused {
			spare[e.Key] = append(spare[e.Key], e)
		}
	}
	for _, it := range items {
		alike := spare[it.entry.Key]
		if i := slices.IndexFunc(alike, it.accepts); i >= 0 {
			moves = append(moves, move{alike[i], it})
			spare[it.entry.Key] = slices.Delete(alike, i, i+1)
		}
		it.task.Seed = it.entry.Seed
		it.task.Key = digestOf(fmt.Append(nil, it.entry.Key, " ", it.entry.Seed))
	}
	return moves
}

func (it *item) accepts(e Entry) bool {
	return it.entry.Status == Pending && e.Key == it.entry.Key && (it.seed == nil || *it.seed == e.Seed)
}

func (it *item) adopt(e Entry) {
	it.entry.Seed = e.Seed
	it.entry.finish(e.outcome(), e.SHA256)
}

// leftOver returns the files of earlier runs that no item has the name of.
func (h *history) leftOver(items []*item) (names []string) {
	used := map[string]bool{}
	for _, it := range items {
		used[it.entry.File] = true
	}
	for _, e := range h.finished {
		if !used[e.File] {
			names = append(names, e.File)
		}
	}
	return names
}

// checkOutputs refuses to replace an input, by whatever path or link it was given.
func (p *Plan) checkOutputs(folder string) error {
	if folder == "" || folder == "-" {
		return setting.Invalid("--output must be a folder, since each item has its own file; give one")
	}
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return setting.Invalid("--output %s is a file; give a folder", folder)
	}
	inputs := map[int64][]os.FileInfo{} // by size
	for _, path := range p.inputs {
		if info, err := os.Stat(path); err == nil {
			inputs[info.Size()] = append(inputs[info.Size()], info)
		}
	}
	isInput := func(info os.FileInfo) bool {
		return slices.ContainsFunc(inputs[info.Size()], func(input os.FileInfo) bool { return os.SameFile(input, info) })
	}
	if info, err := os.Stat(within(folder, jobs.ManifestName)); err == nil && (isInput(info) || !info.Mode().IsRegular()) {
		return setting.Invalid("the manifest would overwrite %s, which is an input or no plain file; give another folder", within(folder, jobs.ManifestName))
	}
	for _, it := range p.items {
		path := within(folder, it.entry.File)
		switch info, err := os.Stat(path); {
		case err != nil:
		case isInput(info):
			return setting.Invalid("%s: %s would overwrite an input; change the id, or give another folder", it.entry.Source, path)
		case info.IsDir():
			it.entry.fail(fmt.Errorf("%s is a folder; move it, or change the id", path))
		}
	}
	return nil
}

// Preview returns the entries that a run would start with, and changes nothing. Those that are pending have an
// estimate for their duration.
func (p *Plan) Preview(ctx context.Context, folder string) ([]Entry, error) {
	if err := p.checkOutputs(folder); err != nil {
		return nil, err
	}
	h, err := loadHistory(ctx, folder)
	if err != nil {
		return nil, err
	}
	for _, m := range h.apply(p.items) {
		m.to.adopt(m.from)
	}
	entries := p.entries()
	for i, it := range p.items {
		if it.entry.Status == Pending {
			entries[i].Duration = it.estimate
		}
	}
	return entries, nil
}

func (p *Plan) entries() []Entry {
	entries := make([]Entry, len(p.items))
	for i, it := range p.items {
		entries[i] = it.entry
	}
	return entries
}
