package ast

// Table is CREATE NODE TABLE or CREATE REL TABLE.
type Table struct {
	At
	Rel      bool         `parser:"'CREATE' ('NODE' | @'REL') 'TABLE' ((?= 'GROUP' (Ident | Quoted)) 'GROUP')?"`
	IfAbsent bool         `parser:"((?= 'IF' 'NOT') @'IF' 'NOT' 'EXISTS')?"`
	Name     *Name        `parser:"@@"`
	Parts    []*TablePart `parser:"'(' (@@ (',' @@)*)? ')'"`
	Labels   *Labels      `parser:"@@?"`
}

// Labels is the LABELS clause of a table.
type Labels struct {
	At
	// Only says that the table's name is no label, unless it is listed.
	Only  bool    `parser:"'LABELS' @'ONLY'?"`
	Names []*Name `parser:"'(' (@@ (',' @@)*)? ')'"`
}

// TablePart is one item between a table's parentheses. Exactly one of its fields is set.
type TablePart struct {
	At
	Pair         *Pair   `parser:"  (?= 'FROM' (Ident | Quoted) 'TO') @@"`
	Key          *Name   `parser:"| (?= 'PRIMARY' 'KEY') 'PRIMARY' 'KEY' '(' @@ ')'"`
	Multiplicity string  `parser:"| @('ONE_ONE' | 'ONE_MANY' | 'MANY_ONE' | 'MANY_MANY')"`
	Column       *Column `parser:"| @@"`
}

// Pair is FROM .. TO.
type Pair struct {
	At
	From *Name `parser:"'FROM' @@"`
	To   *Name `parser:"'TO' @@"`
}

// Column declares a property.
type Column struct {
	At
	Name    *Name `parser:"@@"`
	Type    *Type `parser:"@@"`
	Key     bool  `parser:"( @'PRIMARY' 'KEY'"`
	Default Expr  `parser:"| 'DEFAULT' @@"`
	NotNull bool  `parser:"| @'NOT' 'NULL' )*"`
}

// Type is a type, as in INT64, STRING[], DECIMAL(9, 2), TIMESTAMP('Asia/Tokyo'), MAP(STRING, INT64) or
// STRUCT(x DOUBLE, y DOUBLE).
type Type struct {
	At
	Name   *Name       `parser:"@@"`
	Sizes  []string    `parser:"( '(' ( @Number (',' @Number)*"`
	Zone   Expr        `parser:"      | (?= String) @@"`
	Pair   []*Type     `parser:"      | (?= Ident ',') @@ ',' @@"`
	Fields []*Column   `parser:"      | @@ (',' @@)* ) ')' )?"`
	Lists  []*Brackets `parser:"@@*"`
}

// Brackets make a list of a type. Length is empty unless it is fixed.
type Brackets struct {
	At
	Length string `parser:"'[' @Number? ']'"`
}

// Copy is a COPY statement.
type Copy struct {
	At
	Table   *Name         `parser:"'COPY' @@"`
	File    Expr          `parser:"'FROM' @@"`
	Options []*CopyOption `parser:"('(' @@ (',' @@)* ')')?"`
}

// CopyOption is an option of a COPY statement. Value is nil where only the name is written.
type CopyOption struct {
	At
	Name  *Name `parser:"@@"`
	Value Expr  `parser:"('=' @@ | (?! ',' | ')') @@)?"`
}

// Function is CREATE FUNCTION.
type Function struct {
	At
	Name   *Name           `parser:"'CREATE' 'FUNCTION' @@"`
	Params []*FunctionType `parser:"'(' (@@ (',' @@)*)? ')'"`
	Result *FunctionType   `parser:"'RETURNS' @@"`
	File   Expr            `parser:"'FROM' @@"`
}

// FunctionType is the type of a function's parameter or result.
type FunctionType struct {
	At
	Type   *Type `parser:"@@"`
	Column bool  `parser:"@'COLUMN'?"`
}
