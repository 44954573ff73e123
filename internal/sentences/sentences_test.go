package sentences

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/syrinx/syrinx/internal/spoken"
)

// cutAll gives a cutter the text that many bytes at a time, and returns the sentences and then the rest.
func cutAll(text string, step int) (parts []string) {
	c, data, taken := cutter{options: spoken.Options{English: true}}, []byte(text), 0
	for end := 0; end < len(text); {
		end = min(end+step, len(text))
		for n := c.cut(data[taken:end], false); n > 0; n = c.cut(data[taken:end], false) {
			parts, taken = append(parts, text[taken:][:n]), taken+n
		}
	}
	return append(parts, text[taken:])
}

// cuts have a bar where the text is cut.
var cuts = []string{
	"Hello there.| ", "Is it?| It is!|\n", "One.|\r\n\r\nTwo.| Three",
	"Dr. Smith paid $3.50 for 3.5 kg.| See example.com now.| ", "Ask Dr. ", "It is 3.", "At 5 p.m. today, or 6 p.m. Tuesday.| ",
	"J. R. R. Tolkien left the U.S.| He wrote No. 5 then.| ", "Pears, etc. are fine, etc.| Then stop",
	`"Stop!" he said.| "Why?"| She left`, "Well... maybe...| Yes sir",
	"Wait [pause 1.5s] here.| [a. B] and [one. Two](http://x.y/z) go.| ",
	"**One. Two.**| _Three. Four._| 2 * 3 is six.| Use a_b now.| ", "Run `a. B` now.| <!-- Not. This. --> Done.| ",
	"Code:\n```\nFirst. Second.\n\nThird. \n```\nAfter.| ", "Steps:\n1. Mix.|\n2. Bake.|\n", "An [open. Bracket\n\nends here.| ",
	"你好。|「再见！」|他说，好。", "Ça va très bien.| Привет.| यह है।| ", "!!! ... Then.| ",
}

func TestCutsDoNotDependOnHowTheTextArrives(t *testing.T) {
	for _, marked := range cuts {
		for _, step := range []int{1, 2, 3, 7, len(marked)} {
			if got := strings.Join(cutAll(strings.ReplaceAll(marked, "|", ""), step), "|"); got != marked {
				t.Errorf("%d bytes at a time gave %q, want %q", step, got, marked)
			}
		}
	}
}

func FuzzCut(f *testing.F) {
	for _, marked := range cuts {
		f.Add(strings.ReplaceAll(marked, "|", ""), uint8(2))
	}
	f.Fuzz(func(t *testing.T, text string, step uint8) {
		parts := cutAll(text, int(step)+1)
		if strings.Join(parts, "") != text || utf8.ValidString(text) && slices.ContainsFunc(parts, func(p string) bool { return !utf8.ValidString(p) }) {
			t.Errorf("%q became %q", text, parts)
		}
	})
}

// follow writes each piece after a pause, on the bubble's clock, and then ends the text.
func follow(t *testing.T, pause time.Duration, limit int, pieces ...string) *Feed {
	r, w := io.Pipe()
	done := make(chan struct{})
	t.Cleanup(func() { _ = r.Close(); <-done })
	go func() {
		defer close(done)
		for _, piece := range pieces {
			_, _ = io.WriteString(w, piece)
			time.Sleep(pause)
		}
		_ = w.Close()
	}()
	return Follow(r, "the pipe", limit, nil)
}

func drain(ctx context.Context, f *Feed) (string, error) {
	var parts []string
	for {
		part, err := f.Next(ctx)
		if errors.Is(err, io.EOF) {
			return strings.Join(parts, "|"), nil
		} else if err != nil {
			return strings.Join(parts, "|"), err
		}
		parts = append(parts, part)
	}
}

func TestFeed(t *testing.T) {
	for name, c := range map[string]struct {
		pause       time.Duration
		pieces      []string
		want, fault string
	}{
		"a short pause ends nothing":  {lull / 2, []string{"See example.", "com now. ", "End"}, "See example.com now.| End", ""},
		"a lull ends a sentence":      {2 * lull, []string{"Hello.", "World"}, "Hello.|World", ""},
		"but no title and no number":  {2 * lull, []string{"Ask Dr.", " Lee for 3.", "5 kg."}, "Ask Dr. Lee for 3.5 kg.", ""},
		"half a character":            {2 * lull, []string{"\uFEFFOui. \xC3", "\x89coute.\r", "\nFin"}, "Oui.| Écoute.|\nFin", ""},
		"UTF-16":                      {2 * lull, []string{"\xFF\xFEA\x00. ", " \x00B\x00"}, "A\u202E B", ""},
		"nothing":                     {lull, nil, "", ""},
		"a fault gives the true line": {lull / 2, []string{"One.\n", "Two.\n", "\aThree. "}, "One.|\nTwo.", "cannot read the text from the pipe: line 3"},
		"the limit is on the whole":   {lull / 2, []string{strings.Repeat("a", 600) + ". ", strings.Repeat("b", 600)}, strings.Repeat("a", 600) + ".", "limit of 1 KiB"},
	} {
		synctest.Test(t, func(t *testing.T) {
			got, err := drain(t.Context(), follow(t, c.pause, 1<<10, c.pieces...))
			if got != c.want || (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
				t.Errorf("%s: got %q and %v, want %q and %q", name, got, err, c.want, c.fault)
			}
		})
	}
}

func TestEndsSoonTellsAFileFromAWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		book, words := slices.Repeat([]string{strings.Repeat("Go. ", floodBytes)}, 9), slices.Repeat([]string{"Go. "}, 9)
		if !follow(t, grace/2, 1<<20, book...).EndsSoon(t.Context()) || !follow(t, 0, 1<<20, words...).EndsSoon(t.Context()) {
			t.Error("a text that was all there was taken for a writer's")
		}
		if follow(t, grace/2, 1<<20, words...).EndsSoon(t.Context()) {
			t.Error("a writer's text was waited for")
		}
	})
}

func TestWaitingEndsWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if _, err := follow(t, time.Hour, 99, "No stop").Next(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}
