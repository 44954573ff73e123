package main

import (
	"cmp"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/batch"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/jobs"
)

// A batchReport shows a batch as it runs, and is its result in JSON.
type batchReport struct {
	Manifest string   `json:"manifest,omitempty"`
	Devices  []string `json:"devices,omitempty"`
	Items    int      `json:"items"`
	Spoken   int      `json:"spoken"`
	Kept     int      `json:"kept"`
	Failed   int      `json:"failed"`
	Pending  int      `json:"pending"`
	// Seconds is the length of the new speech, and Elapsed the time that it took, without loading.
	Seconds float64 `json:"seconds"`
	Elapsed float64 `json:"elapsed"`
	// Entries are for a dry run, which has no manifest.
	Entries []batch.Entry `json:"entries,omitempty"`

	console *cli.Console
	started time.Time
	workers atomic.Int64
	warned  map[string]bool
	repeats int // of warnings that were shown for an earlier item
}

func (r *batchReport) setWorkers(n int) { r.workers.Store(int64(n)) }

// listFaults shows a list's faults, so that they can be mended in one go.
func listFaults(c *cli.Console, faults jobs.Faults) error {
	const most = 20
	if len(faults) == 1 {
		return faults
	}
	for _, fault := range faults[:min(len(faults), most)] {
		c.Say("error: " + fault.Error())
	}
	return fmt.Errorf("the list has %d faults, so nothing was spoken; mend them and run the command again", len(faults))
}

func (r *batchReport) count(entries []batch.Entry) {
	r.Items = len(entries)
	for _, e := range entries {
		switch e.Status {
		case batch.Done:
			r.Kept++
		case batch.Pending:
			r.Pending++
		case batch.Failed:
			r.fail(e)
		}
	}
}

func (r *batchReport) fail(e batch.Entry) {
	r.Failed++
	r.console.Say(fmt.Sprintf("error: %s (id %s): %s", e.Source, e.ID, e.Error))
}

func (r *batchReport) open(b *batch.Batch) {
	r.Manifest, r.warned = b.Manifest(), map[string]bool{}
	r.count(b.Entries())
	if names := b.LeftOver; len(names) > 0 {
		r.console.Note(fmt.Sprintf("files of earlier runs that no item now has are left in place: %d, such as %s", len(names), names[0]))
	}
}

func (r *batchReport) start(engines []*syrinx.Engine) {
	for _, engine := range engines {
		r.Devices = append(r.Devices, engine.Device())
	}
	if r.started = time.Now(); len(engines) > 0 {
		r.console.Say(fmt.Sprintf("speaking %d of %d items on %s", r.Pending, r.Items, strings.Join(r.Devices, " and ")))
	}
}

func (r *batchReport) Advanced(share float64) { r.console.Meter.Show("speaking", share) }

func (r *batchReport) Finished(e batch.Entry, share float64) {
	if r.Pending--; e.Status == batch.Failed {
		r.fail(e)
		return
	}
	r.Spoken, r.Seconds = r.Spoken+1, r.Seconds+e.Duration
	for _, warning := range e.Warnings {
		if r.warned[warning] { // a clip's would come with every item
			r.repeats++
			continue
		}
		r.warned[warning] = true
		r.console.Warn([]string{e.ID + ": " + warning})
	}
	line := fmt.Sprintf("%d/%d %s (%.2f s)", r.Items-r.Pending, r.Items, e.File, e.Duration)
	if left, known := timeLeft(time.Since(r.started), share); known && r.Pending > 0 {
		line += fmt.Sprintf(", %v left", left)
	}
	if workers := r.workers.Load(); workers > 1 {
		line += fmt.Sprintf(", %d workers", workers)
	}
	r.console.Say(line)
}

// timeLeft is not known at first, when loading a voice would be taken for the pace of the whole list.
func timeLeft(elapsed time.Duration, share float64) (left time.Duration, known bool) {
	const enoughShare, enoughTime = 0.02, 10 * time.Second
	if share <= 0 || share < enoughShare && elapsed < enoughTime {
		return 0, false
	}
	return time.Duration(float64(elapsed) * (1 - share) / share).Round(time.Second), true
}

// finish tells what was done, even by a run that has been cut short.
func (r *batchReport) finish(err error, asJSON bool) error {
	r.Elapsed = time.Since(r.started).Seconds()
	if r.repeats > 0 {
		r.console.Note(fmt.Sprintf("warnings that were repeated for later items: %d; %s has each item's", r.repeats, r.Manifest))
	}
	r.console.Say(fmt.Sprintf("%d spoken, %d already done, %d failed, %d pending: %.2f s of new audio in %.2f s", r.Spoken, r.Kept, r.Failed, r.Pending, r.Seconds, r.Elapsed))
	if asJSON {
		err = cmp.Or(err, r.console.PrintJSON(r))
	}
	if err == nil && r.Failed > 0 {
		return fmt.Errorf("%d of %d items failed, as %s records; mend them and run the command again", r.Failed, r.Items, r.Manifest)
	}
	return err
}

func (r *batchReport) preview(entries []batch.Entry, asJSON bool) (err error) {
	r.count(entries)
	for _, e := range entries {
		if e.Status == batch.Pending {
			r.Seconds += e.Duration
		}
		if !asJSON {
			err = cmp.Or(err, r.console.PrintLine(fmt.Sprintf("%-7s %7.2f s  %s  %s  %.60s", e.Status, e.Duration, e.File, e.Voice, e.Text)))
		}
	}
	if r.Entries = entries; asJSON {
		err = r.console.PrintJSON(r)
	}
	r.console.Say(fmt.Sprintf("%d to speak, %d already done: about %.0f s of new audio", r.Pending, r.Kept, r.Seconds))
	if err == nil && r.Failed > 0 {
		return fmt.Errorf("%d of %d items would fail; mend them", r.Failed, r.Items)
	}
	return err
}
