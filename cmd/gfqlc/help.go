package main

import "strings"

var description = "gfqlc compiles each graph query into one GPU kernel, with typed Go bindings.\n\n" + examples(
	"gfqlc init --nodes Person=people.csv --edges KNOWS=knows.csv",
	"gfqlc run --edges knows.csv -e 'MATCH ()-->() RETURN count(*)'")

// examples indents its lines, which keeps kong from wrapping them.
func examples(lines ...string) string { return "Examples:\n\n\t" + strings.Join(lines, "\n\t") }

func (*initCommand) Help() string {
	return "It writes a schema, a first query, the go:generate line, generated code and a test, and overwrites nothing.\n\n" + examples(
		"gfqlc init --nodes Person=people.csv --edges KNOWS=knows.csv",
		"gfqlc init --edges roads.csv.gz -o roads")
}

func (*generateCommand) Help() string {
	return examples("gfqlc generate", "gfqlc generate queries -o graph --package graph", "gfqlc generate --check",
		"gfqlc generate --data data --cubin sm_90")
}

func (*checkCommand) Help() string {
	return examples("gfqlc check", "gfqlc check --format json", "gfqlc check schema.gfql -e 'MATCH (p:Person) RETURN p.name'")
}

func (*ptxCommand) Help() string {
	return examples("gfqlc ptx --query Busiest", "gfqlc ptx -e 'RETURN 1 + 1'")
}

func (*explainCommand) Help() string {
	return examples("gfqlc explain --query Busiest", "gfqlc explain --query Busiest --stage tasks")
}

func (*runCommand) Help() string {
	return examples("gfqlc run --query Busiest --param limit=5",
		"gfqlc run --query Busiest --param limit=5 --profile --trace trace.json",
		"gfqlc run --edges knows.csv -e 'MATCH ()-->() RETURN count(*)' --format json")
}

func (*shellCommand) Help() string {
	return examples("gfqlc shell", "gfqlc shell --nodes Person=people.csv --edges KNOWS=knows.csv")
}

func (*schemaCommand) Help() string {
	return examples("gfqlc schema --nodes Person=people.csv --edges KNOWS=knows.csv > schema.gfql")
}

func (*completionCommand) Help() string {
	return "Put the line for your shell in its start-up file.\n\n" + examples(
		`eval "$(gfqlc completion bash)"`, `eval "$(gfqlc completion zsh)"`, "gfqlc completion fish | source")
}
