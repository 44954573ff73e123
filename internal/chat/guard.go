package chat

import (
	"errors"
	"fmt"

	"github.com/ardanlabs/jinja"
)

// The limits are counts, not times, so that a busy machine gives the same answer.
const (
	maxSteps   = 100_000  // passes of loops, calls of macros and items of ranges
	maxHandled = 64 << 20 // bytes printed, assigned and passed to macros
	maxDepth   = 64       // of calls, and of values within values
)

// A refusal is what a template says through raise_exception.
type refusal string

func (r refusal) Error() string { return string(r) }

// A guard ends a rendering that loops or grows. The library has no limits, and
// Go cannot recover from a full stack.
type guard struct {
	steps, handled, depth int
	broke                 bool
}

func (g *guard) functions() map[string]jinja.Value {
	nothing := jinja.Undefined()
	values := map[string]jinja.Value{}
	for name, f := range map[string]func(args []jinja.Value) (jinja.Value, error){
		"__step": func([]jinja.Value) (jinja.Value, error) { return nothing, g.step() },
		"__enter": func(args []jinja.Value) (jinja.Value, error) {
			if g.depth++; g.depth > maxDepth {
				return nothing, fmt.Errorf("its macros call each other more than %d deep", maxDepth)
			}
			return nothing, errors.Join(g.step(), g.weigh(args, 0))
		},
		"__leave": func([]jinja.Value) (jinja.Value, error) { g.depth--; return nothing, nil },
		"__break": func([]jinja.Value) (jinja.Value, error) { g.broke = true; return nothing, nil },
		"__broke": func([]jinja.Value) (jinja.Value, error) {
			broke := g.broke
			g.broke = false
			return jinja.NewBool(broke), nil
		},
		"__kept": func(args []jinja.Value) (jinja.Value, error) { return args[0], g.weigh(args, 0) },
		"__printed": func(args []jinja.Value) (jinja.Value, error) {
			if args[0].IsNone() {
				return jinja.NewString("None"), nil
			}
			return args[0], g.weigh(args, 0)
		},
		"range":           g.count,
		"raise_exception": raise,
	} {
		values[name] = jinja.NewCallable(name, func(args []jinja.Value, _ map[string]jinja.Value) (jinja.Value, error) { return f(args) })
	}
	return values
}

func (g *guard) step() error {
	if g.steps++; g.steps > maxSteps {
		return fmt.Errorf("it loops more than %d times", maxSteps)
	}
	return nil
}

func (g *guard) weigh(values []jinja.Value, depth int) (err error) {
	const overhead = 32
	if depth > maxDepth {
		return fmt.Errorf("it nests values more than %d deep", maxDepth)
	}
	for _, v := range values {
		g.handled += overhead
		switch {
		case v.IsString():
			g.handled += len(v.AsString())
		case v.IsList():
			err = g.weigh(v.AsList().Items, depth+1)
		case v.IsDict():
			for _, item := range v.AsDict().Data {
				if err == nil {
					err = g.weigh([]jinja.Value{item}, depth+1)
				}
			}
		}
		if err == nil && g.handled > maxHandled {
			err = fmt.Errorf("it makes more than %d MiB of text", maxHandled>>20)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// count is Python's range.
func (g *guard) count(args []jinja.Value) (jinja.Value, error) {
	misuse := errors.New("range takes one to three whole numbers, and a step other than 0")
	bounds := [3]int64{0, 0, 1}
	for i, arg := range args {
		if i >= len(bounds) || !arg.IsInt() {
			return arg, misuse
		}
		bounds[i] = arg.AsInt()
	}
	start, stop, stride := bounds[0], bounds[1], bounds[2]
	if len(args) == 1 {
		start, stop = 0, start
	}
	if len(args) == 0 || stride == 0 {
		return jinja.None(), misuse
	}
	var items []jinja.Value
	for i := start; stride > 0 && i < stop || stride < 0 && i > stop; i += stride {
		if err := g.step(); err != nil {
			return jinja.None(), err
		}
		items = append(items, jinja.NewInt(i))
	}
	return jinja.NewList(items), nil
}

func raise(args []jinja.Value) (jinja.Value, error) {
	if len(args) == 0 || !args[0].IsString() {
		return jinja.None(), refusal("it gives no reason")
	}
	return jinja.None(), refusal(args[0].AsString())
}
