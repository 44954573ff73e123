package textfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// DecodeJSON is json.Unmarshal with errors that speak of the file, not of Go's types.
func DecodeJSON(content string, target any) error {
	err := json.Unmarshal([]byte(content), target)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(content[:min(int(syntax.Offset), len(content))], "\n")
		return fmt.Errorf("it is not JSON at line %d: %w", line, err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return fmt.Errorf("it holds a JSON %.40s where another kind of value belongs", wrong.Value)
		}
		return fmt.Errorf("%.100s cannot be a JSON %.40s", wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], wrong.Value)
	}
	return err
}
