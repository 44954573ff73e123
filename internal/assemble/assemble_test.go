package assemble

import (
	"math"
	"slices"
	"testing"
)

const rate = 1000

// chunk returns a square wave between silences. Lengths are in samples.
func chunk(before, sound, after int, peak float32) []float32 {
	return slices.Concat(make([]float32, before), slices.Repeat([]float32{peak, -peak}, sound/2), make([]float32, after))
}

func TestSeams(t *testing.T) {
	// Each chunk has 0.1 s of silence, 1 s of sound, and 0.2 s of silence.
	for seam, wantStart := range map[Seam]float64{
		{Abut, 0}: 1.3, {Abut, 0.5}: 1.8, {Gap, 0.5}: 1.5, {Gap, 0.1}: 1.3, {Pause, 0.5}: 1.5, {Pause, 0.05}: 1.05, {Fade, 0.15}: 1.15,
	} {
		track := Track{Rate: rate}
		first, _ := track.Add(chunk(100, 1000, 200, 0.5), Seam{}, seam)
		second, start := track.Add(chunk(100, 1000, 200, 0.5), seam, Seam{})
		all := slices.Concat(first, second, track.End(Seam{Abut, 2}))
		at := int(math.Round(wantStart * rate))
		if math.Abs(start-wantStart) > 0.002 || len(all) != at+3300 || all[at+99] != 0 || all[at+110] == 0 {
			t.Errorf("after %v the second chunk starts at %g s, and there are %d samples", seam, start, len(all))
		}
		if end := track.Within(99); math.Abs(end-wantStart-1.3) > 0.002 {
			t.Errorf("after %v the second chunk ends at %g s", seam, end)
		}
	}
}

func TestSeamCanBeChosenAfterItsChunk(t *testing.T) {
	join := func(after, before Seam, quiet int) []float32 {
		track := Track{Rate: rate}
		first, _ := track.Add(chunk(100, 1000, quiet, 0.5), Seam{}, after)
		second, _ := track.Add(chunk(100, 1000, quiet, 0.5), before, after)
		return slices.Concat(first, second, track.End(before))
	}
	for _, seam := range []Seam{{}, {Gap, 0.5}, {Pause, 0.5}} {
		for _, quiet := range []int{0, 200} {
			late, known := join(Seam{Kind: Open}, seam, quiet), join(seam, seam, quiet)
			if len(late) != len(known) || (quiet == 0 || seam.Kind != Pause) && !slices.Equal(late, known) {
				t.Errorf("%v after %d samples of silence gives %d samples, which are not the %d that it would have", seam, quiet, len(late), len(known))
			}
		}
	}
}

func TestAnEndThatMeetsSilenceDoesNotClick(t *testing.T) {
	track := Track{Rate: rate}
	got, _ := track.Add(chunk(0, 100, 0, 0.5), Seam{Kind: Gap}, Seam{Kind: Pause})
	if got[0] != 0 || got[99] != 0 || got[50] != 0.5 {
		t.Errorf("got %v", got)
	}
}

func TestLevel(t *testing.T) {
	quiet := chunk(3000, 1000, 0, 0.01)
	if Level(quiet, rate); math.Abs(Peak(quiet)-0.1) > 1e-4 {
		t.Errorf("the level is %g", Peak(quiet))
	}
	spiky := chunk(0, 1000, 0, 0.01)
	spiky[500] = -0.2
	if Level(spiky, rate); math.Abs(Peak(spiky)-0.98) > 1e-4 {
		t.Errorf("the peak is %g", Peak(spiky))
	}
	if peak := Peak([]float32{1, float32(math.NaN()), 2}); !math.IsNaN(peak) {
		t.Errorf("NaN became %g", peak)
	}
}

func TestShortenSilences(t *testing.T) {
	got := ShortenSilences(slices.Concat(chunk(3000, 200, 800, 0.5), chunk(0, 200, 4000, 0.5), chunk(0, 200, 2000, 0.5)), rate)
	if want := slices.Concat(chunk(500, 200, 800, 0.5), chunk(0, 200, 1000, 0.5), chunk(0, 200, 500, 0.5)); !slices.Equal(got, want) {
		t.Errorf("got %d samples, want %d", len(got), len(want))
	}
}
