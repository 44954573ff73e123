package chat

import (
	"maps"

	"github.com/ardanlabs/jinja"

	"github.com/syrinx/syrinx/internal/tokenizer"
)

// Message is one turn. Its role is "system", "user" or "assistant".
type Message struct{ Role, Content string }

// Template is safe for concurrent use.
type Template struct {
	compiled *jinja.Template
	tokens   map[string]any
}

func compile(source string, tokens map[string]any) (*Template, error) {
	compiled, err := jinja.Compile(source)
	return &Template{compiled, tokens}, err
}

// Render returns the text of a conversation, ready for the assistant's reply.
func (t *Template) Render(messages []Message) (string, error) {
	turns := make([]any, len(messages))
	for i, m := range messages {
		turns[i] = map[string]any{"role": m.Role, "content": m.Content}
	}
	values := map[string]any{"messages": turns, "add_generation_prompt": true}
	maps.Copy(values, t.tokens)
	return t.compiled.Render(values)
}

// Encode returns the tokens of Render's text. Only the template can make
// special tokens: one that is spelled out in a message stays characters.
func (t *Template) Encode(vocabulary *tokenizer.Tokenizer, messages []Message) ([]int32, error) {
	quoted := make([]Message, len(messages))
	for i, m := range messages {
		quoted[i] = Message{vocabulary.Quote(m.Role), vocabulary.Quote(m.Content)}
	}
	text, err := t.Render(quoted)
	if err != nil {
		return nil, err
	}
	return vocabulary.EncodeQuoted(text)
}
