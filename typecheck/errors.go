package typecheck

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Mistakes are worded here in the order of their codes. Those of CALL, of GRAPH and of chains are beside their checks.

func errUnusedParam(at source.Span, name string, used []abi.Field) *diag.Diagnostic {
	return diag.New(diag.BadDirective, at, "the query does not use `$%s`", name).Suggest(name, fieldNames(used))
}

func errWrongMode(at source.Span, givesSubgraph bool) *diag.Diagnostic {
	if givesSubgraph {
		return diag.New(diag.BadDirective, at, "the query gives a subgraph, and not rows").WithHelp("write `:graph`")
	}
	return diag.New(diag.BadDirective, at, "the query gives rows, and not a subgraph").WithHelp("write `:many` or `:one`")
}

func errNoReturn(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadClauseOrder, at, "the query ends with this clause, and not with `RETURN`")
}

func errAfterReturn(at, returnAt source.Span) *diag.Diagnostic {
	return diag.New(diag.BadClauseOrder, at, "no clause may follow `RETURN`").WithLabel(returnAt, "the query ends here").
		WithHelp("write `WITH` to go on, or `;` to start another query")
}

func errLoneUnion(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadClauseOrder, at, "`UNION` needs a query on each side")
}

func errRedeclared(at source.Span, what, name string, first source.Span) *diag.Diagnostic {
	return diag.New(diag.Redeclared, at, "the %s `%s` is declared twice", what, name).WithLabel(first, "first declared here")
}

func errUnknownType(at source.Span, name string, known []string) *diag.Diagnostic {
	d := diag.New(diag.UnknownType, at, "there is no type `%s`", name)
	fromSQL := map[string]string{"INTEGER": "INT64", "BIGINT": "INT64", "TEXT": "STRING", "VARCHAR": "STRING", "DATETIME": "TIMESTAMP"}
	if meant, ok := fromSQL[strings.ToUpper(name)]; ok {
		return d.WithHelp("did you mean `%s`?", meant)
	}
	return d.Suggest(name, known)
}

func errTypeArguments(at source.Span, name string) *diag.Diagnostic {
	if name == "STRUCT" {
		return diag.New(diag.UnknownType, at, "`STRUCT` needs its fields").WithHelp("write them as in `STRUCT(x DOUBLE, y DOUBLE)`")
	}
	if form := typeForms[name]; form != "" {
		return diag.New(diag.UnknownType, at, "`%s` does not take these arguments", name).WithHelp("write it as in %s", form)
	}
	return diag.New(diag.UnknownType, at, "`%s` takes no arguments", name)
}

func errUnknownTable(at source.Span, what, name string, known []string) *diag.Diagnostic {
	return diag.New(diag.UnknownTable, at, "there is no %s `%s`", what, name).Suggest(name, known)
}

func errKeyColumn(at source.Span, name string, table *abi.NodeTable) *diag.Diagnostic {
	return diag.New(diag.BadKey, at, "`%s` has no column `%s` to be its key", table.Name, name).Suggest(name, fieldNames(table.Columns))
}

func errSecondKey(at source.Span, table *abi.NodeTable) *diag.Diagnostic {
	return diag.New(diag.BadKey, at, "`%s` has the key `%s` already", table.Name, table.Columns[table.Key].Name)
}

func errKeyType(at source.Span, t abi.Type) *diag.Diagnostic {
	return diag.New(diag.BadKey, at, "a key cannot be of type `%s`", t)
}

func errRelKey(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadKey, at, "a relationship table has no key")
}

func errMisplacedPart(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadTable, at, "`%s` has no place in a node table", at.Text()).WithHelp("write `CREATE REL TABLE`")
}

func errRelLabels(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadTable, at, "a relationship has one type, and no labels")
}

func errNoPairs(at source.Span, name string) *diag.Diagnostic {
	return diag.New(diag.BadTable, at, "`%s` does not say which tables it joins", name).WithHelp("add a pair such as `FROM Person TO Post`")
}

func errCopyOption(at source.Span, name, table string, known []string) *diag.Diagnostic {
	return diag.New(diag.BadCopyOption, at, "`COPY %s` has no option `%s`", table, name).
		WithHelp("its options are `%s`", strings.Join(known, "`, `")).Suggest(name, known)
}

func errCopyValue(at source.Span, option, want string) *diag.Diagnostic {
	return diag.New(diag.BadCopyOption, at, "`%s` takes %s", option, want)
}

func errCopyPair(at source.Span, statement abi.Copy) *diag.Diagnostic {
	ends := ""
	if statement.From != "" {
		ends += " from `" + statement.From + "`"
	}
	if statement.To != "" {
		ends += " to `" + statement.To + "`"
	}
	return diag.New(diag.BadCopyOption, at, "`%s` does not lead%s", statement.Table, ends)
}

func errFunction(at source.Span, rule string) *diag.Diagnostic {
	return diag.New(diag.BadFunction, at, "%s", rule)
}

func errFunctionFile(at source.Span, name string, err error) *diag.Diagnostic {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = inPath.Err
	}
	return diag.New(diag.BadFunction, at, "cannot read `%s`: %v", name, err).WithHelp("the path is relative to this source file")
}

func errUnknownVariable(at source.Span, name string, known []string) *diag.Diagnostic {
	return diag.New(diag.UnknownVariable, at, "there is no variable `%s` here", name).Suggest(name, known)
}

func errNewInPattern(at source.Span, name string, known []string) *diag.Diagnostic {
	return diag.New(diag.UnknownVariable, at, "there is no variable `%s` here, and a pattern in an expression cannot define one", name).
		WithHelp("leave the name out, or write `EXISTS { .. }`").Suggest(name, known)
}

func errUnknownLabel(at source.Span, name string, kind abi.Kind, labels, types []string) *diag.Diagnostic {
	d := diag.New(diag.UnknownLabel, at, "no node has the label `%s`", name).Suggest(name, labels)
	other, otherName := types, "a type of relationships"
	if kind == abi.Rel {
		d = diag.New(diag.UnknownRelType, at, "no relationship has the type `%s`", name).Suggest(name, types)
		other, otherName = labels, "a label of nodes"
	}
	if slices.Contains(other, name) {
		d = d.WithHelp("`%s` is %s", name, otherName)
	}
	return d
}

func errUnknownProperty(at source.Span, name string, owners, known []string) *diag.Diagnostic {
	d := diag.New(diag.UnknownProperty, at, "none of %s has a property `%s`", listing(owners, "and"), name)
	switch len(owners) {
	case 0:
		d.Message = fmt.Sprintf("no table has a property `%s`", name)
	case 1:
		d.Message = fmt.Sprintf("`%s` has no property `%s`", owners[0], name)
	}
	return d.Suggest(name, known)
}

func errUnknownFunction(at source.Span, name string, declared ...*typed.Function) *diag.Diagnostic {
	if d := missingFunction(at, name); d != nil {
		return d
	}
	known := builtin.Names(builtin.Call, builtin.Aggregate)
	for _, f := range declared {
		known = append(known, f.Name)
	}
	return diag.New(diag.UnknownFunction, at, "there is no function `%s`", name).Suggest(name, known)
}

func errAlreadyBound(at source.Span, name string) *diag.Diagnostic {
	return diag.New(diag.AlreadyBound, at, "the variable `%s` is defined already", name)
}

func errKindConflict(at source.Span, v *typed.Var, want string) *diag.Diagnostic {
	return diag.New(diag.AlreadyBound, at, "the variable `%s` is of type `%s`, and cannot stand for %s", v.Name, v.Type.Kind, want)
}

func errRelReused(at source.Span, name string, first source.Span) *diag.Diagnostic {
	return diag.New(diag.AlreadyBound, at, "one match cannot use the relationship `%s` twice", name).WithLabel(first, "first used here")
}

func errDuplicateColumn(at source.Span, name string, first source.Span) *diag.Diagnostic {
	return diag.New(diag.BadColumn, at, "two columns are named `%s`", name).WithLabel(first, "the other one").WithHelp("rename one with `AS`")
}

func errNothingToReturn(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadColumn, at, "there is no variable for `*` to return")
}

func errCollectColumns(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadColumn, at, "the subquery of `COLLECT` must return one column")
}

func errUntypedParam(at source.Span, name string) *diag.Diagnostic {
	return diag.New(diag.UntypedParam, at, "no use of `$%s` tells its type", name).
		WithHelp("declare it above the query, as in `// param: %s INT64`", at.Text())
}

func errWrongType(e *typed.Expr, want string) *diag.Diagnostic {
	return diag.New(diag.WrongType, e.Span, "expected %s, found `%s`", want, spell(e.Type))
}

func errNoOverload(at source.Span, fn *builtin.Function, args []*typed.Expr) *diag.Diagnostic {
	types := make([]string, len(args))
	for i, arg := range args {
		types[i] = spell(arg.Type)
	}
	var signatures []string
	for _, o := range fn.Overloads {
		if o.ID != builtin.NullID {
			kinds := make([]string, len(o.Params))
			for i, kind := range o.Params {
				kinds[i] = kind.String()
			}
			signatures = append(signatures, strings.Join(kinds, ", "))
		}
	}
	return diag.New(diag.NoOverload, at, "`%s` does not take %s", fn.Name, listing(types, "and")).
		WithHelp("it takes (%s)", strings.Join(slices.Compact(signatures), "), ("))
}

func errArgumentCount(at source.Span, name string, got, least, most int) *diag.Diagnostic {
	want := fmt.Sprintf("%d to %d arguments", least, most)
	switch {
	case most == math.MaxInt:
		want = "at least one argument"
	case least == 1 && most == 1:
		want = "1 argument"
	case least == most:
		want = fmt.Sprintf("%d arguments", least)
	}
	return diag.New(diag.ArgumentCount, at, "`%s` takes %s, not %d", name, want, got)
}

func errIncomparable(at source.Span, a, b abi.Type, canBeEqual bool) *diag.Diagnostic {
	if canBeEqual {
		d := diag.New(diag.Incomparable, at, "values of type `%s` have no order", spell(a))
		if a.Kind == abi.Interval {
			d = d.WithHelp("months and days differ in length; add both intervals to one instant, and compare those")
		}
		return d
	}
	d := diag.New(diag.Incomparable, at, "`%s` cannot be compared with `%s`", spell(a), spell(b))
	if kinds := []abi.Kind{a.Kind, b.Kind}; slices.ContainsFunc(kinds, isInstant) {
		d = d.WithHelp("`datetime(..)` makes a timestamp of a string or a date")
	} else if slices.Contains(kinds, abi.Date) {
		d = d.WithHelp("`date(..)` makes a date of a string")
	} else if slices.Contains(kinds, abi.Blob) {
		d = d.WithHelp("`blob(..)` makes a BLOB of a string")
	}
	return d
}

func errStarArgument(at source.Span, name string) *diag.Diagnostic {
	return diag.New(diag.BadArgument, at, "`%s` does not take `*`, as only `count` does", name)
}

func errDistinctArgument(at source.Span, name string) *diag.Diagnostic {
	return diag.New(diag.BadArgument, at, "`%s` is no aggregate, and does not take `DISTINCT`", name)
}

func errExistsArgument(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadArgument, at, "`exists` takes a property or a pattern").WithHelp("write `IS NOT NULL`")
}

func errPercentile(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadArgument, at, "a percentile is a fraction from 0 to 1")
}

func errRandomAggregate(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadArgument, at, "an aggregate cannot call `rand`").WithHelp("name the value in a `WITH` first")
}

func errUnit(at source.Span, unit, function string, known []string) *diag.Diagnostic {
	return diag.New(diag.BadArgument, at, "`%s.truncate` has no unit `%s`", function, unit).Suggest(unit, known)
}

func errUnknownPart(at source.Span, key, function string, known []string) *diag.Diagnostic {
	return diag.New(diag.BadArgument, at, "`%s` has no use for `%s` here", function, key).Suggest(key, known)
}

func errMissingPart(at source.Span, name, missing string) *diag.Diagnostic {
	return diag.New(diag.BadArgument, at, "`%s` needs a `%s`", name, missing)
}

func errImpossibleLabel(at source.Span, tables []string) *diag.Diagnostic {
	return diag.New(diag.ImpossiblePattern, at, "this node is of %s, which never has the label `%s`", listing(tables, "or"), at.Text())
}

// errImpossibleRel takes no types where the pattern allows all. Turning is whether the other direction would do.
func errImpossibleRel(rel *typed.RelPattern, types, from, to []string, turning bool) *diag.Diagnostic {
	what, form := "relationship", "no %s leads from %s to %s"
	if len(types) > 0 {
		what = listing(types, "or") + " " + what
	}
	if rel.Range != nil {
		what = "such path of " + what + "s"
	}
	if rel.Direction == typed.Either {
		form = "no %s joins %s and %s"
	}
	d := diag.New(diag.ImpossiblePattern, rel.Span, form, what, listing(from, "or"), listing(to, "or"))
	if turning {
		d = d.WithHelp("one does in the other direction")
	}
	return d
}

func errEmptyRange(at source.Span) *diag.Diagnostic {
	return diag.New(diag.ImpossiblePattern, at, "this range ends before it starts")
}

func errBound(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadPattern, at, "the bound of a range is a whole number up to %d", math.MaxInt32)
}

func errPropertyMap(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadPattern, at, "the properties of a pattern must be written as a map").WithHelp("write them as in `{id: $id}`")
}

func errShortestShape(at source.Span, name string) *diag.Diagnostic {
	return diag.New(diag.BadPattern, at, "`%s` takes a pattern with exactly one relationship", name)
}

func errPatternValue(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadPattern, at, "a pattern is a condition, and no value").WithHelp("write `EXISTS { .. }`, `COUNT { .. }` or `[.. | value]`")
}

func errMisplacedAggregate(at source.Span, fn typed.AggregateFunc) *diag.Diagnostic {
	return diag.New(diag.MisplacedAggregate, at, "the aggregate `%s` cannot stand here", fn).
		WithHelp("compute it as a column of `WITH` or `RETURN`, and use the column's name")
}

func errUnlistedAggregate(at source.Span) *diag.Diagnostic {
	return diag.New(diag.MisplacedAggregate, at, "this aggregate is not among the columns").WithHelp("add it as a column")
}

func errUngrouped(at source.Span, name string, aggregated bool) *diag.Diagnostic {
	if aggregated {
		return diag.New(diag.Ungrouped, at, "`%s` has no single value in a group", name).WithHelp("list the value as a column of its own, or aggregate it")
	}
	return diag.New(diag.Ungrouped, at, "`%s` has no single value after `DISTINCT`", name).WithHelp("list the value as a column")
}

func errVariableRowCount(at source.Span, keyword string) *diag.Diagnostic {
	return diag.New(diag.BadRowCount, at, "`%s` cannot depend on a variable or on the graph", keyword)
}

func errNegativeRowCount(at source.Span, keyword string) *diag.Diagnostic {
	return diag.New(diag.BadRowCount, at, "`%s` cannot be negative", keyword)
}

func errMixedUnion(at, first source.Span) *diag.Diagnostic {
	return diag.New(diag.BadUnion, at, "a query cannot mix `UNION` and `UNION ALL`").WithLabel(first, "the other kind")
}

func errUnionColumns(at source.Span, before, after []string) *diag.Diagnostic {
	return diag.New(diag.BadUnion, at, "the query before `UNION` returns %s, and the one after it %s", listing(before, "and"), listing(after, "and"))
}
