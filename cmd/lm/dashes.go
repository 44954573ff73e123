package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/syrinx/syrinx/internal/setting"
)

// flagLike includes misspelt flags, for which the parser suggests the right one.
var flagLike = regexp.MustCompile(`^(--[[:alpha:]][\w-]*(=|$)|-[[:alpha:]]\d*$)`)

// checkDashes finds a prompt that the parser would take for a flag.
func checkDashes(args []string) error {
	if len(args) == 0 || !slices.Contains([]string{"generate", "chat", "complete", "mlp"}, args[0]) {
		return nil
	}
	takesValue := flagsWithValues(args[0])
	for i := 1; i < len(args) && args[i] != "--"; i++ {
		if takesValue[args[i]] {
			i++
		} else if len(args[i]) > 1 && strings.HasPrefix(args[i], "-") && !flagLike.MatchString(args[i]) {
			return setting.Invalid("%.40q is not a flag; give a prompt that starts with a dash last, after --", args[i])
		}
	}
	return nil
}

func flagsWithValues(command string) map[string]bool {
	takesValue := map[string]bool{}
	for _, node := range kong.Must(&commands{}).Model.Children {
		for _, flag := range node.Flags {
			if node.Name == command && !flag.IsBool() {
				takesValue["--"+flag.Name], takesValue["-"+string(flag.Short)] = true, true
			}
		}
	}
	return takesValue
}
