//go:build !unix

package codec

import "syscall"

func detached() *syscall.SysProcAttr { return nil }
