package literals

import (
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// maxReports ends the reports about one script.
const maxReports = 100

func errTemporal(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadLiteral, at, "a part of this value is out of its range")
}

func errDayAlone(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadLiteral, at, "this value has a `day`, but no `month`")
}

func errCreate(at source.Span, rule string) *diag.Diagnostic {
	return diag.New(diag.BadCreate, at, "%s", rule)
}

func errBeyondScript(at source.Span) *diag.Diagnostic {
	return diag.Unsupported(at, "more in a data script than `CREATE` clauses with literal values")
}

func errForeignTemporal(at source.Span) *diag.Diagnostic {
	return diag.Unsupported(at, "this temporal literal").
		WithHelp("it must be in UTC, in whole microseconds, and given by calendar parts or as gfqlc prints it")
}
