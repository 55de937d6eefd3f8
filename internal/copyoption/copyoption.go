// Package copyoption defines the options of COPY once, for the checker, the loaders and the schema printer.
package copyoption

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The values of the option format.
const (
	CSV     = "csv"
	JSONL   = "jsonl"
	Parquet = "parquet"
	Arrow   = "arrow"
)

// Tables is a set of the kinds of table.
type Tables uint8

// The kinds.
const (
	Nodes Tables = 1 << iota
	Rels
	// Inferred is a table of either kind that no schema declares.
	Inferred
)

// Option is one option, whose values it takes and gives as text.
type Option struct {
	Name string
	// Takes describes the values, for a message.
	Takes string
	// Bare says that a value is written without quotes.
	Bare bool
	// List is nil unless the option takes several values. It returns those that are set, and Get is nil.
	List func(c *abi.Copy) *[]string
	// Set reports whether the value is one that the option takes. To a list it adds the value.
	Set func(c *abi.Copy, value string) bool
	// Get returns "" for an option that is not set.
	Get func(c *abi.Copy) string

	tables Tables
}

var options = []Option{
	choice("format", Nodes|Rels, func(c *abi.Copy) *string { return &c.Format }, CSV, JSONL, Parquet, Arrow),
	character("delim", func(c *abi.Copy) *string { return &c.Delim }),
	character("list_delim", func(c *abi.Copy) *string { return &c.ListDelim }),
	literal("header", "`true` or `false`", func(c *abi.Copy) **bool { return &c.Header }, func(value string) (bool, bool) {
		return value == "true", value == "true" || value == "false"
	}),
	literal("skip", "a number of lines", func(c *abi.Copy) **int { return &c.Skip }, func(value string) (int, bool) {
		lines, err := strconv.Atoi(value)
		return lines, err == nil && lines >= 0
	}),
	name("encoding", Nodes|Rels, "an encoding", func(c *abi.Copy) *string { return &c.Encoding }),
	choice("date_order", Nodes|Rels, func(c *abi.Copy) *string { return &c.DateOrder }, "dmy", "mdy"),
	choice("decimal", Nodes|Rels, func(c *abi.Copy) *string { return &c.Decimal }, ".", ","),
	list("null_strings", Nodes|Rels, "a list of strings", func(c *abi.Copy) *[]string { return &c.NullStrings }, func(string) bool { return true }),
	choice("totals", Nodes|Rels, func(c *abi.Copy) *string { return &c.Totals }, "skip", "keep"),
	list("types", Inferred, "entries such as `zip:STRING`, with a type such as INT64, DOUBLE, DECIMAL, DATE, TIMESTAMP or UUID",
		func(c *abi.Copy) *[]string { return &c.Types }, typedColumn.MatchString),
	name("key", Nodes, "a column", func(c *abi.Copy) *string { return &c.Key }),
	list("labels", Nodes, "the names of columns", func(c *abi.Copy) *[]string { return &c.Labels }, func(value string) bool { return value != "" }),
	name("type", Rels, "a column", func(c *abi.Copy) *string { return &c.Type }),
	name("from", Rels, "a node table, or a label", func(c *abi.Copy) *string { return &c.From }),
	name("to", Rels, "a node table, or a label", func(c *abi.Copy) *string { return &c.To }),
	name("source", Rels, "a column", func(c *abi.Copy) *string { return &c.Source }),
	name("target", Rels, "a column", func(c *abi.Copy) *string { return &c.Target }),
	choice("dangling", Rels, func(c *abi.Copy) *string { return &c.Dangling }, "error", "skip"),
}

var typedColumn = regexp.MustCompile(`(?i)^.+:(U?INT64|DOUBLE|DECIMAL|BOOL|STRING|UUID|BLOB|` +
	`DATE|(LOCAL)?(DATE)?TIME|(TIMESTAMP|INTERVAL)(_NS)?)(\[\])?$`)

// For returns the options of any of those kinds of table, in the order in which they are printed.
func For(tables Tables) []Option {
	return slices.DeleteFunc(slices.Clone(options), func(o Option) bool { return o.tables&tables == 0 })
}

// Names returns the names of the options that [For] does.
func Names(tables Tables) (names []string) {
	for _, o := range For(tables) {
		names = append(names, o.Name)
	}
	return names
}

// Find returns an option of any of those kinds of table.
func Find(tables Tables, name string) (Option, bool) {
	for _, o := range For(tables) {
		if o.Name == name {
			return o, true
		}
	}
	return Option{}, false
}

// Set is [Find] and then [Option.Set], with an error that says what either wants. Commas separate a list.
func Set(c *abi.Copy, tables Tables, name, value string) error {
	o, ok := Find(tables, name)
	if !ok {
		return fmt.Errorf("there is no option `%s`; the options are `%s`", name, strings.Join(Names(tables), "`, `"))
	}
	values := []string{value}
	if o.List != nil {
		values = strings.Split(value, ",")
	}
	for _, value := range values {
		if !o.Set(c, value) {
			return fmt.Errorf("`%s` takes %s", name, o.Takes)
		}
	}
	return nil
}

// Advice shows, for a message, both ways to give an option.
func Advice(name, value string) string {
	written := "'" + value + "'"
	if o, _ := Find(Nodes|Rels, name); o.Bare {
		written = value
	} else if o.List != nil {
		written = "[" + written + "]"
	}
	return fmt.Sprintf("%s=%s in the COPY, or --option %s=%s", name, written, name, value)
}

// NeedsQuotes reports whether a string must be in quotes for the loader to read it from CSV as it is.
func NeedsQuotes(text string) bool {
	return text == "" || strings.ContainsAny(text, ",;\t\"\r\n") || strings.TrimSpace(text) != text
}

// StartsLikeData reports whether a cell of CSV may be a number, a date or a boolean. In a column of those `""` is null.
func StartsLikeData(text string) bool {
	return text != "" && strings.ContainsAny(text[:1], "0123456789+-.") || strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

var extensions = map[string]string{
	".parquet": Parquet, ".parq": Parquet, ".pq": Parquet,
	".arrow": Arrow, ".arrows": Arrow, ".feather": Arrow, ".ipc": Arrow,
}

// Linked returns Parquet or Arrow if a statement asks for it, by its option or its file's name, and else "".
// Those two formats are left out of a program that does not.
func Linked(c *abi.Copy) string {
	switch c.Format {
	case Parquet, Arrow:
		return c.Format
	case "":
		return extensions[strings.ToLower(path.Ext(strings.TrimRight(c.File, `/\`)))]
	default:
		return ""
	}
}

func text(name string, tables Tables, takes string, field func(*abi.Copy) *string, valid func(string) bool) Option {
	return Option{
		Name: name, Takes: takes, tables: tables,
		Set: func(c *abi.Copy, value string) bool {
			*field(c) = value
			return valid(value)
		},
		Get: func(c *abi.Copy) string { return *field(c) },
	}
}

func list(name string, tables Tables, takes string, field func(*abi.Copy) *[]string, valid func(string) bool) Option {
	return Option{
		Name: name, Takes: takes, tables: tables, List: field,
		Set: func(c *abi.Copy, value string) bool {
			*field(c) = append(*field(c), value)
			return valid(value)
		},
	}
}

func name(name string, tables Tables, of string, field func(*abi.Copy) *string) Option {
	return text(name, tables, "the name of "+of, field, func(value string) bool { return value != "" })
}

func character(name string, field func(*abi.Copy) *string) Option {
	return text(name, Nodes|Rels, "one character", field, func(value string) bool { return utf8.RuneCountInString(value) == 1 })
}

func choice(name string, tables Tables, field func(*abi.Copy) *string, values ...string) Option {
	last := len(values) - 1
	takes := "`'" + strings.Join(values[:last], "'`, `'") + "'` or `'" + values[last] + "'`"
	return text(name, tables, takes, field, func(value string) bool { return slices.Contains(values, value) })
}

func literal[T bool | int](name, takes string, field func(*abi.Copy) **T, parse func(string) (T, bool)) Option {
	return Option{
		Name: name, Takes: takes, Bare: true, tables: Nodes | Rels,
		Set: func(c *abi.Copy, value string) bool {
			parsed, ok := parse(value)
			*field(c) = &parsed
			return ok
		},
		Get: func(c *abi.Copy) string {
			if *field(c) == nil {
				return ""
			}
			return fmt.Sprint(**field(c))
		},
	}
}
