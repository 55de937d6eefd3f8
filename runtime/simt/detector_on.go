//go:build race

package simt

// raceDetector is set if Go's race detector is on. It cannot see that a strong access in assembly orders others.
const raceDetector = true
