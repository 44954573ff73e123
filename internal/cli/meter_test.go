package cli

import (
	"strings"
	"testing"
	"time"
)

// meterOutput does a hundredth of the work each second, from first on.
func meterOutput(terminal bool, first int, report func(m *Meter, hundredths int)) string {
	var output strings.Builder
	m := newMeter(&output, terminal)
	for i := first; i <= 100; i++ {
		m.now = func() time.Time { return time.Unix(int64(i), 0) }
		report(m, i)
	}
	return output.String()
}

func speakingHundredths(m *Meter, i int) { m.Show("speaking", float64(i)/100) }

func TestMeterWritesSparseLinesWithoutATerminal(t *testing.T) {
	want := "2% speaking, 1m38s left\n32% speaking, 1m8s left\n62% speaking, 38s left\n92% speaking, 8s left\n"
	if got := meterOutput(false, 0, speakingHundredths); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMeterCountsOnlyNewBytesOfAResumedDownload(t *testing.T) {
	got := meterOutput(false, 80, func(m *Meter, i int) { m.Download("owner/repo/model.pt", int64(i)*1e6, 100e6) })
	if want := "downloading owner/repo/model.pt (100 MB)\n82% downloading model.pt (100 MB), 18s left\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMeterDrawsAndErasesABarOnATerminal(t *testing.T) {
	got := meterOutput(true, 50, speakingHundredths)
	if !strings.Contains(got, "50% |█████     |") || !strings.Contains(got, "speaking, 25s left") || strings.Contains(got, "\n") || !strings.HasSuffix(got, "\r") {
		t.Errorf("got %q", got)
	}
}
