package jobs

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/syrinx/syrinx/internal/text"
)

const (
	clock         = `(\d{1,3}):([0-5]?\d):([0-5]?\d)(?:[,.](\d{1,3}))?`
	maxCueSeconds = 600
)

var (
	cueTimes  = regexp.MustCompile(`^\s*` + clock + `\s*-->\s*` + clock + `(\s|$)`)
	cueNumber = regexp.MustCompile(`^\d+$`)
	// brokenTimes would otherwise be spoken as a part of the cue before.
	brokenTimes = regexp.MustCompile(`^-?\d+:\d.*(>|\d:\d+:\d)`)
	cueMarkup   = regexp.MustCompile(`(?i)</?(?:[ibus]|font)(?:\s[^<>]*)?>|\{\\[^{}]*\}`)
	cueBreak    = regexp.MustCompile(`(?i)<br\s*/?>|\\[nh]`)
)

type cue struct {
	line       int
	start, end float64
	words      []string
}

// subtitles finds cues by their times, since blank lines and numbers are often missing or doubled.
func (r *reader) subtitles(content string) {
	var current cue
	lines := strings.Split(content, "\n")
	last := strings.Count(strings.TrimRightFunc(content, unicode.IsSpace), "\n")
	isTimes := func(i int) bool {
		return i < len(lines) && (cueTimes.MatchString(lines[i]) || brokenTimes.MatchString(cueMarkup.ReplaceAllString(lines[i], "")))
	}
	isBlank := func(i int) bool { return i < 0 || i >= len(lines) || strings.TrimSpace(lines[i]) == "" }
	for i, line := range lines {
		line = strings.TrimSpace(line)
		switch match := cueTimes.FindStringSubmatch(line); {
		case match != nil:
			r.addCue(current)
			current = cue{line: i + 1, start: seconds(match[1:5]), end: seconds(match[5:9])}
		case isTimes(i):
			r.badTimes(i+1, line)
		case line == "":
		case cueNumber.MatchString(line) && isTimes(i+1):
		case cueNumber.MatchString(line) && isBlank(i-1) && isBlank(i+1) && isTimes(i+2) && !isTimes(max(i-2, 0)): // double-spaced
		case cueNumber.MatchString(line) && isBlank(i-1) && len(current.words) > 0 && i == last:
			r.warn("%s: the file ends after a cue's number, so it may have been cut short", r.place(i+1))
		case current.line == 0 && len(r.faults) == 0:
			r.fault(r.place(i+1), "there is text before any times; start each cue with such as 00:00:01,000 --> 00:00:02,500")
		default:
			current.words = append(current.words, line)
		}
	}
	r.addCue(current)
}

func (r *reader) badTimes(line int, times string) {
	r.fault(r.place(line), "cannot read the times %.60q; write them as 00:00:01,000 --> 00:00:02,500", times)
}

func seconds(parts []string) float64 {
	var numbers [4]int
	for i, digits := range []string{parts[0], parts[1], parts[2], (parts[3] + "000")[:3]} {
		numbers[i], _ = strconv.Atoi(digits) // the pattern has let only a few digits through
	}
	return float64((numbers[0]*3600+numbers[1]*60+numbers[2])*1000+numbers[3]) / 1000
}

func (r *reader) addCue(c cue) {
	if c.line == 0 {
		return
	}
	words := cueBreak.ReplaceAllString(cueMarkup.ReplaceAllString(strings.Join(c.words, " "), ""), " ")
	// A word joiner is how our own subtitles keep text from being taken for markup.
	words = strings.Join(strings.Fields(strings.ReplaceAll(html.UnescapeString(words), "\u2060", "")), " ")
	switch place := r.place(c.line); {
	case !text.Speakable(words):
		r.count++ // so that the others keep their numbers
		r.warn("%s: the cue has no words, and is left out", place)
	case c.end <= c.start || c.end-c.start > maxCueSeconds:
		r.count++
		r.fault(place, "the cue must end after it starts, and within %d s; correct its times", maxCueSeconds)
	default:
		r.add(Item{Text: words, Start: c.start, End: c.end, Place: place})
	}
}
