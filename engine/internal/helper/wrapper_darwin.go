package helper

import "syscall"

func diesWithParent() *syscall.SysProcAttr { return nil }

// rename has nothing to do: the process is named after the link's target.
func rename() {}

// terminalTap declines, so errors are wrapped to Terraform's default width.
func terminalTap() (tap, bool) { return tap{}, false }
