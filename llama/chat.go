package llama

import (
	"context"
	"slices"

	"github.com/syrinx/syrinx/internal/chat"
)

// A Message is one turn of a conversation.
type Message struct {
	// Role is "system", "user" or "assistant".
	Role, Content string
}

// CanChat returns an error unless the model has a chat template that can be read.
func (m *Model) CanChat() (err error) {
	if m.template == nil {
		m.template, err = chat.Load(m.folder)
	}
	return err
}

// Chat is [Model.Generate] for the assistant's next turn, laid out by the model's own template.
// A special token that a message spells out is plain text, and the reply has none but its end.
func (m *Model) Chat(ctx context.Context, messages []Message, s Sampling, emit func(piece string) error) (Result, error) {
	if err := m.CanChat(); err != nil {
		return Result{}, err
	}
	turns, size := make([]chat.Message, len(messages)), 0
	for i, message := range messages {
		turns[i], size = chat.Message(message), size+len(message.Content)
	}
	if err := checkSize(size); err != nil {
		return Result{}, err
	}
	prompt, err := m.template.Encode(m.tokenizer, turns)
	if err != nil {
		return Result{}, err
	}
	// Tuning for chat often changes the tokenizer's end token, and leaves config.json as it was.
	ends := slices.Clone(m.generation.End)
	if token, ok := m.tokenizer.ID(m.template.EndToken()); ok {
		ends = append(ends, token)
	}
	s.Banned = slices.Clone(s.Banned)
	for token := range int32(min(m.tokenizer.Size(), m.runner.Config.Vocabulary)) {
		if m.tokenizer.Special(token) && !slices.Contains(ends, token) {
			s.Banned = append(s.Banned, token)
		}
	}
	return m.generate(ctx, prompt, ends, s, emit)
}
