package layout

import "syscall"

// preferHugePages is a hint, which the system is free to refuse.
func preferHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
