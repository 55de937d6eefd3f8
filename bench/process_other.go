//go:build !linux

package main

import "os/exec"

// dieWithParent has no means here. An orphan ends when it next reads its input.
func dieWithParent(*exec.Cmd) {}
