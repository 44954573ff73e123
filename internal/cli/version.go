package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

func version(program string) string {
	// A build from a clone has a version made from its commit.
	release := "(unknown version)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		release = info.Main.Version
	}
	return fmt.Sprintf("%s (Syrinx) %s, %s %s/%s", program, release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
