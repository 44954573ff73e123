package llama

import "strings"

// A stopper passes text on, holding back whatever may yet turn out to begin a stop string.
type stopper struct {
	stops []string
	held  string
}

// add returns the text that is now certain, and whether a stop string follows it.
func (s *stopper) add(text string) (certain string, stopped bool) {
	s.held += text
	end := len(s.held)
	for _, stop := range s.stops {
		if i := strings.Index(s.held, stop); i >= 0 {
			end, stopped = min(end, i), true
		}
	}
	if stopped {
		certain, s.held = s.held[:end], ""
		return certain, true
	}
	for i := range s.held {
		if s.begins(s.held[i:]) {
			end = i
			break
		}
	}
	certain, s.held = s.held[:end], s.held[end:]
	return certain, false
}

func (s *stopper) begins(text string) bool {
	for _, stop := range s.stops {
		if strings.HasPrefix(stop, text) {
			return true
		}
	}
	return false
}
