//go:build unix

package simt

import "syscall"

func takeFromSystem(bytes int) ([]byte, error) {
	return syscall.Mmap(-1, 0, bytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
}

func returnToSystem(memory []byte) error { return syscall.Munmap(memory) }
