package bench

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A Section is one table of a report, in words and rounded figures.
type Section struct {
	Title, Method string
	// Header is empty for a list of named figures.
	Header []string
	Rows   [][]string
}

func (s *Section) add(cells ...string) { s.Rows = append(s.Rows, cells) }

// Sections returns the parts that were run, as the table and the page show them.
func (r *Report) Sections() []Section {
	all := []Section{r.speech(), r.step(), r.language(), r.ceilings(), r.kernels(), r.profile(), r.tuner(), r.check(), r.failures()}
	return slices.DeleteFunc(all, func(s Section) bool { return len(s.Rows) == 0 })
}

func (r *Report) speech() (s Section) {
	if m := r.Speech; m != nil {
		s = Section{Title: "Speech", Method: fmt.Sprintf("Model and vocoder, %d steps, after a reference of %.2g s.", m.Steps, m.ReferenceSeconds)}
		s.add("real-time factor", figure(m.RealTimeFactor), fmt.Sprintf("%s for %s of speech", duration(m.Second.Seconds), duration(m.Second.AudioSeconds)))
		s.add("time to first audio", duration(m.First.Seconds),
			fmt.Sprintf("a first chunk of %s; %s of it is set-up", duration(m.First.AudioSeconds), duration(m.First.SetUpSeconds)))
		s.add("peak memory", megabytes(m.PeakBytes), "on the device, loading and the step included")
	}
	return s
}

func (r *Report) step() (s Section) {
	if m := r.Step; m != nil {
		s = Section{Title: "Step", Method: fmt.Sprintf("One guided step at %d frames; the median of %d.", m.Frames, m.Runs)}
		s.add("time", duration(m.Seconds), "")
		s.add("rate", figure(m.GFLOPS)+" GFLOPS", fmt.Sprintf("%s of the %s ceiling", percent(m.Share), m.Arithmetic))
		s.add("peak memory", megabytes(m.PeakBytes), "on the device, loading included")
	}
	return s
}

func (r *Report) language() (s Section) {
	if m := r.Language; m != nil {
		s = Section{Title: "Language model", Method: "SmolLM2-135M's shape, as lm bench times it."}
		s.add("prefill", figure(m.Prefill)+" tokens/s", fmt.Sprintf("a prompt of %d", m.Prompt))
		s.add("decode", figure(m.Decode)+" tokens/s", fmt.Sprintf("the next %d", m.Decoded))
	}
	return s
}

// arithmetics are the kinds of multiply-add that may have a ceiling.
var arithmetics = []string{"f32", "f16", "int8"}

func (r *Report) ceilings() (s Section) {
	if c := r.Ceilings; c != nil {
		s = Section{Title: "Ceilings", Method: "Measured with loops that do nothing else."}
		s.add("memory", figure(c.GBPerSecond)+" GB/s")
		for _, arithmetic := range arithmetics {
			if gflops, ok := c.GFLOPS[arithmetic]; ok {
				s.add(arithmetic+" multiply-add", figure(gflops)+" GFLOPS")
			}
		}
	}
	return s
}

func (r *Report) kernels() Section {
	s := Section{Title: "Kernels", Header: []string{"work", "kernel", "time", "GFLOPS", "GB/s", "share", "of ceiling"}}
	clock := "device"
	for _, k := range r.Kernels {
		if k.Clock != "device" {
			clock = k.Clock
		}
		s.Method = fmt.Sprintf("At %d frames; medians, by the %s's clock. Work that fits in a cache can pass the memory ceiling.", k.Frames, clock)
		limit := k.Limit
		if limit == "arithmetic" {
			limit = k.Arithmetic
		}
		s.add(k.Name, k.Kernel, duration(k.Seconds), figure(k.GFLOPS), figure(k.GBPerSecond), percent(k.Share), limit)
	}
	return s
}

func (r *Report) profile() (s Section) {
	if p := r.Profile; p != nil {
		s = Section{
			Title:  "Profile",
			Method: fmt.Sprintf("One step at %d frames: %d dispatches, %s by the device's clock.", p.Frames, p.Dispatches, duration(p.Seconds)),
			Header: []string{"operation", "kernel", "dispatches", "time", "share", "GFLOPS"},
		}
		for _, o := range p.Operations {
			s.add(o.Name, o.Kernel, strconv.Itoa(o.Dispatches), duration(o.Seconds), percent(o.Share), figure(o.GFLOPS))
		}
	}
	return s
}

func (r *Report) tuner() Section {
	s := Section{Title: "Tuner", Method: "Each candidate on the tuner's own work.", Header: []string{"work", "variant", "GFLOPS", "matrix units", "outcome"}}
	for _, t := range r.Tuner {
		units, outcome := "", ""
		if t.MatrixUnits {
			units = "yes"
		}
		if t.Chosen {
			outcome = "chosen"
		} else if t.Failure != "" {
			outcome = "dropped: " + t.Failure
		}
		s.add(t.Work, t.Variant, figure(t.GFLOPS), units, outcome)
	}
	return s
}

func (r *Report) check() Section {
	s := Section{
		Title: "Check", Method: "Against the float64 oracle. The error is relative L2, among the cases that passed.",
		Header: []string{"variant", "cases", "failed", "largest error"},
	}
	for _, v := range r.Check {
		s.add(v.Variant, strconv.Itoa(v.Cases), strconv.Itoa(len(v.Failures)), fmt.Sprintf("%.1e", v.LargestError))
	}
	return s
}

func (r *Report) failures() Section {
	s := Section{Title: "Failures", Method: "Cases that did not pass the check.", Header: []string{"variant", "case", "precision", "error"}}
	for _, v := range r.Check {
		for _, f := range v.Failures {
			s.add(v.Variant, f.Case, f.Precision, f.Error)
		}
	}
	return s
}

// figure keeps three digits, or all of the whole part. Zero stands for what was not measured.
func figure(x float64) string {
	if x <= 0 {
		return "-"
	}
	return strconv.FormatFloat(x, 'f', max(0, 2-int(math.Floor(math.Log10(x)))), 64)
}

func duration(seconds float64) string {
	switch {
	case seconds <= 0:
		return "-"
	case seconds < 1e-3:
		return figure(seconds*1e6) + " µs"
	case seconds < 1:
		return figure(seconds*1e3) + " ms"
	}
	return figure(seconds) + " s"
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func megabytes(bytes int) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }
