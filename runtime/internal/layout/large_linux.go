package layout

import "syscall"

// preferHugePages is a hint, which the system is free to refuse.
func preferHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }

// dropPages is one too.
func dropPages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_DONTNEED) }
