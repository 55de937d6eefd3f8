package main

import (
	"context"
	"os"
	"runtime"

	"golang.org/x/term"

	"github.com/gfqlc/gfqlc/cmd/gfqlc/internal/printer"
	"github.com/gfqlc/gfqlc/internal/progress"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func wantsColour(file *os.File) bool {
	// Windows Terminal sets WT_SESSION. The older console would print the escape sequences as text.
	capable := os.Getenv("TERM") != "dumb" && (runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "")
	return capable && os.Getenv("NO_COLOR") == "" && isTerminal(file)
}

// withProgress draws the progress of the context's loads until stop, if someone is watching.
func withProgress(ctx context.Context) (_ context.Context, stop func()) {
	if !isTerminal(os.Stderr) {
		return ctx, func() {}
	}
	meter := new(progress.Meter)
	return progress.With(ctx, meter), printer.Progress(os.Stderr, meter)
}
