package main

import (
	"os/exec"
	"syscall"
)

// dieWithParent keeps the peer of a workload that was killed from running on through the next one's measurements.
func dieWithParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
