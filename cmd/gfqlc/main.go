// Command gfqlc compiles graph queries into GPU kernels with typed Go bindings, and runs them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime"
)

// The exit statuses.
const (
	exitDone = iota
	exitError
	exitUsage
	exitUnsupported
	exitFault
)

type commands struct {
	Generate generateCommand `cmd:"" help:"Write Go bindings and the PTX that they embed."`
	Check    checkCommand    `cmd:"" help:"Report every error, and write nothing."`
	PTX      ptxCommand      `cmd:"" name:"ptx" help:"Print the PTX of queries."`
	Explain  explainCommand  `cmd:"" help:"Print a stage of compilation."`
	Run      runCommand      `cmd:"" help:"Compile a query, load its data and run it."`
}

func main() { os.Exit(execute(os.Args[1:])) }

func execute(args []string) (status int) {
	defer func() {
		if fault := recover(); fault != nil {
			fmt.Fprintf(os.Stderr, "gfqlc: internal fault: %v\n\nPlease report it, with the query and this trace.\n\n%s", fault, debug.Stack())
			status = exitFault
		}
	}()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process, whatever it is doing

	parser := kong.Must(new(commands), kong.Name("gfqlc"),
		kong.Description("gfqlc compiles each graph query into one GPU kernel, with typed Go bindings."),
		kong.BindTo(ctx, (*context.Context)(nil)))
	command, err := parser.Parse(args)
	if err != nil {
		return report(usagef("%w; see `gfqlc --help`", err))
	}
	return report(command.Run())
}

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// report prints an error, and returns its exit status.
func report(err error) int {
	if err == nil {
		return exitDone
	}
	if list, ok := errors.AsType[diag.List](err); ok {
		fmt.Fprintln(os.Stderr, list)
		if list.Unsupported() {
			return exitUnsupported
		}
		return exitError
	}
	fmt.Fprintln(os.Stderr, "gfqlc:", err)
	switch {
	case errors.As(err, new(usageError)):
		return exitUsage
	case errors.Is(err, runtime.ErrUnsupported), errors.Is(err, runtime.ErrLimit):
		return exitUnsupported
	default:
		return exitError
	}
}
