package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/cmd/gfqlc/internal/printer"
	"github.com/gfqlc/gfqlc/cmd/gfqlc/internal/prompt"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime"
)

type shellCommand struct {
	sourceFlags
	dataFlags
	Params []string `name:"param" sep:"none" placeholder:"name=VALUE" help:"A parameter: a literal, or bare text. Repeats."`
	Format string   `enum:"table,csv,json" default:"table" help:"The form of results: table, csv or json."`
	deviceFlags
}

const shellHelp = `A query ends with a semicolon. Tab completes labels and properties, and Ctrl-C stops the query.

  explain QUERY;       show its plan
  profile QUERY;       run it, and show each task's rows and time
  :param name=VALUE    set a parameter; without one, list them
  :schema              show the tables
  :format FORMAT       table, csv or json
  :timing on|off       say how long each query takes
  :help                show this
  :quit                leave, as Ctrl-D does
`

var shellCommands = []string{":format", ":help", ":param", ":quit", ":schema", ":timing"}

// shell is a loaded graph, with what its user has set.
type shell struct {
	*shellCommand
	schema   string
	graph    *runtime.Graph
	compiler *gfqlc.Compiler
	params   params
	timing   bool
	// last describes the latest call.
	last runtime.CallInfo
}

func (c *shellCommand) Run(ctx context.Context) error {
	if err := c.check(); err != nil {
		return err
	}
	// As beside -e, the sources give only the schema, and the current folder is one only if nothing else is named.
	flags := inputFlags{sourceFlags: c.sourceFlags, dataFlags: c.dataFlags, Params: c.Params, Text: new("")}
	if _, err := c.read(); err == nil && len(c.Sources) == 0 && !c.bringsSchema() {
		flags.Sources = []string{"."}
	}
	in, err := flags.compile(ctx, false)
	if err != nil {
		return err
	}
	s := &shell{shellCommand: c, schema: in.program.Schema(), params: in.params, timing: isTerminal(os.Stdin)}
	if s.compiler, err = in.program.Compiler(); err != nil {
		return err
	}
	device, err := c.openDevice(runtime.WithCallHook(func(_ context.Context, info runtime.CallInfo) { s.last = info }))
	if err != nil {
		return err
	}
	defer device.Close()
	if s.graph, err = in.loadAndTell(ctx, device); err != nil {
		return err
	}
	if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return s.runScript(ctx)
	}
	fmt.Printf("gfqlc on the %s. Type :help for help.\n", device.Info().Name)
	return s.converse(context.WithoutCancel(ctx))
}

// bringsSchema reports whether the flags name data that needs no source.
func (f *dataFlags) bringsSchema() bool {
	info, err := os.Stat(f.Data)
	return f.Graph != "" || len(f.Nodes)+len(f.Edges) > 0 || err == nil && !info.IsDir()
}

var errQuit = errors.New("quit")

// runScript takes input that nobody is typing, and stops at its first error.
func (s *shell) runScript(ctx context.Context) error {
	signal.Reset() // nothing else would end a wait for input
	for reader := prompt.Script(os.Stdin); ; {
		entry, err := reader.Next()
		if err == nil {
			err = s.obey(ctx, entry)
		}
		if errors.Is(err, io.EOF) || errors.Is(err, errQuit) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (s *shell) converse(ctx context.Context) (err error) {
	completer, err := prompt.NewCompleter(s.schema, shellCommands)
	if err != nil {
		return err
	}
	reader, closeTerminal := prompt.Terminal(completer)
	defer func() { err = cmp.Or(err, closeTerminal()) }()
	for {
		entry, err := reader.Next()
		if errors.Is(err, io.EOF) {
			fmt.Println()
			return nil
		} else if err != nil {
			return err
		}
		running, stop := signal.NotifyContext(ctx, os.Interrupt)
		if err = s.obey(running, entry); running.Err() != nil {
			reader.Discard()
		}
		if stop(); errors.Is(err, errQuit) {
			return nil
		} else if errors.Is(err, runtime.ErrDeviceLost) {
			return err
		}
		report(err)
	}
}

func (s *shell) obey(ctx context.Context, entry prompt.Entry) error {
	if !entry.IsCommand {
		return s.query(ctx, entry)
	}
	name, arg, _ := strings.Cut(strings.TrimSuffix(entry.Text, ";"), " ")
	switch arg = strings.TrimSpace(arg); {
	case name == ":quit":
		return errQuit
	case name == ":help":
		fmt.Print(shellHelp)
	case name == ":schema":
		return printer.Schema(os.Stdout, s.schema)
	case name == ":timing" && (arg == "on" || arg == "off"):
		s.timing = arg == "on"
	case name == ":format" && slices.Contains([]string{"table", "csv", "json"}, arg):
		s.Format = arg
	case name == ":param" && arg == "":
		for _, name := range slices.Sorted(maps.Keys(s.params)) {
			fmt.Printf("$%s = %v\n", name, s.params[name].value)
		}
	case name == ":param" && strings.Contains(arg, "="):
		name, value, _ := strings.Cut(arg, "=")
		given, err := parseParams([]string{strings.TrimSpace(name) + "=" + strings.TrimSpace(value)})
		maps.Copy(s.params, given)
		return err
	default:
		return usagef("`%s` is no command; see :help", entry.Text)
	}
	return nil
}

var modifier = regexp.MustCompile(`^(?i)(?:\s|//.*)*(explain|profile)\s`)

func (s *shell) query(ctx context.Context, entry prompt.Entry) error {
	text, mode := entry.Text, ""
	if at := modifier.FindStringSubmatchIndex(text); at != nil { // spaces take its place, so that columns stay as they were typed
		text, mode = text[:at[2]]+strings.Repeat(" ", at[3]-at[2])+text[at[3]:], strings.ToLower(text[at[2]:at[3]])
	}
	start, compiled := time.Now(), s.compiler.Stats().Compiled
	statement, err := s.compiler.Prepare(gfqlc.Source{Text: text}, s.params.values())
	if err != nil {
		return err
	}
	call := statement.Call
	if isNew := s.compiler.Stats().Compiled > compiled; isNew || mode != "" {
		query, err := statement.Query()
		if err != nil {
			return err
		}
		if warnings, ok := errors.AsType[diag.List](query.Warnings()); ok {
			fmt.Fprintln(os.Stderr, warnings.Render(wantsColour(os.Stderr)))
		}
		switch mode {
		case "explain":
			_, err := fmt.Print(query.Explain(gfqlc.StagePlan))
			return err
		case "profile":
			call = (&profileFlags{Profile: true}).profiled(query)
		}
	}
	preparing := time.Since(start)
	args, err := s.params.arguments(statement.Params(), ":param")
	if err != nil {
		return err
	}
	result, err := s.callWithin(ctx, call, s.graph, args)
	if err != nil {
		return err
	}
	defer result.Close()
	if err := printResult(interruptible{ctx}, result, s.Format, false); err != nil || !s.timing {
		return err
	}
	milliseconds := func(d time.Duration) float64 { return d.Seconds() * 1000 }
	fmt.Fprintf(os.Stderr, "%.3f ms to run, %.3f ms to prepare\n", milliseconds(s.last.Duration-s.last.Loading), milliseconds(preparing+s.last.Loading))
	return nil
}

// interruptible is standard output, until a context ends.
type interruptible struct{ ctx context.Context }

func (w interruptible) Write(data []byte) (written int, err error) {
	for piece := range slices.Chunk(data, 4096) {
		if w.ctx.Err() != nil {
			return written, errors.New("the output was interrupted")
		}
		n, err := os.Stdout.Write(piece)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}
