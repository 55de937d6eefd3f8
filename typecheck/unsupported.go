package typecheck

import (
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/internal/temporal"
)

// missingFunction reports a function that Cypher has and gfqlc lacks. It returns nil for any other name.
func missingFunction(at source.Span, name string) *diag.Diagnostic {
	family, member, _ := strings.Cut(strings.ToLower(name), ".")
	switch {
	case family == "point", member == "" && slices.Contains([]string{"distance", "normalize"}, family):
		return diag.Unsupported(at, "the function `"+name+"`")
	case member != "" && slices.Contains([]string{"apoc", "gds", "db", "dbms", "graph", "vector", "genai"}, family),
		member == "" && slices.Contains([]string{"cast", "interval"}, family):
		return diag.Foreign(at, "function", name)
	default:
		return nil
	}
}

func errWrite(at source.Span) *diag.Diagnostic {
	return diag.Unsupported(at, "`CREATE` in a query").WithHelp("queries only read; a script of `CREATE` clauses can be loaded as data")
}

func errUnknownZone(at source.Span, name string) *diag.Diagnostic {
	return diag.New(diag.BadArgument, at, "there is no time zone `%s`", name).Suggest(name, temporal.ZoneNames()[1:])
}

func errHiddenParts(at source.Span, function string) *diag.Diagnostic {
	return diag.Unsupported(at, "a map for `"+function+"` whose keys are unknown").WithHelp("write it as in `{year: parts.year}`")
}

func errHiddenUnit(at source.Span) *diag.Diagnostic {
	return diag.Unsupported(at, "a unit of truncation that is not written out as a string")
}

func errKeyless(at source.Span, table string) *diag.Diagnostic {
	return diag.Unsupported(at, "label propagation over `"+table+"`, which has no key").
		WithHelp("labels start as keys; declare a `PRIMARY KEY`")
}
