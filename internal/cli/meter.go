package cli

import (
	"fmt"
	"io"
	"path"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	barParts, barInterval = 1000, 100 * time.Millisecond

	// Without a terminal, the first estimate comes soon and later ones seldom.
	firstLineAfter, lineInterval = 2 * time.Second, 30 * time.Second
)

// A Meter shows the progress of one task at a time: as a bar on a terminal, and as sparse lines elsewhere.
type Meter struct {
	w        io.Writer
	terminal bool
	now      func() time.Time

	lock      sync.Mutex // guards w, and all that follows
	task      string
	started   time.Time
	startedAt float64 // above zero when a download resumes
	nextLine  time.Time
	bar       *progressbar.ProgressBar
	drawn     time.Time
}

func newMeter(w io.Writer, terminal bool) *Meter {
	return &Meter{w: w, terminal: terminal, now: time.Now}
}

// Download shows the progress of a file, in bytes.
func (m *Meter) Download(file string, done, total int64) {
	size := fmt.Sprintf("%d MB", total/1e6)
	if total < 10e6 {
		size = fmt.Sprintf("%d kB", (total+999)/1e3)
	}
	task := OneLine(fmt.Sprintf("downloading %s (%s)", path.Base(file), size))
	m.lock.Lock()
	defer m.lock.Unlock()
	if task != m.task && !m.terminal {
		_, _ = fmt.Fprintln(m.w, OneLine(fmt.Sprintf("downloading %s (%s)", file, size)))
	}
	m.update(task, float64(done)/float64(max(total, 1)))
}

// Show takes the share of a task that is done, and estimates the time left.
func (m *Meter) Show(task string, done float64) {
	m.lock.Lock()
	defer m.lock.Unlock()
	m.update(task, done)
}

func (m *Meter) update(task string, done float64) {
	now := m.now()
	if task != m.task || done < m.startedAt {
		m.erase()
		m.task, m.started, m.startedAt, m.nextLine = task, now, done, now.Add(firstLineAfter)
	}
	status := task
	if done > m.startedAt {
		left := time.Duration(float64(now.Sub(m.started)) * (1 - done) / (done - m.startedAt))
		status += fmt.Sprintf(", %v left", left.Round(time.Second))
	}
	switch {
	case done >= 1:
		m.erase()
	case m.terminal && (m.bar == nil || now.Sub(m.drawn) >= barInterval):
		m.drawn = now
		m.draw(status, done)
	case !m.terminal && !now.Before(m.nextLine):
		m.nextLine = now.Add(lineInterval)
		_, _ = fmt.Fprintf(m.w, "%d%% %s\n", int(100*done), status)
	}
}

func (m *Meter) draw(status string, done float64) {
	if m.bar == nil {
		m.bar = progressbar.NewOptions(barParts,
			progressbar.OptionSetWriter(m.w),
			progressbar.OptionSetWidth(10),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd(),
		)
	}
	m.bar.Describe(status)
	_ = m.bar.Set(int(done * barParts))
}

// Clear frees the line for a message.
func (m *Meter) Clear() {
	m.lock.Lock()
	defer m.lock.Unlock()
	m.erase()
}

func (m *Meter) erase() {
	if m.bar != nil {
		_ = m.bar.Clear()
		m.bar = nil
	}
}
