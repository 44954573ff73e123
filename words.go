package syrinx

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/syrinx/syrinx/internal/text"
)

var errNothingToSpeak = errors.New("has nothing to speak; it needs a letter or a digit")

// checkWords refuses a text or a transcript that the model cannot read.
func checkWords(role, words string, limit int) error {
	switch {
	case len(words) > limit:
		return fmt.Errorf("the %s is longer than the limit of %d KiB; shorten it", role, limit>>10)
	case !utf8.ValidString(words):
		return fmt.Errorf("the %s is not valid UTF-8; convert it", role)
	case strings.TrimSpace(words) == "":
		return fmt.Errorf("the %s is empty; give some words", role)
	case !text.Speakable(words):
		return nothingToSpeak(role)
	}
	return nil
}

func nothingToSpeak(role string) error {
	return fmt.Errorf("the %s %w", role, errNothingToSpeak)
}
