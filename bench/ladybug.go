package main

import (
	"context"
	"regexp"
	goruntime "runtime"
	"strings"
)

var (
	queryName = regexp.MustCompile(`// name: (\w+)`)
	comment   = regexp.MustCompile(`//.*`)
)

// startLadybug runs the statements of a source in a folder, and then serves its queries.
func (b *bench) startLadybug(ctx context.Context, source, folder string) (*peer, error) {
	statements, queries := splitSource(source)
	setup := map[string]any{"folder": folder, "threads": goruntime.GOMAXPROCS(0), "statements": statements, "queries": queries}
	return b.startPeer(ctx, ladybug, "node", "-e", "ladybug.js", setup)
}

// splitSource returns the statements that define and load a graph, and the last query of each name.
func splitSource(source string) (statements []string, queries map[string]string) {
	queries = map[string]string{}
	for statement := range strings.SplitSeq(strings.ReplaceAll(source, "\r", ""), ";\n") {
		text := strings.TrimSpace(comment.ReplaceAllString(statement, ""))
		if name := queryName.FindStringSubmatch(statement); name != nil {
			queries[name[1]] = text
		} else if text != "" {
			statements = append(statements, strings.ReplaceAll(text, " NOT NULL", "")) // which Ladybug lacks
		}
	}
	return statements, queries
}
