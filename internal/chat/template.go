package chat

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/ardanlabs/jinja"

	"github.com/syrinx/syrinx/internal/tokenizer"
)

// Message is one turn. Its role is "system", "user" or "assistant".
type Message struct{ Role, Content string }

// Template is safe for concurrent use.
type Template struct {
	compiled  *jinja.Template
	constants map[string]any
}

func compile(source string, tokens map[string]any) (_ *Template, err error) {
	defer recoverAs(&err)
	if len(source) > maxTemplateBytes {
		return nil, fmt.Errorf("it is larger than %d KiB", maxTemplateBytes>>10)
	}
	parts, err := scan(source)
	if err != nil {
		return nil, err
	}
	t := &Template{constants: map[string]any{"add_generation_prompt": true, "tools": nil, "documents": nil}}
	maps.Copy(t.constants, tokens)
	if source, err = rewrite(parts, t.constants); err != nil {
		return nil, err
	}
	if t.compiled, err = jinja.Compile(source); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "jinja parse: "))
	}
	return t, nil
}

// EndToken returns the tokenizer's eos_token, or "" if it names none.
func (t *Template) EndToken() string {
	token, _ := t.constants["eos_token"].(string)
	return token
}

// layOut returns the text of a conversation, ready for the assistant's reply.
func (t *Template) layOut(messages []Message) (string, error) {
	if len(messages) == 0 {
		return "", errors.New("the conversation is empty; give a message")
	}
	text, err := t.render(messages)
	if _, refused := errors.AsType[refusal](err); refused {
		return "", fmt.Errorf("the model's chat template refuses this conversation: %s", summary(err))
	} else if err != nil {
		return "", fmt.Errorf("the model's chat template failed: %s; put a sound one in %s", summary(err), templateFile)
	}
	return text, nil
}

func (t *Template) render(messages []Message) (text string, err error) {
	defer recoverAs(&err)
	values := new(guard).functions()
	for name, constant := range t.constants {
		values[name] = jinja.FromGoValue(constant)
	}
	turns := make([]jinja.Value, len(messages))
	for i, m := range messages {
		turns[i] = jinja.NewDict()
		turns[i].AsDict().Set("role", jinja.NewString(m.Role))
		turns[i].AsDict().Set("content", jinja.NewString(m.Content))
	}
	values["messages"] = jinja.NewList(turns)
	if text, err = t.compiled.RenderValues(values); err == nil && text == "" {
		err = errors.New("it gives no text")
	}
	return text, err
}

// recoverAs catches the library's panics, such as at a negative repeat count.
func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

// summary makes one short line of an error, which a template may have worded.
func summary(err error) string {
	return fmt.Sprintf("%.200s", strings.Join(strings.Fields(err.Error()), " "))
}

// Encode returns the tokens of a conversation. Only the template can make
// special tokens: one that is spelled out in a message stays characters.
func (t *Template) Encode(vocabulary *tokenizer.Tokenizer, messages []Message) ([]int32, error) {
	quoted := make([]Message, len(messages))
	for i, m := range messages {
		quoted[i] = Message{vocabulary.Quote(m.Role), vocabulary.Quote(m.Content)}
	}
	text, err := t.layOut(quoted)
	if err != nil {
		return nil, err
	}
	return vocabulary.EncodeQuoted(text)
}
