package f5

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/weights"
)

// Upstream fixes these.
const (
	timeFeatureCount, positionGroups, positionTaps = 256, 16, 31
	textTaps, textExpansion                        = 7, 2
)

const maxNewWeights = 2e9

// An Architecture is the sizes of a network.
type Architecture struct {
	// UNet is E2-TTS's UNetT, in place of a DiT.
	UNet        bool `json:"unet"`
	Width       int  `json:"width"`
	Depth       int  `json:"depth"`
	Heads       int  `json:"heads"`
	HeadSize    int  `json:"head_size"`
	FeedForward int  `json:"feed_forward"`
	TextWidth   int  `json:"text_width"`
	TextDepth   int  `json:"text_depth"`
	Bands       int  `json:"bands"`
	Tokens      int  `json:"tokens"`
}

// Backbone returns upstream's name for the kind of network.
func (a Architecture) Backbone() string {
	if a.UNet {
		return "UNetT"
	}
	return "DiT"
}

// Architecture returns the sizes that the weights have.
func (t *Trainee) Architecture() Architecture {
	m := &t.model
	_, isUNet := m.net.(*unet)
	headSize := 2 * len(m.frequencies)
	return Architecture{
		UNet: isUNet, Width: m.sizes["D"], Depth: len(m.trunk.blocks), Heads: m.sizes["Inner"] / headSize, HeadSize: headSize,
		FeedForward: m.sizes["FF"], TextWidth: m.sizes["T"], TextDepth: len(m.trunk.Text.Blocks), Bands: m.Bands(), Tokens: m.VocabularySize(),
	}
}

// Validate says which size cannot be built, by upstream's name for it.
func (a Architecture) Validate() error {
	for _, size := range []struct {
		name                         string
		value, least, most, multiple int
	}{
		{"dim", a.Width, 64, 4096, positionGroups * graph.Alignment},
		{"depth", a.Depth, 1, 64, 1},
		{"heads", a.Heads, 1, 64, 1},
		{"dim_head", a.HeadSize, 4, 128, graph.Alignment},
		{"dim times ff_mult", a.FeedForward, 4, 32768, graph.Alignment},
		{"text_dim", a.TextWidth, 4, 4096, graph.Alignment},
		{"conv_layers", a.TextDepth, 0, 16, 1},
		{"n_mel_channels", a.Bands, 4, 512, graph.Alignment},
		{"the number of tokens", a.Tokens, 1, 1 << 20, 1},
	} {
		if size.value < size.least || size.value > size.most {
			return fmt.Errorf("%s is %d; it must be from %d to %d", size.name, size.value, size.least, size.most)
		}
		if size.value%size.multiple != 0 {
			return fmt.Errorf("%s is %d; it must be a multiple of %d", size.name, size.value, size.multiple)
		}
	}
	count := 0.0
	for _, w := range a.seeded() {
		count += float64(product64(w.Shape()))
	}
	switch {
	case a.UNet && (a.Depth%2 != 0 || a.TextDepth > 0):
		return fmt.Errorf("a UNetT must have an even depth and no conv_layers, not %d and %d", a.Depth, a.TextDepth)
	case count > maxNewWeights:
		return fmt.Errorf("it makes %.1f billion weights, over the limit of %g; choose a smaller dim or depth", count/1e9, maxNewWeights/1e9)
	}
	return nil
}

func product64(sizes []int) int64 {
	count := int64(1)
	for _, size := range sizes {
		count *= int64(size)
	}
	return count
}

// seeded returns every learned weight, with values that no training should start from.
func (a Architecture) seeded() weights.Set {
	sizes := weights.Sizes{
		"D": a.Width, "Inner": a.Heads * a.HeadSize, "FF": a.FeedForward, "Time": timeFeatureCount,
		"Bands": a.Bands, "Input": 2*a.Bands + a.TextWidth, "Group": a.Width / positionGroups, "Taps": positionTaps,
		"Rows": a.Tokens + 1, "T": a.TextWidth, "TextFF": textExpansion * a.TextWidth, "TextTaps": textTaps,
	}
	common := trunk{Text: textEmbedding{Blocks: make([]textBlock, a.TextDepth)}}
	if !a.UNet {
		return weights.Seeded(&dit{trunk: common, Blocks: make([]ditBlock, a.Depth)}, sizes)
	}
	set := weights.Seeded(&unet{trunk: common, Blocks: make([]unetBlock, a.Depth)}, sizes)
	for i := a.Depth / 2; i < a.Depth; i++ {
		set[fmt.Sprintf("layers.%d.0.weight", i)] = graph.NewWeight(filled(0), a.Width, 2*a.Width)
	}
	return set
}

// Untrained returns a new model, initialised as upstream does it. Config gives the variant.
func Untrained(a Architecture, config Config, seed uint64) (*Trainee, error) {
	if err := a.Validate(); err != nil {
		return nil, err
	}
	shapes := a.seeded()
	set := weights.Set{frequenciesName: graph.NewWeight(graph.Values(frequencies(a.HeadSize/2)), a.HeadSize/2)}
	for name, w := range shapes {
		set[name] = graph.NewWeight(a.initial(name, shapes, seed), w.Shape()...)
	}
	m := Model{config: config}
	if err := m.bind(set, false); err != nil {
		return nil, err
	}
	return traineeOf(m, set), nil
}

// initial gives PyTorch's defaults, but has a DiT's modulation and output start at zero.
func (a Architecture) initial(name string, shapes weights.Set, seed uint64) graph.Source {
	layer := name[:strings.LastIndex(name, ".")]
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name)) // a hash never fails
	random := rand.NewPCG(seed, hash.Sum64())
	switch {
	case strings.HasSuffix(name, ".g"), strings.HasSuffix(name, ".norm.weight"):
		return filled(1)
	case strings.HasSuffix(layer, ".norm"), strings.HasSuffix(layer, ".grn"), strings.HasSuffix(layer, ".linear"), layer == "proj_out" && !a.UNet:
		return filled(0)
	case layer == "text_embed.text_embed":
		return drawn{*random, (*rand.Rand).NormFloat64}
	}
	limit := 1 / math.Sqrt(float64(product64(shapes[layer+".weight"].Shape()[1:])))
	return drawn{*random, func(r *rand.Rand) float64 { return limit * (2*r.Float64() - 1) }}
}

type filled float32

func (f filled) ReadAt(dst []float32, _ int) error {
	for i := range dst {
		dst[i] = float32(f)
	}
	return nil
}

// drawn takes no memory. It starts again at each read, which suits a trainer's reading it once.
type drawn struct {
	start rand.PCG
	next  func(*rand.Rand) float64
}

func (d drawn) ReadAt(dst []float32, first int) error {
	random := rand.New(&d.start)
	for range first {
		d.next(random)
	}
	for i := range dst {
		dst[i] = float32(d.next(random))
	}
	return nil
}
