package f5

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/noise"
)

// These are the constants of upstream's CFM.
const (
	leastHiddenShare = 0.7
	voiceDropChance  = 0.3
	totalDropChance  = 0.2
)

// An Example is a clip, and the task that training sets on it: to tell the
// velocity of some hidden frames, from the other frames and the text.
type Example struct {
	Mel    []float32
	Tokens []int32

	// Hidden frames are hidden, from the one numbered First.
	First, Hidden int
	// Time is the share of speech in its mixture with the noise that Seed draws.
	Time float32
	Seed uint32
	// NoVoice and NoText teach the branch of guidance that has neither.
	NoVoice, NoText bool
}

// Chance is what [Trainee.Draw] needs of a generator such as math/rand/v2's.
type Chance interface {
	Float64() float64
	Uint32() uint32
}

// Draw sets the tasks of one batch as upstream does, given each Mel.
func (t *Trainee) Draw(batch []Example, random Chance) {
	noVoice, noText := random.Float64() < voiceDropChance, random.Float64() < totalDropChance
	for i := range batch {
		e := &batch[i]
		frames := len(e.Mel) / t.model.Bands()
		e.Hidden = int((leastHiddenShare + (1-leastHiddenShare)*random.Float64()) * float64(frames))
		e.First = int(random.Float64() * float64(frames-e.Hidden))
		e.Time, e.Seed = float32(random.Float64()), random.Uint32()
		e.NoVoice, e.NoText = noVoice || noText, noText
	}
}

// An Objective is the flow-matching loss, recorded for a capacity.
type Objective struct {
	// Loss is the mean squared error of the velocity over the hidden frames.
	Loss *graph.Tensor

	model *Model
	conditioning
	noisy, target, hidden, time *graph.Variable
}

// NewObjective has room for that many examples, of at most that many frames.
func (t *Trainee) NewObjective(session *graph.Session, examples, frames int) *Objective {
	m := &t.model
	rows := graph.NewAxis(m.trunk.lead + frames)
	o := &Objective{
		model:        m,
		conditioning: newConditioning(session, examples, 1, rows, m.Bands()),
		noisy:        session.NewVariable(examples, rows, m.Bands()),
		target:       session.NewVariable(examples, rows, m.Bands()),
		hidden:       session.NewVariable(examples, rows, 1),
		time:         session.NewVariable(examples, graph.NewAxis(1), m.sizes["Time"]),
	}
	modulation := m.trunk.Time.forward(o.time.Tensor)
	var vectors []*graph.Tensor
	for _, layer := range m.net.modulators() {
		vectors = append(vectors, layer.forward(modulation))
	}
	if vectors != nil {
		modulation = graph.Join(vectors...)
	}
	velocity := m.net.velocity(o.noisy.Tensor, o.context(m), modulation, m.heads(rows))
	o.Loss = velocity.MeanSquaredError(o.target.Tensor, o.hidden.Tensor)
	return o
}

// Write sets the examples that the loss is of. They need not fill the room.
func (o *Objective) Write(examples []Example) error {
	m, room := o.model, o.noisy.Items()
	if len(examples) > room {
		return fmt.Errorf("%d examples were given to an objective with room for %d", len(examples), room)
	}
	// A single frame that is not hidden costs little, and counts for nothing.
	filler := Example{Mel: make([]float32, m.Bands())}
	examples = slices.Concat(examples, slices.Repeat([]Example{filler}, room-len(examples)))

	var noisy, target, hidden, times []float32
	var lengths []int
	var requests []Request
	var rows []int32
	for _, e := range examples {
		r, err := e.request(m)
		if err != nil {
			return err
		}
		mixture, velocity, mask := e.mix(r.Noise, m.Bands())
		noisy = append(noisy, m.trunk.padded(mixture, m.Bands())...)
		target = append(target, m.trunk.padded(velocity, m.Bands())...)
		hidden = append(hidden, m.trunk.padded(mask, 1)...)
		lengths, times, requests = append(lengths, m.trunk.lead+len(mask)), append(times, e.Time), append(requests, r)
		rows = append(rows, e.textRows(m.trunk.lead, len(mask))...)
	}
	if err := o.noisy.Axis().SetLengths(lengths...); err != nil {
		return err
	}
	// A text that is dropped still gives the mask, so its rows are replaced afterwards.
	return cmp.Or(o.write(m, requests...), o.rows.WriteIntegers(rows),
		o.noisy.Write(noisy), o.target.Write(target), o.hidden.Write(hidden), o.time.Write(timeFeatures(times, m.sizes["Time"])))
}

// request returns what the network is shown of the example.
func (e Example) request(m *Model) (Request, error) {
	frames := len(e.Mel) / m.Bands()
	if e.First < 0 || e.Hidden < 0 || e.Hidden > frames-e.First {
		return Request{}, fmt.Errorf("%d frames from %d cannot be hidden in a clip of %d", e.Hidden, e.First, frames)
	}
	r := Request{Tokens: e.Tokens, Noise: noise.New(uint64(e.Seed)).Normal(len(e.Mel)), Sampler: Sampler{Steps: 1}}
	if !e.NoVoice {
		r.Reference = slices.Clone(e.Mel)
		clear(r.Reference[e.First*m.Bands():][:e.Hidden*m.Bands()])
	}
	return r, m.validate(r)
}

func (e Example) mix(start []float32, bands int) (mixture, velocity, mask []float32) {
	mixture, velocity, mask = make([]float32, len(start)), make([]float32, len(start)), make([]float32, len(start)/bands)
	for i, value := range e.Mel {
		mixture[i], velocity[i] = (1-e.Time)*start[i]+e.Time*value, value-start[i]
	}
	for i := range e.Hidden {
		mask[e.First+i] = 1
	}
	return mixture, velocity, mask
}

func (e Example) textRows(lead, frames int) []int32 {
	rows := make([]int32, lead+frames)
	if !e.NoText {
		for i, token := range e.Tokens {
			rows[lead+i] = token + 1
		}
	}
	return rows
}
