package jobs

import (
	"regexp"
	"strings"
)

var (
	webVTTOpening = regexp.MustCompile(`^WEBVTT(\s|$)`)
	webVTTAside   = regexp.MustCompile(`^(WEBVTT|NOTE|STYLE|REGION)(\s|$)`)
	hourless      = regexp.MustCompile(`(^|\s|>)(\d\d:\d\d\.\d)`)
	// Ruby text is a reading of the words beside it.
	webVTTTags = regexp.MustCompile(`<rt>.*?</(rt|ruby)>|</?[a-zA-Z\d][^<>]*>`)
)

// webVTT reduces the file to SRT, line for line: all but a cue's times and words becomes blank.
func (r *reader) webVTT(content string) {
	lines := strings.Split(content, "\n")
	reduced := make([]string, len(lines))
	isTimes := func(i int) bool { return i < len(lines) && strings.Contains(lines[i], "-->") }
	var inCue, skipping bool
	for i, line := range lines {
		switch {
		case isTimes(i):
			times := hourless.ReplaceAllString(line, "${1}00:$2")
			if inCue = cueTimes.MatchString(times); inCue {
				reduced[i] = times
			} else {
				r.badTimes(i+1, line)
			}
			skipping = !inCue
		case line == "":
			inCue, skipping = false, false
		case skipping || strings.TrimSpace(line) == "":
		case isTimes(i+1) && (!inCue || cueNumber.MatchString(line) || strings.TrimSpace(lines[i-1]) == "" && !isTimes(max(i-2, 0))): // the next cue's name
		case inCue:
			// The joiner keeps words such as "12" from being taken for SRT's numbers or times.
			reduced[i] = "\u2060" + webVTTTags.ReplaceAllString(line, "")
		case webVTTAside.MatchString(line):
			skipping = true
		default:
			r.fault(r.place(i+1), "%.60q is in no cue; start one with such as 00:01.000 --> 00:02.500, and leave no blank line inside it", line)
			skipping = true
		}
	}
	r.subtitles(strings.Join(reduced, "\n"))
}
