package f5

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/half"
	"github.com/syrinx/syrinx/internal/noise"
	"github.com/syrinx/syrinx/weights"
)

// A loraPair adds up·down, scaled, to a matrix.
type loraPair struct{ down, up *graph.Weight }

// isEnd reports whether a weight is the matrix that mels enter or leave by.
func isEnd(name string) bool { return name == "input_embed.proj.weight" || name == "proj_out.weight" }

// AddLoRA freezes the weights, and gives an adapter that changes nothing yet to
// every matrix of attention and feed-forward, and to those at the two ends.
func (t *Trainee) AddLoRA(rank int, alpha float64, seed uint64) error {
	digest, err := t.Digest()
	if err != nil {
		return err
	}
	variant := &loraVariant{t.model.config.UnmaskedText, t.model.config.RotaryHeads}
	settings := loraSettings{Version: loraVersion, Rank: rank, Alpha: alpha, Base: t.Architecture(), Digest: digest, Variant: variant}
	if err := ValidateLoRA(rank, alpha); err != nil {
		return err
	}
	t.lora, t.learned, t.pairs = &settings, weights.Set{}, map[*graph.Weight]loraPair{}
	random := noise.New(seed)
	for _, name := range slices.Sorted(maps.Keys(t.set)) {
		shape := t.set[name].Shape()
		if len(shape) != 2 || !quantizable(name) && !isEnd(name) {
			continue
		}
		// This is the variance that PyTorch gives a linear layer.
		down, deviation := random.Normal(rank*shape[1]), float32(1/math.Sqrt(3*float64(shape[1])))
		for i := range down {
			down[i] *= deviation
		}
		pair := loraPair{graph.NewWeight(graph.Values(down), rank, shape[1]), graph.NewWeight(filled(0), shape[0], rank)}
		layer := strings.TrimSuffix(name, weightSuffix)
		t.pairs[t.set[name]], t.learned[layer+downSuffix], t.learned[layer+upSuffix] = pair, pair.down, pair.up
	}
	return nil
}

// Adapt is for [graph.Learner.Adapt].
func (t *Trainee) Adapt(x *graph.Tensor, w *graph.Weight) *graph.Tensor {
	pair, adapted := t.pairs[w]
	if !adapted {
		return nil
	}
	return x.MatMul(pair.down).Mul(graph.Scalar(t.lora.scale())).MatMul(pair.up)
}

// DescribeLoRA returns what [ReadLoRA] needs in a file of the weights that were
// learned after [Trainee.AddLoRA], given the text of their vocabulary.
func (t *Trainee) DescribeLoRA(vocabulary string) (weights.Description, error) {
	config, err := json.Marshal(t.lora)
	return weights.Description{Model: loraKind, Config: string(config), Vocabulary: vocabulary}, err
}

// Digest tells one model's weights from another's. It reads the vectors and the
// two end matrices, which any training changes, and rounds them to f16, so that
// a converted copy has the digest of its source.
func (t *Trainee) Digest() (string, error) {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(t.set)) {
		if name == frequenciesName || len(t.set[name].Shape()) > 1 && !isEnd(name) {
			continue
		}
		values, err := t.set[name].Values()
		if err != nil {
			return "", err
		}
		rounded := make([]uint16, len(values))
		half.Narrow(rounded, values)
		if err := binary.Write(hash, binary.LittleEndian, rounded); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
