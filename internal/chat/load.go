// Package chat lays out a conversation with a language model's own template.
package chat

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/syrinx/syrinx/internal/tokenizer"
)

// The files that Load reads. Any of them may be absent.
const (
	templateFile = "chat_template.jinja"
	configFile   = "tokenizer_config.json"
	tokensFile   = "special_tokens_map.json"
)

const (
	maxTemplateBytes = 256 << 10
	maxConfigBytes   = 16 << 20
)

var errNoTemplate = errors.New("the model has no chat template; choose an instruction-tuned model")

// Load reads the template of the model in a folder.
func Load(folder string) (*Template, error) {
	config, err := readObject(filepath.Join(folder, configFile))
	if err != nil {
		return nil, err
	}
	older, err := readObject(filepath.Join(folder, tokensFile))
	if err != nil {
		return nil, err
	}
	path := filepath.Join(folder, templateFile)
	source, err := tokenizer.ReadFile(path, maxTemplateBytes)
	if errors.Is(err, fs.ErrNotExist) {
		path = filepath.Join(folder, configFile)
		source, err = defaultTemplate(path, config["chat_template"])
	}
	if err != nil {
		return nil, err
	}
	t, err := compile(source, namedTokens(older, config))
	if err != nil {
		return nil, fmt.Errorf("%s: the chat template cannot be read: %s; mend it, or download the model again", path, summary(err))
	}
	return t, nil
}

func readObject(path string) (object map[string]any, err error) {
	content, err := tokenizer.ReadFile(path, maxConfigBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if json.Unmarshal([]byte(content), &object) != nil {
		return nil, fmt.Errorf("%s is not a JSON object; download or export the model again", path)
	}
	return object, nil
}

// defaultTemplate takes a template, or a list of templates with names.
func defaultTemplate(path string, field any) (string, error) {
	switch field := field.(type) {
	case nil:
		return "", errNoTemplate
	case string:
		return field, nil
	case []any:
		for _, entry := range field {
			named, _ := entry.(map[string]any)
			if source, ok := named["template"].(string); ok && named["name"] == "default" {
				return source, nil
			}
		}
	}
	return "", fmt.Errorf(`%s: chat_template is not a template, or a list with one named "default"; put the one to use in %s`, path, templateFile)
}

// namedTokens gathers bos_token and its like. Later files win.
func namedTokens(files ...map[string]any) map[string]any {
	tokens := map[string]any{}
	for _, fields := range files {
		for name, value := range fields {
			if object, ok := value.(map[string]any); ok {
				value = object["content"]
			}
			if text, ok := value.(string); ok && strings.HasSuffix(name, "_token") {
				tokens[name] = text
			}
		}
	}
	return tokens
}
