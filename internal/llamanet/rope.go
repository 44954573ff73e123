package llamanet

import (
	"errors"
	"fmt"
	"math"

	"github.com/syrinx/syrinx/graph"
)

// Rope describes the rotary positions.
type Rope struct {
	Type  string  `json:"rope_type"`
	Theta float64 `json:"rope_theta"`

	Factor    float64 `json:"factor,omitempty"`
	Low       float64 `json:"low_freq_factor,omitempty"`
	High      float64 `json:"high_freq_factor,omitempty"`
	Positions float64 `json:"original_max_position_embeddings,omitempty"`

	OldType     string  `json:"type,omitempty"`
	RotaryShare float64 `json:"partial_rotary_factor,omitempty"`
}

func (r Rope) check() error {
	switch {
	case r.Type != "default" && r.Type != "linear" && r.Type != "llama3":
		return fmt.Errorf("the rope_type %.60q is not supported, only default, linear and llama3", r.Type)
	case r.Theta < 1 || r.Theta > 1e30:
		return fmt.Errorf("rope_theta is %g, outside 1 to 1e30", r.Theta)
	case r.Type != "default" && r.Factor < 1:
		return errors.New("the factor of its RoPE scaling is missing or below 1")
	case r.Type == "llama3" && (r.Low <= 0 || r.High <= r.Low || r.Positions < 1):
		return errors.New("llama3 RoPE scaling needs original_max_position_embeddings, and a high_freq_factor above its low_freq_factor")
	}
	return nil
}

// frequency returns the radians by which a position turns a pair of channels.
func (r Rope) frequency(pair, headSize int) float32 {
	f := float64(1 / float32(math.Pow(r.Theta, float64(float32(2*pair)/float32(headSize)))))
	switch r.Type {
	case "linear":
		f /= r.Factor
	case "llama3":
		// Pairs that turned often in the original context are kept, and those that seldom did are slowed.
		turns := r.Positions * f / (2 * math.Pi)
		kept := min(max((turns-r.Low)/(r.High-r.Low), 0), 1)
		f *= kept + (1-kept)/r.Factor
	}
	return float32(f)
}

// Angles returns the table that [graph.Tensor.Rotate] takes, for a run of positions.
func (c Config) Angles(first, count int) []float32 {
	table := make([]float32, count*c.HeadSize)
	for pair := range c.HeadSize / 2 {
		frequency := c.Rope.frequency(pair, c.HeadSize)
		for row := range count {
			// The angle is rounded to float32, as it was when the model was trained.
			sin, cos := math.Sincos(float64(float32(first+row) * frequency))
			table[row*c.HeadSize+2*pair], table[row*c.HeadSize+2*pair+1] = float32(cos), float32(sin)
		}
	}
	return table
}

// paired reorders each head's outputs. Checkpoints rotate channel i with channel
// i + head/2, and the graph rotates neighbours; scores do not depend on the order.
func paired(w *graph.Weight, headSize int) *graph.Weight {
	return graph.NewWeight(pairedRows{w.Source(), w.Shape()[1], headSize, false}, w.Shape()...)
}

// unpaired undoes paired.
func unpaired(w *graph.Weight, headSize int) *graph.Weight {
	return graph.NewWeight(pairedRows{w.Source(), w.Shape()[1], headSize, true}, w.Shape()...)
}

type pairedRows struct {
	source           graph.Source
	inputs, headSize int
	inverse          bool
}

func (p pairedRows) ReadAt(dst []float32, first int) error {
	for len(dst) > 0 {
		row, column := first/p.inputs, first%p.inputs
		within, n := row%p.headSize, min(len(dst), p.inputs-column)
		stored := row - within + within/2 + within%2*p.headSize/2
		if half := p.headSize / 2; p.inverse {
			stored = row - within + within%half*2 + within/half
		}
		if err := p.source.ReadAt(dst[:n], stored*p.inputs+column); err != nil {
			return err
		}
		dst, first = dst[n:], first+n
	}
	return nil
}
