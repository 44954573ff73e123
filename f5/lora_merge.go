package f5

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/weights"
)

// Check refuses a model of another shape than the adapter was trained on, and
// returns what a user should know about applying it to this one.
func (l *LoRA) Check(file *weights.File, noEMA bool) (warnings []string, err error) {
	base, err := NewTrainee(file, Config{NoEMA: noEMA})
	if err != nil {
		return nil, err
	}
	// No adapted matrix depends on the vocabulary, which people often extend.
	shape := base.Architecture()
	if shape.Tokens = l.Base.Tokens; shape != l.Base {
		return nil, fmt.Errorf("the adapter %s is for %s, and %s is %s; give --model the one that it was trained on", l.path, l.Base.describe(), file.Path(), shape.describe())
	}
	digest, err := base.Digest()
	if digest != l.Digest {
		warnings = append(warnings, fmt.Sprintf("the adapter %s was trained on other weights than those of %s, so the speech may be poor; give --model the one that it was trained on", l.path, file.Path()))
	}
	return warnings, err
}

// CheckVocabulary warns if the text of a vocabulary neither is the one that the
// adapter was trained with nor extends it. A nil adapter suits any.
func (l *LoRA) CheckVocabulary(text string) (warnings []string) {
	if l == nil || strings.HasPrefix(text, l.vocabulary) {
		return nil
	}
	return []string{fmt.Sprintf("the adapter %s was trained with another vocabulary, so the speech may be poor; give the --vocab that it was trained with", l.path)}
}

func (a Architecture) describe() string {
	return fmt.Sprintf("a %s of %d blocks, %d wide (%d heads of %d, feed-forward %d, %d text blocks of %d)",
		a.Backbone(), a.Depth, a.Width, a.Heads, a.HeadSize, a.FeedForward, a.TextDepth, a.TextWidth)
}

// mergeInto leaves a matrix with no storage of its own, even if it had codes:
// rounding it to those again would undo most of the change.
func (l *LoRA) mergeInto(set weights.Set) error {
	if l == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(l.changes)) {
		change, base := l.changes[name], set[name]
		if base == nil || !slices.Equal(base.Shape(), []int{change.outputs, change.inputs}) {
			return fmt.Errorf("the adapter %s changes a matrix %q of %d by %d, which it lacks", l.path, name, change.outputs, change.inputs)
		}
		set[name] = graph.NewWeight(merged{base.Source(), change}, base.Shape()...)
	}
	return nil
}

// lowRank is the matrix up·down.
type lowRank struct {
	outputs, rank, inputs int
	up, down              []float32
}

// merged adds the change to a matrix as that is read.
type merged struct {
	base graph.Source
	lowRank
}

func (m merged) ReadAt(dst []float32, first int) error {
	if err := m.base.ReadAt(dst, first); err != nil {
		return err
	}
	for len(dst) > 0 {
		row, column := first/m.inputs, first%m.inputs
		n := min(len(dst), m.inputs-column)
		m.addTo(dst[:n], row, column)
		dst, first = dst[n:], first+n
	}
	return nil
}

// addTo takes four rows of down at a time, which saves most of the loads and stores of dst.
func (l lowRank) addTo(dst []float32, row, column int) {
	factors := l.up[row*l.rank:][:l.rank]
	down := func(k int) []float32 { return l.down[k*l.inputs+column:] }
	k := 0
	for ; k+4 <= l.rank; k += 4 {
		a, b, c, d := down(k)[:len(dst)], down(k + 1)[:len(dst)], down(k + 2)[:len(dst)], down(k + 3)[:len(dst)]
		p, q, r, s := factors[k], factors[k+1], factors[k+2], factors[k+3]
		for i := range dst {
			dst[i] += p*a[i] + q*b[i] + r*c[i] + s*d[i]
		}
	}
	for ; k < l.rank; k++ {
		for i, value := range down(k)[:len(dst)] {
			dst[i] += factors[k] * value
		}
	}
}
