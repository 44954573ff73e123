package chat

import (
	"fmt"
	"slices"
	"strings"
)

// A rewriter writes a template again for the library, with calls to a guard.
// Text and strings become constants, so the library neither trims nor unescapes them.
type rewriter struct {
	strings.Builder
	constants map[string]any
	open      []string // the blocks that have not ended, innermost last
}

// A pass is the body of a loop, which has a loop of one around it. That makes
// what the body sets last for one pass, as in Jinja.
const (
	pass      = "pass"
	passStart = "{{- __step() -}} {%- set __loop = loop -%} {%- for __once in [0] -%} {%- set loop = __loop -%} "
	passEnd   = "{%- endfor -%} {%- if __broke() -%} {%- break -%} {%- endif -%} "
)

func rewrite(parts []part, constants map[string]any) (string, error) {
	w := &rewriter{constants: constants}
	line := 1
	for _, p := range parts {
		// The library's errors then give the right line.
		w.WriteString(strings.Repeat("\n", p.line-line))
		line = p.line
		switch {
		case p.kind == '%':
			if err := w.statement(p.keyword(), p.words); err != nil {
				return "", fmt.Errorf("line %d: %w", line, err)
			}
		case p.kind == '{' && len(p.words) == 0:
			return "", fmt.Errorf("line %d: a tag is empty", line)
		case p.kind == '{':
			w.print(p.words)
		case p.text != "":
			w.print([]word{{p.text, true}})
		}
	}
	if len(w.open) > 0 {
		return "", fmt.Errorf("it ends before end%s", w.innermost())
	}
	return w.String(), nil
}

func (w *rewriter) code(words []word) string {
	texts := make([]string, len(words))
	for i, word := range words {
		if texts[i] = word.text; word.quoted {
			texts[i] = fmt.Sprint("__text", len(w.constants))
			w.constants[texts[i]] = word.text
		}
	}
	// The library finds a namespace by its dot, and would keep spaces in the name.
	return strings.ReplaceAll(strings.Join(texts, " "), " . ", ".")
}

func (w *rewriter) print(words []word) {
	w.WriteString("{{- __printed(( " + w.code(words) + " )) -}} ")
}

func (w *rewriter) innermost() string {
	if len(w.open) == 0 {
		return ""
	}
	if block := w.open[len(w.open)-1]; block != pass {
		return block
	}
	return "for"
}

// leavePass ends the body of a loop, if that is the innermost block.
func (w *rewriter) leavePass() {
	if n := len(w.open); n > 0 && w.open[n-1] == pass {
		w.WriteString(passEnd)
		w.open[n-1] = "for"
	}
}

func (w *rewriter) statement(keyword string, words []word) error {
	before, after := "", ""
	equals := slices.Index(words, word{text: "="})
	switch keyword {
	case "for":
		w.open, after = append(w.open, pass), passStart
	case "macro", "call":
		w.open, after = append(w.open, keyword), "{{- __enter("+parameters(keyword, words)+") -}} "
	case "set":
		if equals < 0 {
			w.open = append(w.open, keyword)
		} else {
			words = slices.Concat(words[:equals+1], []word{{text: "__kept(("}}, words[equals+1:], []word{{text: "))"}})
		}
	case "if", "filter", "raw", "generation":
		w.open = append(w.open, keyword)
	case "else":
		w.leavePass()
	case "break":
		before = "{{- __break() -}} "
	case "endmacro", "endcall":
		before = "{{- __leave() -}} "
	}
	if block, ends := strings.CutPrefix(keyword, "end"); ends {
		if block == "" || block != w.innermost() {
			return fmt.Errorf("%s is out of place", keyword)
		}
		w.leavePass()
		w.open = w.open[:len(w.open)-1]
	}
	if keyword != "raw" && keyword != "endraw" {
		w.WriteString(before + "{%- " + w.code(words) + " -%} " + after)
	}
	return nil
}

// parameters lists a macro's, so that the guard can weigh their values.
func parameters(keyword string, words []word) string {
	var names []string
	for i := 1; i < len(words) && keyword == "macro"; i++ {
		follows := words[i-1] == word{text: "("} || words[i-1] == word{text: ","}
		if follows && !words[i].quoted && !strings.ContainsAny(words[i].text, "()[]{}-+") {
			names = append(names, words[i].text)
		}
	}
	return strings.Join(names, ", ")
}
