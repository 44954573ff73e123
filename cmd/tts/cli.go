package main

import (
	"fmt"

	"github.com/alecthomas/kong"
)

const description = `Speak text in a preset voice, or in the voice of a short recording.

  tts --text "Hello there."
  tts --text "Hello there." --ref voice.wav -o hello.wav`

type commands struct {
	Version kong.VersionFlag `help:"Show the version."`

	Speak      speakCommand      `cmd:"" default:"withargs" help:"Speak text. This is the default command."`
	Voices     voicesCommand     `cmd:"" help:"List voices, and keep cloned ones by name."`
	Transcribe transcribeCommand `cmd:"" help:"Print what a recording says."`
	Edit       editCommand       `cmd:"" help:"Replace words in a recording."`
	Batch      batchCommand      `cmd:"" help:"Speak a list of texts into a folder."`
	Worker     workerCommand     `cmd:"" help:"Join a batch that another machine coordinates."`
	Serve      serveCommand      `cmd:"" help:"Serve OpenAI's speech API and a web page."`
	Train      trainCommand      `cmd:"" help:"Adapt a cloning model to a folder of clips."`
	Devices    devicesCommand    `cmd:"" help:"List the devices that models can run on."`
	Pull       pullCommand       `cmd:"" help:"Download models for use offline."`
	Convert    convertCommand    `cmd:"" help:"Write a model as one smaller file: f16, int8 or int4."`
	Bench      benchCommand      `cmd:"" help:"Measure speed."`
}

// deviceFlags belong to every command that runs a model.
type deviceFlags struct {
	Device    string `default:"auto" placeholder:"auto|cpu|gpu|gpu:N" help:"Where to run. auto, the default, takes the best hardware GPU, or else the CPU."`
	Precision string `default:"f16" placeholder:"f32|f16|int8|int4" help:"How weights are stored (default: f16, or as tts convert stored them)."`
	Threads   int    `placeholder:"N" help:"CPU threads (default: one for each core)."`
}

// printHelp follows the list of commands with the flags of the default one, which kong leaves out.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil || ctx.Selected() != nil {
		return err
	}
	speak, err := kong.Trace(ctx.Kong, []string{"speak"})
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(ctx.Stdout); err != nil {
		return err
	}
	return kong.DefaultHelpPrinter(options, speak)
}
