package adapt

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/textfile"
	"github.com/syrinx/syrinx/vocoder"
)

const maxConfigBytes = 64 << 10

// config is the part of upstream's YAML that describes a network.
type config struct {
	Model struct {
		Backbone string
		Arch     struct {
			Dim, Depth, Heads int
			HeadSize          int     `yaml:"dim_head"`
			Expansion         float64 `yaml:"ff_mult"`
			TextWidth         int     `yaml:"text_dim"`
			TextDepth         int     `yaml:"conv_layers"`
			MaskedText        bool    `yaml:"text_mask_padding"`
			RotaryHeads       *int    `yaml:"pe_attn_head"`
		}
		Mel map[string]any `yaml:"mel_spec"`
	}
}

// readConfig leaves the number of tokens at 1.
func readConfig(path string) (a f5.Architecture, v catalog.Variant, err error) {
	content, err := textfile.Load(path, maxConfigBytes)
	if err == nil {
		a, v, err = parseConfig(content)
	}
	if err != nil {
		return a, v, fmt.Errorf("cannot use the configuration %s: %w", path, err)
	}
	// This refuses the options and spectrograms that could not be run.
	_, err = catalog.VariantIn(path)
	return a, v, err
}

func parseConfig(content string) (a f5.Architecture, v catalog.Variant, _ error) {
	var c config
	arch := &c.Model.Arch
	arch.Depth, arch.Heads, arch.HeadSize, arch.Expansion, arch.MaskedText = 8, 8, 64, 4, true // the defaults of upstream's classes
	if err := yaml.Unmarshal([]byte(content), &c); err != nil {
		return a, v, fmt.Errorf("it is not valid (%.200s); correct it", strings.Join(strings.Fields(err.Error()), " "))
	}
	v.UnmaskedText = !arch.MaskedText
	if arch.RotaryHeads != nil {
		v.RotaryHeads = *arch.RotaryHeads
	}
	switch {
	case arch.Dim == 0:
		return a, v, errors.New("it gives no model.arch.dim; start from one of upstream's, such as F5TTS_v1_Small.yaml")
	case v != catalog.Variant{} && v != catalog.Variant{UnmaskedText: true, RotaryHeads: 1}:
		return a, v, errors.New("text_mask_padding and pe_attn_head must be True and null, as in v1, or False and 1, as in v0")
	case !(arch.Expansion > 0 && arch.Expansion <= 64):
		return a, v, fmt.Errorf("ff_mult is %g; it must be above 0 and at most 64", arch.Expansion)
	}
	a = f5.Architecture{
		UNet: c.Model.Backbone == "UNetT", Width: arch.Dim, Depth: arch.Depth, Heads: arch.Heads, HeadSize: arch.HeadSize,
		FeedForward: int(float64(arch.Dim) * arch.Expansion), TextWidth: cmp.Or(arch.TextWidth, vocoder.Bands), TextDepth: arch.TextDepth,
		Bands: vocoder.Bands, Tokens: 1,
	}
	return a, v, a.Validate()
}

func writeConfig(w io.Writer, a f5.Architecture, v catalog.Variant) error {
	var c config
	arch := &c.Model.Arch
	c.Model.Backbone, arch.Dim, arch.Depth, arch.Heads, arch.HeadSize = a.Backbone(), a.Width, a.Depth, a.Heads, a.HeadSize
	arch.Expansion, arch.TextWidth, arch.TextDepth, arch.MaskedText = float64(a.FeedForward)/float64(a.Width), a.TextWidth, a.TextDepth, !v.UnmaskedText
	if v.RotaryHeads > 0 {
		arch.RotaryHeads = &v.RotaryHeads
	}
	c.Model.Mel = map[string]any{
		"target_sample_rate": vocoder.SampleRate, "n_mel_channels": vocoder.Bands, "hop_length": vocoder.Hop,
		"win_length": 1024, "n_fft": 1024, "mel_spec_type": "vocos",
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(c), encoder.Close())
}
