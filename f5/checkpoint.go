package f5

import (
	"errors"
	"fmt"
	"strings"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/weights"
)

// defaultHeadSize applies to checkpoints that store no rotary frequencies.
const defaultHeadSize = 64

const rawPrefix, averagedPrefix = "transformer.", "ema_model.transformer."

// read binds the network, and returns its weights and the prefix that they
// would have in a safetensors file.
func (m *Model) read(file *weights.File) (set weights.Set, prefix string, err error) {
	if set, prefix, err = transformer(file, m.config.NoEMA); err == nil {
		if err := m.config.LoRA.mergeInto(set); err != nil {
			return nil, "", fmt.Errorf("%s does not fit: %w", file.Path(), err)
		}
		err = m.bind(set, file.Quantized())
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s is not an F5-TTS model that can be run: %w", file.Path(), err)
	}
	return set, prefix, nil
}

// transformer finds the network among the layouts that upstream's trainer and
// its pruning script write.
func transformer(file *weights.File, noEMA bool) (_ weights.Set, prefix string, _ error) {
	raw := []string{"model_state_dict/transformer.", rawPrefix}
	averaged := []string{"ema_model_state_dict/ema_model.transformer.", "ema_model_state_dict/transformer.", averagedPrefix}
	first := func(prefixes []string) weights.Set {
		for _, prefix := range prefixes {
			if set := file.Under(prefix); len(set) > 0 {
				return set
			}
		}
		return nil
	}
	switch rawSet, averagedSet := first(raw), first(averaged); {
	case averagedSet != nil && !noEMA:
		return averagedSet, averagedPrefix, nil
	case rawSet != nil:
		return rawSet, rawPrefix, nil
	case averagedSet != nil:
		return nil, "", errors.New("it holds only EMA weights, and the others were asked for; leave out --no-ema")
	}
	return nil, "", errors.New(`it has no tensors under "ema_model.transformer" or "transformer"`)
}

// backboneOf tells the network by its tensors, as it does the options that
// none of upstream's configurations turns on.
func backboneOf(set weights.Set) (network, error) {
	has := func(name string) bool { return set[name] != nil }
	switch isUNet := has("norm_out.g") || has("layers.0.1.g"); {
	case has("audio_embed.linear.weight"):
		return nil, unsupported("the MMDiT backbone")
	case has("transformer_blocks.0.attn.q_norm.weight"), has("layers.0.2.q_norm.weight"):
		return nil, unsupported("qk_norm")
	case has("long_skip_connection.weight"):
		return nil, unsupported("long_skip_connection")
	case isUNet && has("text_embed.text_blocks.0.dwconv.weight"):
		return nil, unsupported("conv_layers in a UNetT")
	case isUNet:
		return &unet{}, nil
	}
	return &dit{}, nil
}

func unsupported(option string) error {
	return fmt.Errorf("it uses %s, which is not supported; use another model", option)
}

// bind keeps to f16 what is not to be quantised. In a quantised file that is
// all that has no codes, since it was left wide on purpose.
func (m *Model) bind(set weights.Set, quantizedFile bool) (err error) {
	for name, w := range set {
		_, coded := w.Storage()
		keepsCodes := coded && (quantizable(name) || strings.HasPrefix(name, "transformer_blocks."))
		if !keepsCodes && (quantizedFile || !quantizable(name)) {
			set[name] = w.StoredAs(graph.Storage{Precision: graph.F16})
		}
	}
	if m.net, err = backboneOf(set); err != nil {
		return err
	}
	if m.sizes, err = set.Bind(m.net); err != nil {
		return err
	}
	if m.trunk, err = m.net.assemble(); err != nil {
		return err
	}
	m.frequencies = frequencies(defaultHeadSize / 2)
	if m.trunk.Frequencies != nil {
		// A checkpoint saved in half precision has rounded these, and upstream uses them so.
		if m.frequencies, err = m.trunk.Frequencies.Values(); err != nil {
			return err
		}
	}
	bands, text, inner, headSize := m.sizes["Bands"], m.sizes["T"], m.sizes["Inner"], 2*len(m.frequencies)
	switch {
	case len(m.trunk.blocks) == 0:
		return errors.New("it has no transformer blocks")
	case headSize%4 != 0 || inner%headSize != 0:
		return fmt.Errorf("rotary_embed.inv_freq makes heads of %d channels, which must be a multiple of 4 that divides %d", headSize, inner)
	case m.sizes["Input"] != 2*bands+text:
		return fmt.Errorf("input_embed.proj takes %d channels, not two mels of %d and text of %d", m.sizes["Input"], bands, text)
	}
	input := &m.trunk.Input
	projection := input.Projection.Weight
	input.noisy, input.reference, input.text = projection.Columns(0, bands), projection.Columns(bands, bands), projection.Columns(2*bands, text)
	return nil
}

// quantizable reports whether a weight is one of attention's or feed-forward's. They are
// nine tenths of what stays on the device, so narrowing the rest would risk much for little.
func quantizable(name string) bool {
	return strings.Contains(name, ".to_") || strings.Contains(name, ".ff.")
}
