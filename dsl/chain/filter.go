package chain

import (
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// Filter holds if all of its tests do. AllOf gives a column several.
type Filter []Test

// Test applies a predicate to a column.
type Test struct {
	Span      source.Span
	Column    Name
	Predicate Predicate
}

// Predicate is one of the types below.
type Predicate interface{ predicate() }

// Compare compares the cell with a value. A bare scalar in a filter is an equality, and Between is two of these.
type Compare struct {
	Op    Operator
	Value *Value
}

// In looks for the cell in a list or a parameter.
type In struct{ Options *Value }

// Null tests whether the cell is null or, if it is false, that it is not.
type Null bool

// Search looks for a pattern in a string.
type Search struct {
	// Pattern is a string or a parameter. A prefix or a suffix may also be a list, any item of which will do.
	Pattern *Value
	Regex   bool
	// AtStart and AtEnd anchor the pattern.
	AtStart, AtEnd bool
	// Flags holds some of the letters i, m and s, as a regular expression spells them.
	Flags string
	// ASCII keeps the classes of a regular expression to ASCII.
	ASCII bool
	// Null is the result for a null cell.
	Null bool
}

// Class tests the characters of a string. It is the tag of the predicate, such as "IsAlpha".
type Class string

// Calendar tests a date. It is the tag of the predicate.
type Calendar string

// The calendar tests.
const (
	MonthStart   Calendar = "IsMonthStart"
	MonthEnd     Calendar = "IsMonthEnd"
	QuarterStart Calendar = "IsQuarterStart"
	QuarterEnd   Calendar = "IsQuarterEnd"
	YearStart    Calendar = "IsYearStart"
	YearEnd      Calendar = "IsYearEnd"
	LeapYear     Calendar = "IsLeapYear"
)

// Duplicated holds where a value repeats, except at the occurrence that it spares.
type Duplicated struct{ SpareFirst, SpareLast bool }

func (Compare) predicate()    {}
func (In) predicate()         {}
func (Null) predicate()       {}
func (Search) predicate()     {}
func (Class) predicate()      {}
func (Calendar) predicate()   {}
func (Duplicated) predicate() {}

// The bits of Python's flags for regular expressions.
const (
	ignoreCase     = 2
	multiline      = 8
	dotAll         = 16
	unicodeClasses = 32
	verbose        = 64
	asciiClasses   = 256
)

var (
	classes       = []Class{"IsAlpha", "IsAlnum", "IsDigit", "IsDecimal", "IsNumeric", "IsSpace", "IsLower", "IsUpper", "IsTitle"}
	calendarTests = map[string]Calendar{
		"is_month_start": MonthStart, "is_month_end": MonthEnd, "is_quarter_start": QuarterStart, "is_quarter_end": QuarterEnd,
		"is_year_start": YearStart, "is_year_end": YearEnd, "is_leap_year": LeapYear,
	}
	comparingTags = map[string]Operator{"EQ": "=", "NE": "<>", "LT": "<", "LE": "<=", "GT": ">", "GE": ">="}
)

func (d *decoder) filter(v *Value) Filter {
	entries, _ := as[object](d, v, "an object of columns and tests")
	var filter Filter
	for _, e := range entries {
		for _, p := range d.predicates(e.value) {
			filter = append(filter, Test{Span: e.value.Span, Column: e.key, Predicate: p})
		}
	}
	return filter
}

func (d *decoder) predicates(v *Value) []Predicate {
	switch v.Data.(type) {
	case []*Value:
		return []Predicate{In{d.operand(v)}}
	case object, *call:
	default:
		return []Predicate{Compare{"=", v}}
	}
	f := d.tagged(v, "a predicate")
	if f == nil {
		return nil
	}
	if data, ok := f.constant(); ok {
		return []Predicate{Compare{"=", &Value{Span: v.Span, Data: data}}}
	}
	predicates, ok := f.predicate()
	if !ok {
		var tags []string
		for _, c := range constructors {
			tags = append(tags, c.tag)
		}
		f.misplaced("a predicate", tags...)
		return nil
	}
	f.close()
	return predicates
}

func (f *fields) predicate() (all []Predicate, known bool) {
	var p Predicate
	switch f.tag {
	case "EQ", "NE", "LT", "LE", "GT", "GE":
		p = Compare{comparingTags[f.tag], f.operand(f.need("val"))}
	case "Between":
		above, below := Operator(">="), Operator("<=")
		if !f.flag("inclusive", true) {
			above, below = ">", "<"
		}
		return []Predicate{Compare{above, f.operand(f.need("lower"))}, Compare{below, f.operand(f.need("upper"))}}, true
	case "AllOf":
		for _, item := range f.list(f.need("predicates")) {
			all = append(all, f.predicates(item)...)
		}
		return all, true
	case "IsIn":
		p = In{f.operand(f.need("options"))}
	case "IsNA", "IsNull", "NotNA", "NotNull":
		p = Null(f.tag[0] == 'I')
	case "Contains":
		p = f.search(Search{Regex: f.flag("regex", true)}, true)
	case "Match", "Fullmatch":
		p = f.search(Search{Regex: true, AtStart: true, AtEnd: f.tag == "Fullmatch"}, true)
	case "Startswith", "Endswith":
		p = f.search(Search{AtStart: f.tag == "Startswith", AtEnd: f.tag == "Endswith"}, false)
	case "Duplicated":
		if keep := f.take("keep"); keep != nil && keep.Data == false {
			p = Duplicated{}
		} else {
			first := f.choice(keep, "first", "last") == "first"
			p = Duplicated{SpareFirst: first, SpareLast: !first}
		}
	default:
		if slices.Contains(classes, Class(f.tag)) {
			p = Class(f.tag)
		} else if slices.Contains(slices.Collect(maps.Values(calendarTests)), Calendar(f.tag)) {
			p = Calendar(f.tag)
		}
	}
	return []Predicate{p}, p != nil
}

func (f *fields) search(s Search, hasFlags bool) Search {
	s.Pattern, s.Null = f.operand(f.need("pat")), f.flag("na", false)
	var bits int64
	if hasFlags {
		v := f.take("flags")
		if bits, _ = as[int64](f.decoder, v, "an integer"); !s.Regex {
			bits = 0
		} else if bits&^(ignoreCase|multiline|dotAll|unicodeClasses|asciiClasses) != 0 {
			f.report(diag.Unsupported(v.Span, "these flags of a regular expression").WithHelp("it has `re.I` (2), `re.M` (8), `re.S` (16) and `re.A` (256)"))
		}
	}
	if !f.flag("case", true) || bits&ignoreCase != 0 {
		s.Flags += "i"
	}
	if s.ASCII = bits&asciiClasses != 0; s.ASCII && s.Flags != "" {
		f.report(diag.Unsupported(f.span, "`re.A` in a search that ignores case").WithHelp("leave `re.A` out, and write classes such as `[a-z]`"))
	}
	if bits&multiline != 0 {
		s.Flags += "m"
	}
	if bits&dotAll != 0 {
		s.Flags += "s"
	}
	return s
}
