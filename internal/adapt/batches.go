package adapt

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/graph"
)

// maxHeldOut keeps an evaluation short, however large the data set.
const maxHeldOut = 32

// A plan divides the clips by their content alone, so that no name, order or seed changes it.
type plan struct {
	training, heldOut []*clip
	batches           [][]*clip
	// The device has room for some clips of the longest length, so a batch takes several passes.
	longest, room, passes int
}

func newPlan(clips []*clip, heldOutShare float64, batchFrames int) plan {
	clips = slices.SortedFunc(slices.Values(clips), func(a, b *clip) int { return strings.Compare(a.checksum, b.checksum) })
	held := min(int(math.Ceil(heldOutShare*float64(len(clips))-1e-9)), maxHeldOut, len(clips)-1)
	p := plan{heldOut: clips[:held], training: clips[held:]}
	slices.SortStableFunc(p.training, func(a, b *clip) int { return cmp.Compare(a.frames(), b.frames()) })

	// Every step takes the passes of the fullest batch, so a few very short clips must not make that one huge.
	most := int(math.Ceil(float64(batchFrames) * float64(len(p.training)) / float64(framesOf(p.training))))
	fullest := 0
	for rest := p.training; len(rest) > 0; {
		count, frames := 1, rest[0].frames()
		for ; count < min(len(rest), most) && frames+rest[count].frames() <= batchFrames; count++ {
			frames += rest[count].frames()
		}
		p.batches, rest, fullest = append(p.batches, rest[:count]), rest[count:], max(fullest, count)
	}
	for _, c := range clips {
		p.longest = max(p.longest, c.frames())
	}
	p.room = max(1, min(batchFrames/p.longest, fullest, graph.MaxItems))
	p.passes = (fullest + p.room - 1) / p.room
	return p
}

func framesOf(clips []*clip) (frames int) {
	for _, c := range clips {
		frames += c.frames()
	}
	return frames
}

// batchAt gives every batch once in each epoch, in a new order.
func (p plan) batchAt(step int, seed uint64) []*clip {
	order := randomFor("order", seed, step/len(p.batches)).Perm(len(p.batches))
	return p.batches[order[step%len(p.batches)]]
}

func randomFor(purpose string, seed uint64, index int) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, purpose, " ", seed, " ", index))))
}

// digest changes with any recording, any transcript and the split.
func (p plan) digest() string {
	hash := sha256.New()
	for _, c := range slices.Concat(p.heldOut, p.training) {
		_, _ = fmt.Fprintln(hash, c.checksum, c.tokens)
	}
	return fmt.Sprintf("%d clips and %d held out, with the digest %.8x", len(p.training), len(p.heldOut), hash.Sum(nil))
}
