//go:build unix

package codec

import "syscall"

// detached keeps a terminal's Ctrl-C from a program, so that a server can finish its answers.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
