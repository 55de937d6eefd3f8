//go:build !linux

package layout

func preferHugePages([]byte) {}

func dropPages([]byte) {}
