package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/voicestore"
	"github.com/syrinx/syrinx/piper"
)

type voicesListCommand struct {
	Preset  string `arg:"" optional:"" help:"List this preset's speakers instead."`
	JSON    bool   `help:"Print JSON."`
	Offline bool   `help:"Download nothing."`
}

type voiceEntry struct {
	Name        string `json:"name"`
	Kind        string `json:"kind"`
	Description string `json:"description"`
	Licence     string `json:"licence"`
}

func (l *voicesListCommand) Run(ctx context.Context, c *cli.Console) error {
	if l.Preset != "" {
		return l.listSpeakers(ctx, c)
	}
	voices, err := savedVoices(c)
	if err != nil {
		return err
	}
	for _, p := range catalog.KnownPresets {
		if p.Name == catalog.DefaultPreset {
			p.Description += " (the default)"
		}
		voices = append(voices, voiceEntry{p.Name, "preset", p.Description, p.Licence})
	}
	var models []voiceEntry
	for _, m := range catalog.KnownModels() {
		models = append(models, voiceEntry{m.Name, "model", strings.Join(m.Languages, ", "), m.Licence})
	}
	if l.JSON {
		return c.PrintJSON(map[string]any{"voices": voices, "models": models})
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	heading := map[string]string{
		"saved":  "Saved voices, for --voice:",
		"preset": "Preset voices, for --voice, with the licences of their recordings. Any other Piper name works too:",
		"model":  "Cloning models, for --model:",
	}
	kind := ""
	for _, e := range append(voices, models...) {
		if e.Kind != kind {
			kind = e.Kind
			_, _ = fmt.Fprintf(table, "\n%s\n", heading[kind]) // a strings.Builder never fails
		}
		_, _ = fmt.Fprintf(table, "  %s\t%.60s\t%s\n", e.Name, cli.OneLine(e.Description), e.Licence)
	}
	_ = table.Flush()
	_, err = fmt.Fprint(c.Stdout, strings.TrimPrefix(text.String(), "\n"))
	return err
}

// savedVoices lists a damaged voice too, so that it can be found and removed.
func savedVoices(c *cli.Console) (entries []voiceEntry, err error) {
	names, err := voicestore.Names()
	for _, name := range names {
		voice, err := voicestore.Load(name)
		if err != nil {
			c.Warn([]string{err.Error()})
		}
		entries = append(entries, voiceEntry{Name: name, Kind: "saved", Description: voice.Transcript})
	}
	return entries, err
}

func (l *voicesListCommand) listSpeakers(ctx context.Context, c *cli.Console) error {
	models := catalog.Catalog{Offline: l.Offline, Notify: c.Note, Progress: c.Meter.Download}
	preset, err := models.Preset(ctx, l.Preset)
	if err != nil {
		return err
	}
	config, err := piper.ReadConfig(preset.Config)
	if err != nil {
		return err
	}
	speakers := make([]string, config.SpeakerCount)
	for name, id := range config.Speakers {
		speakers[id] = max(speakers[id], name)
	}
	for id := range speakers {
		speakers[id] = cmp.Or(speakers[id], strconv.Itoa(id))
	}
	if l.JSON {
		return c.PrintJSON(map[string]any{"speakers": speakers})
	}
	for _, name := range speakers {
		if err := c.PrintLine(name); err != nil {
			return err
		}
	}
	return nil
}
