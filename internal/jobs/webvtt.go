package jobs

import (
	"regexp"
	"strings"
)

var (
	webVTTOpening = regexp.MustCompile(`^WEBVTT(\s|$)`)
	hourless      = regexp.MustCompile(`(^|\s|>)(\d\d:\d\d\.\d)`)
	// A cue must escape any other "<". Ruby text is a reading of the words beside it.
	webVTTTags = regexp.MustCompile(`<rt>.*?</(rt|ruby)>|<[^<>]*>`)
)

// webVTT reduces the file to SRT, line for line: all but a cue's times and words becomes blank.
func (r *reader) webVTT(content string) {
	lines, inCue := strings.Split(content, "\n"), false
	for i, line := range lines {
		switch {
		case strings.Contains(line, "-->"):
			lines[i], inCue = hourless.ReplaceAllString(line, "${1}00:$2"), true
			if !cueTimes.MatchString(lines[i]) {
				r.badTimes(i+1, line)
				lines[i], inCue = "", false
			}
		case line == "" || !inCue:
			lines[i], inCue = "", false
		default:
			// The joiner keeps words such as "12" from being taken for SRT's numbers or times.
			lines[i] = "\u2060" + webVTTTags.ReplaceAllString(line, "")
		}
	}
	r.subtitles(strings.Join(lines, "\n"))
}
