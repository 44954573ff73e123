package lmtrain

import (
	"fmt"
	"math"
	"unicode/utf8"
)

const leastTokens = 16

// A corpus is a text's tokens. Those that are held out follow all the others.
type corpus struct {
	training, heldOut []int32
	vocabulary        int
}

// split cuts off a share of a text between two characters.
func split(text string, share float64) (training, heldOut string) {
	cut := len(text) - int(share*float64(len(text)))
	for cut < len(text) && !utf8.RuneStart(text[cut]) {
		cut++
	}
	return text[:cut], text[cut:]
}

func newCorpus(training, heldOut []int32, vocabulary int) (corpus, error) {
	if len(training) < leastTokens {
		return corpus{}, fmt.Errorf("the text gives %d tokens to train on, and at least %d are needed; give a longer one", len(training), leastTokens)
	}
	if len(heldOut) < 2 {
		heldOut = nil
	}
	return corpus{training, heldOut, vocabulary}, nil
}

// A span is the held-out tokens from first up to end, each of which is predicted from those before it.
type span struct{ first, end int }

// spans returns up to that many of a length, spread evenly over the held-out tokens, or all of them if they fit.
func (c corpus) spans(count, length int) (spans []span) {
	targets := len(c.heldOut) - 1
	stride := max(length, targets/count)
	for first := 1; first <= targets && len(spans) < count; first += stride {
		spans = append(spans, span{first, min(first+length, targets+1)})
	}
	return spans
}

// bigramLoss is the held-out loss of a baseline: counts of pairs, with interpolated Kneser-Ney smoothing.
func (c corpus) bigramLoss(spans []span) float64 {
	const discount = 0.75
	pairs := map[[2]int32]float64{}
	totals, followers, leaders := make([]float64, c.vocabulary), make([]float64, c.vocabulary), make([]float64, c.vocabulary)
	for i, token := range c.training[1:] {
		pair := [2]int32{c.training[i], token}
		if pairs[pair]++; pairs[pair] == 1 {
			followers[pair[0]]++
			leaders[token]++
		}
		totals[pair[0]]++
	}
	var loss, count float64
	for _, s := range spans {
		for i := s.first; i < s.end; i++ {
			before, token := c.heldOut[i-1], c.heldOut[i]
			chance := (leaders[token] + 1) / float64(len(pairs)+c.vocabulary)
			if totals[before] > 0 {
				chance = (max(pairs[[2]int32{before, token}]-discount, 0) + discount*followers[before]*chance) / totals[before]
			}
			loss, count = loss-math.Log(chance), count+1
		}
	}
	return loss / count
}
