package mlp

import (
	"errors"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/syrinx/syrinx/internal/setting"
)

// Options are JavaScript's numbers, and are brought into range as SEPIA does.
type Options struct {
	Count       float64 // of characters; rounded, and held between 1 and 600
	Temperature float64 // held between 0.05 and 2
	Seed        float64 // its whole part counts, modulo 2³²
}

func (o Options) clamped() (count int, temperature float64, err error) {
	if math.IsNaN(o.Count) || math.IsNaN(o.Temperature) {
		return 0, 0, setting.Invalid("the count and the temperature must be numbers")
	}
	return int(min(max(math.Round(o.Count), 1), 600)), min(max(o.Temperature, 0.05), 2), nil
}

var (
	decimal  = regexp.MustCompile(`^[-+]?(Infinity|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)$`)
	prefixed = regexp.MustCompile(`^0([xX][[:xdigit:]]+|[oO][0-7]+|[bB][01]+)$`)
)

// ParseNumber reads what JavaScript's Number does, in up to 1,024 bytes. It
// refuses blank text, and whatever that would make NaN.
func ParseNumber(text string) (float64, error) {
	text = strings.TrimSpace(text)
	switch {
	case len(text) > 1024:
	case prefixed.MatchString(text):
		whole, _ := new(big.Int).SetString(text, 0)
		value, _ := whole.Float64()
		return value, nil
	case decimal.MatchString(text):
		// Out of range is infinite in both languages.
		if value, err := strconv.ParseFloat(text, 64); err == nil || errors.Is(err, strconv.ErrRange) {
			return value, nil
		}
	}
	return 0, setting.Invalid("%.40q is not a number such as 7 or 0.8", text)
}
