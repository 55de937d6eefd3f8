package ast

// TableIndex is CREATE INDEX.
type TableIndex struct {
	At
	IfAbsent bool    `parser:"'CREATE' 'INDEX' (@'IF' 'NOT' 'EXISTS')?"`
	Table    *Name   `parser:"'ON' @@"`
	Columns  []*Name `parser:"'(' @@ (',' @@)* ')'"`
}
