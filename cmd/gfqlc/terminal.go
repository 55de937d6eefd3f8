package main

import (
	"context"
	"os"

	"golang.org/x/term"

	"github.com/gfqlc/gfqlc/internal/printer"
	"github.com/gfqlc/gfqlc/internal/progress"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// withProgress draws the progress of the context's loads until stop, if someone is watching.
func withProgress(ctx context.Context) (_ context.Context, stop func()) {
	if !isTerminal(os.Stderr) {
		return ctx, func() {}
	}
	meter := new(progress.Meter)
	return progress.With(ctx, meter), printer.Progress(os.Stderr, meter)
}
