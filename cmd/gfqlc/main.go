// Command gfqlc compiles graph queries into GPU kernels with typed Go bindings, and runs them.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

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
	Init       initCommand       `cmd:"" help:"Start a Go package from files of data."`
	Generate   generateCommand   `cmd:"" help:"Write Go bindings and the PTX that they embed."`
	Check      checkCommand      `cmd:"" help:"Report every error and warning, and write nothing."`
	PTX        ptxCommand        `cmd:"" name:"ptx" help:"Print the PTX of queries."`
	Explain    explainCommand    `cmd:"" help:"Print a stage of compilation."`
	Run        runCommand        `cmd:"" help:"Compile a query, load its data and run it."`
	Shell      shellCommand      `cmd:"" help:"Load data once, and take queries."`
	Save       saveCommand       `cmd:"" help:"Load data, and write the graph to one file."`
	Schema     schemaCommand     `cmd:"" help:"Print the schema that is inferred from data, with its COPY statements."`
	Devices    devicesCommand    `cmd:"" help:"Say what can run queries here, and why."`
	Completion completionCommand `cmd:"" help:"Print the script that makes a shell complete gfqlc's commands and flags."`
	Version    versionCommand    `cmd:"" help:"Print the version."`

	ShowVersion kong.VersionFlag `name:"version" hidden:""`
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

	parser := kong.Must(new(commands), kong.Name("gfqlc"), kong.Description(description), kong.Vars{"version": version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}), kong.BindTo(ctx, (*context.Context)(nil)))
	if len(os.Args) > 1 && os.Args[1] == completeArg {
		kongplete.Complete(parser) // answers the line in COMP_LINE, and exits
	}
	command, err := parser.Parse(os.Args[1:])
	if failed, ok := errors.AsType[*kong.ParseError](err); ok && len(os.Args) == 1 {
		parser.Stdout = os.Stderr
		return cmp.Or(failed.Context.PrintUsage(false), error(reported(exitUsage)))
	}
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

// reported is the exit status of a command that has said all there is to say.
type reported int

func (r reported) Error() string { return fmt.Sprintf("exit status %d", int(r)) }

func statusOf(list diag.List) int {
	switch {
	case list.Has(diag.ClassError):
		return exitError
	case list.Has(diag.ClassUnsupported):
		return exitUnsupported
	default:
		return exitDone
	}
}

// report prints an error, and returns its exit status.
func report(err error) int {
	if err == nil {
		return exitDone
	}
	if status, ok := errors.AsType[reported](err); ok {
		return int(status)
	}
	if errors.As(err, new(*crash.Panic)) {
		fmt.Fprintf(os.Stderr, "gfqlc: internal fault: %v\nPlease report it, with the query and this trace.\n", err)
		return exitFault
	}
	if list, ok := errors.AsType[diag.List](err); ok {
		fmt.Fprintln(os.Stderr, list.Render(wantsColour(os.Stderr)))
		return statusOf(list)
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
