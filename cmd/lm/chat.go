package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/internal/abandon"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/textfile"
	"github.com/syrinx/syrinx/llama"
)

type chatCommand struct {
	Message  string        `arg:"" optional:"" help:"Answer this and stop; - reads all of standard input. Without it, each line of input is a turn."`
	System   string        `placeholder:"TEXT" help:"The system message (default: the template's own)."`
	Sampling samplingFlags `embed:"" group:"Sampling"`
	Model    modelFlags    `embed:"" group:"Model"`
}

type conversation struct {
	model    *llama.Model
	sampling llama.Sampling
	opening  []llama.Message
	turns    []llama.Message
}

func (h *chatCommand) Run(ctx context.Context, c *cli.Console) error {
	// Small models repeat themselves without a penalty, and may never end without a limit.
	const defaultPenalty, defaultTokens = 1.08, 1024
	message, err := readPrompt(ctx, c, h.Message)
	if err != nil {
		return err
	}
	return h.Model.withModel(ctx, c, func(model *llama.Model) error {
		s := model.Defaults()
		s.Penalty, s.MaxTokens = cmp.Or(s.Penalty, defaultPenalty), cmp.Or(s.MaxTokens, defaultTokens)
		s, err := h.Sampling.over(s, model)
		if err = cmp.Or(err, model.CanChat()); err != nil {
			return err
		}
		talk := conversation{model: model, sampling: s}
		if h.System != "" {
			talk.opening = []llama.Message{{Role: "system", Content: h.System}}
		}
		if h.Message != "" {
			return talk.answer(ctx, c, message)
		}
		return talk.converse(ctx, c)
	})
}

func (t *conversation) answer(ctx context.Context, c *cli.Console, message string) error {
	asked, out := llama.Message{Role: "user", Content: message}, newPrinter(ctx, c)
	reply, err := t.model.Chat(ctx, append(slices.Concat(t.opening, t.turns), asked), t.sampling, out.print)
	if err := out.end(err); err != nil {
		return err
	}
	if reply.Ending == llama.TokenLimit {
		c.Note(fmt.Sprintf("the reply was cut at %d tokens; --n sets the limit", len(reply.Tokens)))
	}
	t.turns = append(t.turns, asked, llama.Message{Role: "assistant", Content: reply.Text})
	t.sampling.Seed++
	return nil
}

func (t *conversation) converse(ctx context.Context, c *cli.Console) error {
	lines, interactive := bufio.NewScanner(textfile.Decoding(c.Stdin)), cli.IsTerminal(c.Stdin)
	lines.Buffer(nil, llama.MaxTextBytes)
	if interactive {
		c.Say("Type a message. /reset starts again, and /exit or Ctrl-D ends.")
	}
	for number := 1; ; number++ {
		if interactive {
			_, _ = io.WriteString(c.Stderr, "> ")
		}
		more, err := abandon.When(ctx, func() (bool, error) { return lines.Scan(), lines.Err() })
		if err == nil {
			err = checkLine(number, lines.Text())
		}
		if err != nil {
			return fmt.Errorf("cannot read standard input: %w", err)
		}
		switch line := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff")); {
		case !more || line == "/exit":
			return nil
		case line == "/reset":
			t.turns = nil
		case line != "":
			err = t.answer(ctx, c, line)
		}
		if interactive && errors.Is(err, llama.ErrContextFull) {
			c.Say(err.Error() + "; type /reset to start again")
		} else if err != nil {
			return err
		}
	}
}
