package f5

import (
	"context"
	"fmt"
	"slices"

	"github.com/syrinx/syrinx/internal/noise"
)

const (
	// So near the noise, the hidden frames can only be had by reading the text
	// and the voice, which the wrong variant cannot do.
	detectionTime = 0.1
	detectionSeed = 0
	// maxDetectionFrames holds a clip of 12 s. Twice that is within the 30 s of training.
	maxDetectionFrames = 1200
	// decisiveShare is the most that the winner's loss may be of the loser's.
	decisiveShare = 0.85

	spaceToken = 0
)

// A Detection is what [Model.DetectVariant] found.
type Detection struct {
	// Variant is "v1" or "v0": the one that the model is now set to.
	Variant string
	// Decided is false if the losses did not tell, and Variant is an assumption.
	Decided bool
	// LossV1 and LossV0 are the mean squared errors of the velocity. They are
	// zero if the clip has no tokens, or more tokens than frames.
	LossV1, LossV0 float64
}

// DetectVariant finds whether the weights were trained as v1 or as the older
// v0, whose tensors are the same, and sets the model to that. It takes the mel
// of a clip and the ids of its words, and costs about one guided evaluation at
// twice the clip's length. If it cannot decide it sets v1, or for a UNetT v0.
func (m *Model) DetectVariant(ctx context.Context, mel []float32, tokens []int32) (Detection, error) {
	if m.session == nil {
		return Detection{}, errClosed
	}
	// The pruned schedules are parts of this one, so speech will not have to
	// pass the modulation's weights through the device again.
	times := append(Sampler{Steps: 32, Sway: -1}.grid()[:32], detectionTime)
	return m.detect(mel, tokens, func(r Request) ([]float32, error) {
		// A workspace is compiled for one variant, but the matrices outlast it.
		m.releaseWorkspace()
		defer m.releaseWorkspace()
		if err := m.begin(ctx, times, r); err != nil {
			return nil, err
		}
		if err := m.workspace.evaluate(ctx, evaluation{time: detectionTime, stride: 1}, m.modulations[detectionTime]); err != nil {
			return nil, err
		}
		mels, err := m.frames(m.workspace.probe)
		if err != nil {
			return nil, err
		}
		moved := mels[0]
		for i, x := range r.Noise {
			moved[i] -= x
		}
		return moved[len(r.Reference):], nil
	})
}

// detect joins the clip to itself, hides the second copy, and takes the
// flow-matching loss there under each variant. The function velocity runs the
// network as m.config stands, and returns the hidden frames.
func (m *Model) detect(mel []float32, tokens []int32, velocity func(Request) ([]float32, error)) (d Detection, err error) {
	if len(mel)%m.Bands() != 0 {
		return d, fmt.Errorf("the clip's mel must be whole frames of %d bands", m.Bands())
	}
	d.Variant = "v1"
	if _, isUNet := m.net.(*unet); isUNet {
		d.Variant = "v0"
	}
	if r, target := m.detectionSample(mel, tokens); target != nil {
		if err := m.validate(r); err != nil {
			return Detection{}, err
		}
		loss := func(variant string) (float64, error) {
			defer func(before Config) { m.config = before }(m.config)
			m.config.setVariant(variant)
			v, err := velocity(r)
			return meanSquaredError(v, target), err
		}
		if d.LossV1, err = loss("v1"); err == nil {
			d.LossV0, err = loss("v0")
		}
		if err != nil {
			return Detection{}, err
		}
		d.decide(meanSquaredError(bandMeans(target, m.Bands()), target))
	}
	m.releaseWorkspace()
	m.config.setVariant(d.Variant)
	return d, nil
}

// decide wants a clear winner that also beats the best constant velocity, as
// untrained weights, whose losses differ only by chance, do not.
func (d *Detection) decide(constantLoss float64) {
	switch {
	case d.LossV1 < min(decisiveShare*d.LossV0, constantLoss):
		d.Variant, d.Decided = "v1", true
	case d.LossV0 < min(decisiveShare*d.LossV1, constantLoss):
		d.Variant, d.Decided = "v0", true
	}
}

func (c *Config) setVariant(name string) {
	c.UnmaskedText, c.RotaryHeads = false, 0
	if name == "v0" {
		c.UnmaskedText, c.RotaryHeads = true, 1
	}
}

// detectionSample returns an unguided request whose noise is mixed with speech,
// and the true velocity of its hidden frames, or nil if the words cannot fit the clip.
func (m *Model) detectionSample(mel []float32, tokens []int32) (r Request, target []float32) {
	if frames := len(mel) / m.Bands(); frames > maxDetectionFrames {
		mel, tokens = mel[:maxDetectionFrames*m.Bands()], tokens[:len(tokens)*maxDetectionFrames/frames]
	}
	if len(tokens) > 0 && tokens[len(tokens)-1] != spaceToken {
		tokens = append(slices.Clip(tokens), spaceToken)
	}
	if len(tokens) == 0 || len(tokens) > len(mel)/m.Bands() {
		return r, nil
	}
	speech := slices.Repeat(mel, 2)
	x, target := noise.New(detectionSeed).Normal(len(speech)), make([]float32, len(speech))
	for i, value := range speech {
		x[i], target[i] = (1-detectionTime)*x[i]+detectionTime*value, value-x[i]
	}
	return Request{Reference: mel, Tokens: slices.Repeat(tokens, 2), Noise: x, Sampler: Sampler{Steps: 1}}, target[len(mel):]
}

// bandMeans returns frames that each hold the mean of all the frames.
func bandMeans(values []float32, bands int) []float32 {
	means, frames := make([]float32, bands), len(values)/bands
	for i, value := range values {
		means[i%bands] += value / float32(frames)
	}
	return slices.Repeat(means, frames)
}

func meanSquaredError(got, want []float32) (mean float64) {
	for i, value := range got {
		difference := float64(value - want[i])
		mean += difference * difference / float64(len(got))
	}
	return mean
}
