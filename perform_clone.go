package syrinx

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/internal/assemble"
	"github.com/syrinx/syrinx/internal/contour"
	"github.com/syrinx/syrinx/internal/noise"
	"github.com/syrinx/syrinx/internal/script"
	"github.com/syrinx/syrinx/internal/spoken"
	"github.com/syrinx/syrinx/internal/text"
	"github.com/syrinx/syrinx/internal/unfit"
	"github.com/syrinx/syrinx/vocoder"
)

func (p *performance) clonedTake(ctx context.Context, c *chunk, generator *noise.Generator, progress func(done float64)) (t take, err error) {
	vocabulary, compat, sampler := p.cloner.vocabulary, p.request.Compat, p.request.sampler()
	tokens := tokenize(vocabulary, text.PadTranscript(c.ref.transcript)+c.Text, compat)
	job := &cloneJob{
		Request: f5.Request{
			Reference: c.ref.mel,
			Tokens:    vocabulary.IDs(tokens),
			// Folding may have added characters.
			Noise:    generator.Normal(max(c.frames, c.ref.leastFrames(len(tokens))) * vocoder.Bands),
			Sampler:  sampler,
			Progress: func(done int) { progress(float64(done) / float64(sampler.Evaluations())) },
		},
		ref: c.ref, refTokens: vocabulary.IDs(tokenize(vocabulary, c.ref.transcript, compat)),
		first: c.ref.hops, // as upstream, this keeps the last frame of the reference
	}
	if p.clone(ctx, job); job.err != nil {
		return take{}, job.err
	}
	t.mel, t.samples = job.mel, job.samples
	if err := checkAudible(c, t.samples); err != nil {
		return take{}, err
	}
	if p.request.Upstream.RemoveSilence {
		t.samples = assemble.ShortenSilences(t.samples, vocoder.SampleRate)
	}
	t.times = script.Times(c.words, contour.Of(t.samples, vocoder.SampleRate))
	return t, nil
}

// tokenize replaces characters that the vocabulary lacks by the nearest that it has, unless upstream is to be followed.
func tokenize(vocabulary *text.Vocab, words string, compat bool) []string {
	if compat {
		return text.Tokens(words)
	}
	folded, _ := spoken.Fold(words, func(r rune) bool {
		// Han characters, and the brackets of inline pinyin, reach the model as other tokens.
		return unicode.Is(unicode.Han, r) || r == '[' || r == ']' || len(vocabulary.Unknown([]string{string(r)})) == 0
	})
	return text.TokensWithPinyin(folded)
}

// checkCoverage warns of characters that the vocabulary lacks, and refuses a text of which it leaves nothing.
func (p *performance) checkCoverage() error {
	vocabulary, readable := p.cloner.vocabulary, false
	var inText, inTranscripts []string
	var checked *reference
	for _, c := range p.score.chunks {
		if c.ref == nil {
			continue
		}
		tokens := tokenize(vocabulary, c.Text, p.request.Compat)
		readable = readable || anyReadable(vocabulary, tokens)
		inText = append(inText, vocabulary.Unknown(tokens)...)
		if c.ref != checked {
			checked = c.ref
			inTranscripts = append(inTranscripts, vocabulary.Unknown(tokenize(vocabulary, c.ref.transcript, p.request.Compat))...)
		}
	}
	if !readable && p.spoken == 0 {
		return unreadable(inText)
	}
	p.score.warn(coverageWarning("text", inText)...)
	p.score.warn(coverageWarning("transcript", inTranscripts)...)
	return nil
}

func anyReadable(vocabulary *text.Vocab, tokens []string) bool {
	return slices.ContainsFunc(tokens, func(token string) bool { return text.Speakable(token) && len(vocabulary.Unknown([]string{token})) == 0 })
}

func unreadable(missing []string) error {
	return &unfit.Error{Message: fmt.Sprintf("the model's vocabulary has none of the text's letters (%s); use a model for its language", listSome(missing))}
}

func coverageWarning(role string, missing []string) []string {
	if listed := listSome(missing); listed != "" {
		return []string{fmt.Sprintf("the model's vocabulary lacks these characters of the %s, which are read as spaces: %s", role, listed)}
	}
	return nil
}

// listSome quotes the first few distinct items. White space is left out.
func listSome(items []string) string {
	const shown, longest = 10, 30
	var quoted []string
	seen := map[string]bool{}
	for _, item := range items {
		if item = strings.TrimSpace(item); item != "" && !seen[item] {
			seen[item] = true
			if utf8.RuneCountInString(item) > longest {
				item = string([]rune(item)[:longest]) + "…"
			}
			quoted = append(quoted, strconv.Quote(item))
		}
	}
	if more := len(quoted) - shown; more > 0 {
		quoted = append(quoted[:shown], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(quoted, " ")
}
