package gpu

import (
	"maps"
	"math"
	"slices"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

// The words of Dispatch in shaders/step.wgsl.
const (
	firstRowWord = iota
	firstPanelWord
	panelsWord
	channelsWord
	tapsWord
	dilationWord
	slopeWord
	inputQuadsWord
	tapQuadsWord
	outputsWord
	groupPanelsWord
	panelDepthWord
	firstViewWord
)

// argumentsOf returns the words that all of a pass's dispatches share.
func argumentsOf(s graph.Step, k kernel, bound []graph.Operand) (words [slotWords]uint32) {
	set := func(word, value int) { words[word] = uint32(value) }
	set(channelsWord, s.Out.Channels)
	switch op := s.Op.(type) {
	case graph.MatMul:
		set(dilationWord, op.Skip+1)
		words[slopeWord] = math.Float32bits(op.Slope)
	case graph.Depthwise:
		set(dilationWord, op.Skip+1)
		set(tapsWord, s.In[1].Axis.Capacity())
	case graph.Spread:
		set(dilationWord, op.Dilation)
		set(tapsWord, op.Taps)
	case graph.Collect:
		set(dilationWord, op.Dilation)
		set(tapsWord, op.Taps)
	}
	m, _ := s.Matrix.(*matrix)
	if k.packs != nil {
		m = k.packs
		set(firstPanelWord, m.shards[0].firstPanel)
		set(panelsWord, m.shards[0].panels)
	}
	if m != nil {
		set(tapsWord, m.Taps)
		set(inputQuadsWord, pack.CeilDiv(m.Inputs, 4))
		set(tapQuadsWord, m.PaddedInputs()/4)
		set(outputsWord, m.Outputs)
		set(groupPanelsWord, m.GroupPanels())
		set(panelDepthWord, m.Depth()/4)
	}
	for i, o := range bound {
		copy(words[firstViewWord+4*i:], []uint32{uint32(o.Offset / 4), uint32(o.RowStride / 4), uint32(o.ItemStride / 4), uint32(o.Items)})
	}
	for i, name := range k.sizeNames() {
		set(firstViewWord+4*len(bound)+i, k.sizes[name])
	}
	return words
}

func (k kernel) sizeNames() []string { return slices.Sorted(maps.Keys(k.sizes)) }
