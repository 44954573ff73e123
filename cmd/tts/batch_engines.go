package main

import (
	"context"
	"slices"
	"strings"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/device"
	"github.com/syrinx/syrinx/internal/setting"
)

// deviceNames checks a list such as gpu:0,gpu:1.
func deviceNames(o syrinx.Options) (names []string, _ error) {
	for name := range strings.SplitSeq(o.Device, ",") {
		if name = strings.TrimSpace(name); name == "gpu" {
			name = "gpu:0"
		}
		if _, err := device.Choose(name, o.Precision, o.Threads); err != nil {
			return nil, err
		}
		if slices.Contains(names, name) || strings.Contains(o.Device, ",") && (name == "" || name == "auto") {
			return nil, setting.Invalid("a list of devices must name each once, as in gpu:0,gpu:1; `tts devices` shows them")
		}
		names = append(names, name)
	}
	return names, nil
}

// openEngines opens one for each device in a list. They may call the options' functions at the same time.
func openEngines(ctx context.Context, o syrinx.Options) (_ []*syrinx.Engine, closeAll func(), err error) {
	names, err := deviceNames(o)
	if err != nil {
		return nil, nil, err
	}
	var engines []*syrinx.Engine
	closeAll = func() {
		for _, engine := range engines {
			_ = engine.Close() // it has only read files
		}
	}
	for _, o.Device = range names {
		engine, err := syrinx.Open(ctx, o)
		if err != nil {
			closeAll()
			return nil, nil, err
		}
		engines = append(engines, engine)
	}
	return engines, closeAll, nil
}
