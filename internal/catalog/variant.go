package catalog

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/internal/textfile"
)

// A Variant is what sets apart F5 models that have the same tensors. See f5.Config.
type Variant struct {
	UnmaskedText bool
	RotaryHeads  int
}

var variants = map[string]Variant{"v1": {}, "v0": {UnmaskedText: true, RotaryHeads: 1}}

// Name is "v1" or "v0", or else the settings as upstream's YAML has them.
func (v Variant) Name() string {
	for name, known := range variants {
		if v == known {
			return name
		}
	}
	return fmt.Sprintf("text_mask_padding %t with pe_attn_head %d", !v.UnmaskedText, v.RotaryHeads)
}

var modelConfigKey = regexp.MustCompile(`\b(arch|backbone)"?\s*:`)

// variantInFolder returns nil if no YAML beside the checkpoint describes a model.
// An overridden variant still has its YAML checked, unless it is unclear which that is.
func variantInFolder(checkpoint string, overridden bool) (*Variant, error) {
	// A folder that cannot be listed may still let its checkpoint be read.
	files, _ := filesIn(filepath.Dir(checkpoint), []string{".yaml", ".yml"})
	if own := slices.IndexFunc(files, func(file string) bool { return stem(file) == stem(checkpoint) }); own >= 0 {
		files = files[own : own+1]
	} else {
		files = slices.DeleteFunc(files, isUnrelated)
	}
	if len(files) > 1 && overridden {
		return nil, nil
	}
	var found *Variant
	var foundIn string
	for _, file := range files {
		variant, err := loadVariant(file)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", file, err)
		case variant == nil:
		case found != nil && *found != *variant:
			return nil, fmt.Errorf("%s and %s describe different variants; choose one with --variant", foundIn, file)
		default:
			found, foundIn = variant, file
		}
	}
	return found, nil
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// isUnrelated keeps the other YAML in a folder such as Downloads from causing errors.
func isUnrelated(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, err := io.ReadAll(io.LimitReader(file, maxConfigBytes))
	// Without its zeros, UTF-16 spells the keys as UTF-8 does.
	return err == nil && !modelConfigKey.Match(bytes.ReplaceAll(start, []byte{0}, nil))
}

func loadVariant(path string) (*Variant, error) {
	content, err := textfile.Load(path, maxConfigBytes)
	if err != nil {
		return nil, err
	}
	return parseVariant(content)
}

// parseVariant reads upstream's YAML, and returns nil for any other.
func parseVariant(content string) (*Variant, error) {
	var config struct {
		Model struct {
			Backbone *string
			Mel      melSettings `yaml:"mel_spec"`
			Arch     *struct {
				MaskedText  *bool   `yaml:"text_mask_padding"`
				RotaryHeads *int    `yaml:"pe_attn_head"`
				Upsampling  *bool   `yaml:"text_embedding_average_upsampling"`
				LongSkip    *bool   `yaml:"long_skip_connection"`
				Skips       *string `yaml:"skip_connect_type"`
				QKNorm      *string `yaml:"qk_norm"`
			}
		}
	}
	if err := decodeYAML(content, &config); err != nil {
		return nil, err
	}
	model := config.Model
	if name := model.Backbone; name != nil && *name != "DiT" && *name != "UNetT" {
		return nil, fmt.Errorf("backbone is %.60q, and only DiT and UNetT are supported; use another model", *name)
	}
	if err := model.Mel.check(); err != nil || model.Arch == nil {
		return nil, err
	}
	err := cmp.Or(
		require("text_embedding_average_upsampling", model.Arch.Upsampling, false),
		require("long_skip_connection", model.Arch.LongSkip, false),
		require("skip_connect_type", model.Arch.Skips, "concat"),
		require("qk_norm", model.Arch.QKNorm, "null"),
	)
	if err != nil {
		return nil, err
	}
	variant := &Variant{UnmaskedText: model.Arch.MaskedText != nil && !*model.Arch.MaskedText}
	if heads := model.Arch.RotaryHeads; heads != nil {
		if *heads < 1 {
			return nil, fmt.Errorf("pe_attn_head is %d; it must be null, or 1 or more", *heads)
		}
		variant.RotaryHeads = *heads
	}
	return variant, nil
}
