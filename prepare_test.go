package syrinx

import (
	"testing"

	"github.com/syrinx/syrinx/internal/excerpt"
)

func TestATranscriptIsCutToWhatWasHeardAndCorrectsItsEnds(t *testing.T) {
	const middle = " listened to her story, and then sat down on the "
	for _, c := range []struct{ given, heard, want string }{
		{"Bartholomew" + middle + "chesterfield.", "He" + middle + "bed.", "Bartholomew" + middle + "chesterfield."},
		{"It was late. He" + middle + "bed. Nobody spoke.", "He" + middle + "bed.", "He" + middle + "bed."},
		// Whisper makes up a closing word, which must not bring in one from beyond the cut.
		{"He" + middle + "bed. Afterwards nobody spoke again.", "He" + middle + "bed. You", "He" + middle + "bed."},
	} {
		if got, warnings := cutTranscript(c.given, c.heard, excerpt.Cut{}); got != c.want || len(warnings) > 0 {
			t.Errorf("%q, heard as %q, became %q with the warnings %q", c.given, c.heard, got, warnings)
		}
	}
}
