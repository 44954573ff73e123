package f5

import (
	"maps"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/weights"
)

const frequenciesName = "rotary_embed.inv_freq"

// A Trainee is a model that is to be trained: every weight, or after
// [Trainee.AddLoRA] only an adapter.
type Trainee struct {
	model   Model
	set     weights.Set
	learned weights.Set

	lora  *loraSettings
	pairs map[*graph.Weight]loraPair
}

// NewTrainee reads a checkpoint, which must stay open. The precision in config is ignored.
func NewTrainee(file *weights.File, config Config) (*Trainee, error) {
	m := Model{config: config}
	set, _, err := m.read(file)
	if err != nil {
		return nil, err
	}
	return traineeOf(m, set), nil
}

func traineeOf(m Model, set weights.Set) *Trainee {
	learned := maps.Clone(set)
	delete(learned, frequenciesName)
	return &Trainee{model: m, set: set, learned: learned}
}

// Weights returns those that are to be learned.
func (t *Trainee) Weights() weights.Set { return t.learned }

// Checkpoint returns the network with the weights that were learned in place of
// its own, named as in upstream's safetensors files. It is not for an adapter.
func (t *Trainee) Checkpoint(learned weights.Set) weights.Set {
	frequencies := t.model.frequencies
	set := weights.Set{averagedPrefix + frequenciesName: graph.NewWeight(graph.Values(frequencies), len(frequencies))}
	for name, w := range learned {
		set[averagedPrefix+name] = w
	}
	return set
}
