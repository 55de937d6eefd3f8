// Command gfqlc compiles graph queries into GPU kernels with typed Go bindings, and runs them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/internal/crash"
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
	Schema   schemaCommand   `cmd:"" help:"Print the schema that is inferred from data, with its COPY statements."`
}

func main() { os.Exit(guard(execute)) }

// guard returns the exit status of a command, which may panic.
func guard(command func() error) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			status = report(crash.Recovered(cause))
		}
	}()
	return report(command())
}

func execute() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process, whatever it is doing

	parser := kong.Must(new(commands), kong.Name("gfqlc"),
		kong.Description("gfqlc compiles each graph query into one GPU kernel, with typed Go bindings."),
		kong.BindTo(ctx, (*context.Context)(nil)))
	command, err := parser.Parse(os.Args[1:])
	if err != nil {
		return usagef("%w; see `gfqlc --help`", err)
	}
	if err = command.Run(); errors.Is(err, context.Canceled) {
		return errors.New("interrupted")
	}
	return err
}

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// report prints an error, and returns its exit status.
func report(err error) int {
	if err == nil {
		return exitDone
	}
	if errors.As(err, new(*crash.Panic)) {
		fmt.Fprintf(os.Stderr, "gfqlc: internal fault: %v\nPlease report it, with the query and this trace.\n", err)
		return exitFault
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
