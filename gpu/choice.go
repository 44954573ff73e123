package gpu

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/graph"
)

// pinVariable names variants to use instead of tuning, or says "untuned".
const pinVariable = "SYRINX_KERNELS"

func pinnedVariants(variants []variant) ([]string, error) {
	value := os.Getenv(pinVariable)
	if value == "" {
		return nil, nil
	}
	known := []string{"untuned"}
	for _, v := range variants {
		known = append(known, v.name)
	}
	names := strings.Split(strings.ReplaceAll(value, " ", ""), ",")
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s names %.40q, which is none of %s", pinVariable, name, strings.Join(known, ", "))
		}
	}
	return names, nil
}

// Variants implements [graph.Measurable].
func (b *Backend) Variants() []graph.Variant {
	all := make([]graph.Variant, len(b.variants))
	for i, v := range b.variants {
		all[i] = v.public()
	}
	return all
}

func (v variant) public() graph.Variant {
	var op graph.Op = graph.MatMul{}
	if v.work == attentionWork {
		op = graph.Attention{}
	}
	return graph.Variant{Name: v.name, Op: op, Suits: func(s graph.Step) bool {
		_, suits := v.kernelFor(s)
		return suits
	}}
}

// Force implements [graph.Measurable].
func (b *Backend) Force(variant string) { b.forced = variant }

// Arithmetic implements [graph.Measurable].
func (b *Backend) Arithmetic(s graph.Step) graph.Precision {
	passes, _ := b.passesOf(s, newWorkspace()) // Compile reports a failure
	for _, p := range passes {
		if v := b.variant(p.variant); v.name != "" {
			return v.arithmetic
		}
	}
	return graph.F32
}

func (b *Backend) kernelFor(s graph.Step) (kernel, error) {
	if workOf(s) == "" {
		k, err := b.sizing.fixedKernel(s)
		return k.fixed(), err
	}
	v, k, found := b.choose(s)
	if !found {
		return kernel{}, fmt.Errorf("no %s kernel works on %s; update its driver and run `tts bench --retune`, or use --device cpu", workOf(s), b.Name())
	}
	k.variant, k.flops = v.name, b.tuned.flops(classOf(s), v.name)
	return k, nil
}

// choose takes the first variant that suits the step: of the forced one, the
// pinned ones, the tuner's from the fastest down, and the basic ones.
func (b *Backend) choose(s graph.Step) (variant, kernel, bool) {
	passed, failed := b.tuned.outcome(classOf(s))
	var basic []string
	for _, v := range b.variants {
		if v.basic && !slices.Contains(failed, v.name) {
			basic = append(basic, v.name)
		}
	}
	for _, name := range slices.Concat([]string{b.forced}, b.pinned, passed, basic) {
		v := b.variant(name)
		if k, suits := v.kernelFor(s); suits && (!b.dropped[name] || name == b.forced) {
			return v, k, true
		}
	}
	return variant{}, kernel{}, false
}

// variant returns the zero variant for a name that is not one.
func (b *Backend) variant(name string) variant {
	if i := slices.IndexFunc(b.variants, func(v variant) bool { return v.name == name }); i >= 0 {
		return b.variants[i]
	}
	return variant{}
}

// drop gives up a variant that did not compile for some step, and reports
// whether another may be tried.
func (b *Backend) drop(name string, err error) bool {
	if b.variant(name).name == "" || name == b.forced || deviceFault(err) {
		return false
	}
	b.dropped[name] = true
	b.warnDropped(name, err)
	return true
}

func (b *Backend) warnDropped(name string, err error) {
	b.notify("not using the kernel %s, which failed on %s: %.200s", name, b.adapter.Name, err)
}

// deviceFault tells a failure of the device from that of one kernel.
func deviceFault(err error) bool {
	return errors.Is(err, ErrDeviceLost) || errors.Is(err, ErrOutOfMemory)
}
