package chat

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A part is text or a tag.
type part struct {
	kind  byte // 0 for text, and otherwise the opener's second character: { % or #
	line  int
	text  string
	words []word
}

// A word is a token of a tag. If it is quoted, its text is the string's value.
type word struct {
	text   string
	quoted bool
}

var (
	newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	opener   = regexp.MustCompile(`\{[{%#][-+]?`)
	rawEnd   = regexp.MustCompile(`\{%([-+]?)\s*endraw\s*[-+]?%\}`)
	bareWord = regexp.MustCompile(`^(?:\d+\.\d+(?:[eE][-+]?\d+)?|\w+|\*\*|//|[=!<>]=|[-+*/%<>=,.:|~()\[\]{}])`)
	closers  = map[byte]string{'{': "}}", '%': "%}", '#': "#}"}
)

// scan divides a template, and trims its text as Jinja does with trim_blocks
// and lstrip_blocks. The library's own trimming reaches past neighbouring tags.
func scan(source string) (parts []part, err error) {
	source = strings.TrimSuffix(newlines.Replace(source), "\n")
	line, next := 1, opener
	for at := 0; at < len(source); {
		found := next.FindStringIndex(source[at:])
		if found == nil {
			return append(parts, part{line: line, text: source[at:]}), nil
		}
		start := at + found[0]
		open := opener.FindString(source[start:])
		tag := part{kind: open[1], line: line + strings.Count(source[at:start], "\n")}
		text := trimBefore(source[at:start], open, at == 0 || source[at-1] == '\n')
		rest, err := tag.read(source[start+len(open):])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", tag.line, err)
		}
		parts, next = append(parts, part{line: line, text: text}, tag), opener
		if tag.keyword() == "raw" {
			next = rawEnd
		}
		end := len(source) - len(rest)
		line, at = line+strings.Count(source[at:end], "\n"), end
	}
	return parts, nil
}

func (p *part) keyword() string {
	if p.kind != '%' || len(p.words) == 0 || p.words[0].quoted {
		return ""
	}
	return p.words[0].text
}

func trimBefore(text, open string, startsLine bool) string {
	if open[2:] == "-" {
		return strings.TrimRightFunc(text, unicode.IsSpace)
	}
	last := strings.LastIndexByte(text, '\n') + 1
	if open[1] != '{' && open[2:] != "+" && (last > 0 || startsLine) && strings.TrimSpace(text[last:]) == "" {
		return text[:last]
	}
	return text
}

// close returns what follows the tag, if the source starts with its end.
func (p *part) close(source string) (rest string, ok bool) {
	if rest, ok = strings.CutPrefix(source, "-"+closers[p.kind]); ok {
		return strings.TrimLeftFunc(rest, unicode.IsSpace), true
	}
	if rest, ok = strings.CutPrefix(source, closers[p.kind]); p.kind == '{' {
		return rest, ok
	} else if ok {
		return strings.TrimPrefix(rest, "\n"), true
	}
	return strings.CutPrefix(source, "+"+closers[p.kind])
}

// read takes a tag's words, and returns what follows it.
func (p *part) read(source string) (string, error) {
	braces := 0
	for source != "" {
		if rest, closed := p.close(source); closed && braces == 0 {
			return rest, nil
		}
		r, size := utf8.DecodeRuneInString(source)
		switch {
		case p.kind == '#' || unicode.IsSpace(r):
			source = source[size:]
		case r == '"' || r == '\'':
			source = p.readString(source[1:], source[0])
		default:
			text := bareWord.FindString(source)
			if braces += strings.Count(text, "{") - strings.Count(text, "}"); text == "" || braces < 0 {
				return "", fmt.Errorf("%q is out of place", r)
			}
			p.words, source = append(p.words, word{text: text}), source[len(text):]
		}
	}
	return "", fmt.Errorf("a tag lacks its %s", closers[p.kind])
}

// readString follows Python's rules: unknown escapes stay, and neighbouring strings join.
func (p *part) readString(source string, quote byte) string {
	var value strings.Builder
	for source != "" && source[0] != quote {
		r, _, rest, err := strconv.UnquoteChar(source, 0)
		switch {
		case err == nil:
			value.WriteRune(r)
		case strings.HasPrefix(source, `\'`) || strings.HasPrefix(source, `\"`):
			value.WriteByte(source[1])
			rest = source[2:]
		case strings.HasPrefix(source, "\\\n"):
			rest = source[2:]
		default:
			value.WriteByte(source[0])
			rest = source[1:]
		}
		source = rest
	}
	if n := len(p.words); n > 0 && p.words[n-1].quoted {
		p.words[n-1].text += value.String()
	} else {
		p.words = append(p.words, word{value.String(), true})
	}
	return source[min(1, len(source)):]
}
