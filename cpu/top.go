package cpu

import (
	"math"
	"slices"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

type ranked struct {
	channel int
	score   float32
}

func (b *Backend) top(s *graph.Step) {
	b.pool.each(s.Out.Items, func(w *worker, item int) {
		values := at(s.In[0], item, 0)[:s.In[0].Channels]
		best, normaliser := bestOf(values, at(s.In[1], item, 0), s.Out.Axis.Length(item)), b.logSumExp(w, values)
		for row, r := range best {
			out := at(s.Out, item, row)
			out[graph.TopIndex], out[graph.TopScore], out[graph.TopLogProbability] = float32(r.channel), r.score, values[r.channel]-normaliser
		}
		b.finish(s, tile{item: item, rows: len(best), columns: s.Out.Channels})
	})
}

// bestOf keeps a sorted list, which few values get into.
func bestOf(values, penalties []float32, count int) []ranked {
	best := make([]ranked, 0, count+1)
	for channel, score := range values {
		if penalty := penalties[channel]; penalty != 1 {
			score = graph.Top{}.Score(score, penalty)
		}
		if len(best) == count && score <= best[count-1].score {
			continue
		}
		place := len(best)
		for place > 0 && score > best[place-1].score {
			place--
		}
		best = slices.Insert(best, place, ranked{channel, score})[:min(len(best)+1, count)]
	}
	return best
}

// logSumExp takes a softmax in each lane of a panel, and then joins the lanes.
func (b *Backend) logSumExp(w *worker, values []float32) float32 {
	const blockRows = 64 // few enough that float32 sums stay accurate
	scratch := aligned(&w.weights, (blockRows+3)*b.panel)
	peaks, totals, unused, block := scratch[:b.panel], scratch[b.panel:2*b.panel], scratch[2*b.panel:3*b.panel], scratch[3*b.panel:]
	clear(scratch[:3*b.panel])
	fill(peaks, noPeak)
	for part := range slices.Chunk(values, len(block)) {
		rows := pack.CeilDiv(len(part), b.panel)
		b.standardize(block, part, len(part), 0, math.Log2E)
		fill(block[len(part):rows*b.panel], noPeak)
		b.softmax(block, rows, peaks, totals, unused, 1)
	}
	peak, total := float64(slices.Max(peaks)), 0.0
	for lane, own := range peaks {
		total += float64(totals[lane]) * math.Exp2(float64(own)-peak)
	}
	return float32(peak*math.Ln2 + math.Log(total))
}
