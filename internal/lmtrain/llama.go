package lmtrain

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/llamanet"
	"github.com/syrinx/syrinx/internal/pack"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/tokenizer"
	"github.com/syrinx/syrinx/internal/train"
	"github.com/syrinx/syrinx/weights"
)

// A llamaLearner predicts every token of a batch of windows.
type llamaLearner struct {
	corpus
	config       llamanet.Config
	tokenizer    string
	start        weights.Set
	quantization string
	items        int

	session         *graph.Session
	tokens, targets *graph.Variable
}

func llamaConfig(o *Options) (llamanet.Config, error) {
	const headSize, innerMultiple = 32, 64
	l := o.Llama
	c := llamanet.Config{
		Vocabulary: tokenizer.MinSize, Width: cmp.Or(o.Width, 128), Layers: cmp.Or(l.Layers, 4), Positions: cmp.Or(o.Context, 256),
		Epsilon: 1e-5, Activation: "silu", Tied: true, Rope: llamanet.Rope{Type: "default", Theta: 10000},
		Window: l.Window, Experts: l.Experts, ActiveExperts: cmp.Or(l.ActiveExperts, min(l.Experts, 2)),
		ScoreCap: float32(l.ScoreCap), LogitCap: float32(l.LogitCap),
		Begin: llamanet.Tokens{tokenizer.EndID}, End: llamanet.Tokens{tokenizer.EndID},
	}
	c.Heads = cmp.Or(l.Heads, max(c.Width/headSize, 1))
	c.KeyHeads, c.HeadSize = cmp.Or(l.KeyHeads, c.Heads), c.Width/c.Heads
	// The experts that a token uses are together about as wide as one dense layer.
	c.Inner = cmp.Or(o.Inner, pack.RoundUp(c.Width*8/3/max(c.ActiveExperts, 1), innerMultiple))
	if l.SquaredReLU {
		c.Activation = llamanet.SquaredReLU
	}
	if c.Heads > c.Width || c.Width%(c.Heads*graph.Alignment) != 0 {
		return c, setting.Invalid("a --width of %d does not make %d heads of a multiple of %d; change it or --heads", c.Width, c.Heads, graph.Alignment)
	}
	if err := c.Check(); err != nil {
		return c, setting.Invalid("no Llama has that shape: %w", err)
	}
	return c, nil
}

func newLlama(o *Options, training, heldOut string) (*llamaLearner, error) {
	// Each token should be seen often enough to be learned.
	const bytesPerEntry, mostEntries = 256, 4096
	config, err := llamaConfig(o)
	if err != nil {
		return nil, err
	}
	l := &llamaLearner{config: config.Named(), quantization: o.Llama.Quantization, items: cmp.Or(o.Batch, 8)}
	size := cmp.Or(o.Llama.Vocabulary, min(max(len(training)/bytesPerEntry, tokenizer.MinSize), mostEntries))
	if l.tokenizer, err = tokenizer.Train(training, size); err != nil {
		return nil, err
	}
	t, err := tokenizer.Parse(l.tokenizer)
	if err != nil {
		return nil, err
	}
	if l.config.Vocabulary = t.Size(); l.config.Parameters() > maxParameters {
		return nil, setting.Invalid("that Llama has %d weights, over the limit of %d", l.config.Parameters(), maxParameters)
	}
	trainingTokens, err1 := t.Encode(training)
	heldOutTokens, err2 := t.Encode(heldOut)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	if l.corpus, err = newCorpus(trainingTokens, heldOutTokens, t.Size()); err != nil {
		return nil, err
	}
	l.start = llamanet.Draw(l.config, rand.New(rand.NewPCG(o.Seed, 0)))
	return l, nil
}

// flags has a default that follows from other flags only if it was given, so that the flag which changed is the one named.
func (l *llamaLearner) flags(o *Options) map[string]any {
	c, given := l.config, o.Llama
	flags := map[string]any{
		"--batch": l.items, "--width": c.Width, "--layers": c.Layers, "--context": c.Positions, "--experts": c.Experts, "--window": c.Window,
		"--attention-softcap": c.ScoreCap, "--logit-softcap": c.LogitCap, "--squared-relu": given.SquaredReLU, "--qat": l.quantization,
	}
	for flag, size := range map[string]int{
		"--inner": o.Inner, "--heads": given.Heads, "--kv-heads": given.KeyHeads, "--vocab-size": given.Vocabulary, "--active-experts": given.ActiveExperts,
	} {
		if size > 0 {
			flags[flag] = size
		}
	}
	return flags
}

// rate is low enough that a run does not stall at the tokens' frequencies.
func (l *llamaLearner) rate() float64 { return min(0.128/float64(l.config.Width), 5e-3) }

// length leaves a short text more than one window to draw.
func (l *llamaLearner) length() int { return min(l.config.Positions, len(l.training)/2) }

func (l *llamaLearner) heldOutSpans() []span {
	return l.spans(max(heldOutTokens/l.length(), l.items), l.length())
}

func (l *llamaLearner) task(s *graph.Session) (train.Task, error) {
	network, used, err := llamanet.Trainee(l.config, l.start)
	if err != nil {
		return train.Task{}, err
	}
	window := graph.NewAxis(l.length())
	l.session, l.tokens, l.targets = s, s.NewIntegers(l.items, window), s.NewIntegers(l.items, window)
	h, counts := network.Forward(l.tokens.Tensor, graph.Constant(window, l.config.Angles(0, l.length())), nil)
	batches := slices.Collect(slices.Chunk(l.heldOutSpans(), l.items))
	task := train.Task{
		Weights: used, Loss: network.Logits(h).CrossEntropy(l.targets.Tensor), Transform: l.transform(used),
		Feed: func(_ int, random *rand.Rand) error {
			spans := make([]span, l.items)
			for i := range spans {
				first := 1 + random.IntN(len(l.training)-l.length())
				spans[i] = span{first, first + l.length()}
			}
			_, err := l.feed(l.training, spans)
			return err
		},
		HeldOutBatches: len(batches),
		FeedHeldOut:    func(batch int, _ *rand.Rand) (float64, error) { return l.feed(l.heldOut, batches[batch]) },
	}
	for layer, observed := range counts {
		name := llamanet.BiasName(layer)
		task.Rules = append(task.Rules, train.Rule{Name: name, Weight: used[name], Observed: observed, Apply: balance})
		delete(used, name)
	}
	return task, nil
}

// feed fills what the spans leave of a batch with targets that the loss ignores.
func (l *llamaLearner) feed(text []int32, spans []span) (count float64, err error) {
	tokens, targets := make([]int32, l.items*l.length()), slices.Repeat([]int32{-1}, l.items*l.length())
	for item, s := range spans {
		copy(tokens[item*l.length():], text[s.first-1:s.end-1])
		count += float64(copy(targets[item*l.length():], text[s.first:s.end]))
	}
	return count, cmp.Or(l.tokens.WriteIntegers(tokens), l.targets.WriteIntegers(targets))
}

// balance steers tokens towards the experts that had fewer than their share.
func balance(bias, counts []float32) {
	const step = 1e-3
	var total float32
	for _, count := range counts {
		total += count
	}
	for i, count := range counts {
		bias[i] += step * float32(cmp.Compare(total, count*float32(len(counts))))
	}
}

func (l *llamaLearner) fakeQuantize(values *graph.Tensor) *graph.Tensor {
	return values.FakeQuantize(graph.FakeQuantize{Ternary: l.quantization == "ternary"})
}

func (l *llamaLearner) transform(used weights.Set) func(*graph.Weight, *graph.Tensor) *graph.Tensor {
	quantized := map[*graph.Weight]bool{}
	for name, w := range used {
		quantized[w] = l.quantization != "" && llamanet.IsProjection(name)
	}
	return func(w *graph.Weight, values *graph.Tensor) *graph.Tensor {
		if quantized[w] {
			return l.fakeQuantize(values)
		}
		return values
	}
}
