package llamanet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/syrinx/syrinx/graph"
)

// blockTokens is how many a pass over the weights reads.
const blockTokens = 512

var errClosed = errors.New("the model is closed")

// A Runner is a network on a device, with the keys and values of the last text that it read.
// It is not safe for concurrent use.
type Runner struct {
	Config Config

	net     *Network
	session *graph.Session
	files   checkpoint

	text   *graph.Axis
	caches []*graph.Variable
	held   []int32 // the tokens in the caches

	// One pass takes a token and ranks the next. The other takes a block, and leaves its hidden states.
	one, block pass
	hidden     *graph.Variable
	ranking
	scoring
}

type pass struct {
	tokens, angles *graph.Variable
	program        *graph.Program
}

func newRunner(ctx context.Context, s *graph.Session, n *Network, capacity int, files checkpoint) (*Runner, error) {
	c := n.Config
	r := &Runner{Config: c, net: n, session: s, files: files, text: graph.NewAxis(capacity)}
	for range n.Layers {
		r.caches = append(r.caches, s.NewVariable(1, r.text, 2*c.KeyHeads*c.HeadSize))
	}
	newPass := func(rows int) (pass, *graph.Tensor) {
		axis := graph.NewAxis(rows)
		p := pass{tokens: s.NewIntegers(1, axis), angles: s.NewVariable(1, axis, c.HeadSize)}
		h, _ := n.Forward(p.tokens.Tensor, p.angles.Tensor, r.caches)
		return p, h
	}
	var last, all *graph.Tensor
	r.one, last = newPass(1)
	r.block, all = newPass(min(blockTokens, capacity))
	r.hidden = s.NewVariable(1, all.Axis(), c.Width)

	var err error
	if r.one.program, err = r.compile(ctx, s, n.Logits(last)); err == nil {
		r.block.program, err = s.Compile(ctx, r.hidden.Set(all))
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Context returns the most tokens that the runner can read.
func (r *Runner) Context() int { return r.text.Capacity() }

// Close frees the runner's memory on the device, and closes its files.
func (r *Runner) Close() {
	if r.session != nil {
		r.session.Close()
		r.files.close()
	}
	r.session, r.files = nil, nil
}

// Forget drops the cached text, so that the next is read from its start.
func (r *Runner) Forget() { r.held = r.held[:0] }

// read brings the caches to the end of a text, keeping the start that it shares with the one before.
func (r *Runner) read(ctx context.Context, text []int32) error {
	if err := r.check(text); err != nil {
		return err
	}
	shared, last := 0, len(text)-1
	for shared < min(len(r.held), last) && r.held[shared] == text[shared] {
		shared++
	}
	r.held = r.held[:shared]
	for block := range slices.Chunk(text[shared:last], r.hidden.Axis().Capacity()) {
		if err := r.extend(ctx, r.block, block); err != nil {
			return err
		}
	}
	// Only the last token needs the output weights, which may be a fifth of the model.
	return r.extend(ctx, r.one, text[last:])
}

func (r *Runner) check(text []int32) error {
	if r.session == nil {
		return errClosed
	}
	if len(text) == 0 || len(text) > r.Context() {
		return fmt.Errorf("the model reads 1 to %d tokens, not %d", r.Context(), len(text))
	}
	return r.checkTokens(text...)
}

func (r *Runner) checkTokens(tokens ...int32) error {
	for _, token := range tokens {
		if token < 0 || int(token) >= r.Config.Vocabulary {
			return fmt.Errorf("token %d is outside the model's vocabulary of %d", token, r.Config.Vocabulary)
		}
	}
	return nil
}

func (r *Runner) extend(ctx context.Context, p pass, tokens []int32) error {
	err := cmp.Or(
		r.text.SetLengths(len(r.held)+len(tokens)),
		p.tokens.Axis().SetLengths(len(tokens)),
		p.tokens.WriteIntegers(tokens),
		p.angles.Write(r.Config.Angles(len(r.held), len(tokens))),
	)
	if err == nil {
		err = p.program.Run(ctx)
	}
	if err == nil {
		r.held = append(r.held, tokens...)
	}
	return err
}
