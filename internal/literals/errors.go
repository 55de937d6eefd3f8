package literals

import (
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// maxReports ends the reports about one script.
const maxReports = 100

func errCreate(at source.Span, rule string) *diag.Diagnostic {
	return diag.New(diag.BadCreate, at, "%s", rule)
}

func errBeyondScript(at source.Span) *diag.Diagnostic {
	return diag.Unsupported(at, "more in a data script than `CREATE` clauses with literal values")
}
