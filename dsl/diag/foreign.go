package diag

import (
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
)

// Foreign refuses a function or a procedure of another system, with what does its job here if something does.
func Foreign(at source.Span, what, name string) *Diagnostic {
	d := Unsupported(at, "the "+what+" `"+name+"`")
	// The levels of maturity are no part of what a name means.
	prefix := strings.NewReplacer(".alpha.", ".", ".beta.", ".").Replace(strings.ToLower(name))
	for prefix != "" {
		if instead, ok := equivalents[prefix]; ok {
			return d.WithHelp("use %s", instead)
		}
		prefix = prefix[:max(strings.LastIndexByte(prefix, '.'), 0)]
	}
	return d
}

// equivalents is keyed by names, or by their first parts, in lower case.
var equivalents = map[string]string{
	"apoc.coll.sum":          "`reduce(total = 0, x IN list | total + x)`",
	"apoc.coll.avg":          "`COLLECT { UNWIND list AS x RETURN avg(x) }[0]`",
	"apoc.coll.min":          "`COLLECT { UNWIND list AS x RETURN min(x) }[0]`",
	"apoc.coll.max":          "`COLLECT { UNWIND list AS x RETURN max(x) }[0]`",
	"apoc.coll.toset":        "`COLLECT { UNWIND list AS x RETURN DISTINCT x }`",
	"apoc.coll.sort":         "`COLLECT { UNWIND list AS x RETURN x ORDER BY x }`",
	"apoc.coll.flatten":      "`reduce(flat = [], x IN list | flat + x)`",
	"apoc.coll.contains":     "`x IN list`",
	"apoc.coll.containsall":  "`all(x IN items WHERE x IN list)`",
	"apoc.coll.intersection": "`[x IN first WHERE x IN second]`",
	"apoc.coll.subtract":     "`[x IN first WHERE NOT x IN second]`",
	"apoc.text.join":         "`reduce(text = head(list), x IN tail(list) | text + separator + x)`",
	"apoc.convert.tostring":  "`toString`",
	"apoc.date":              "`datetime`, `date` and `duration`",
	"apoc.math.round":        "`round`",
	"apoc.meta.cypher.type":  "`valueType`",
	"apoc.create.uuid":       "`randomUUID`",
	"apoc.node.degree":       "`COUNT { (n)--() }`",
	"apoc.agg.median":        "`percentileCont(x, 0.5)`",
	"apoc.agg.first":         "`head(collect(x))`",
	"apoc.path":              "a quantified pattern, such as `(a)-[:KNOWS]->{1,3}(b)`",
	"apoc.neighbors":         "a quantified pattern with `DISTINCT`, such as `(a)-[:KNOWS]->{1,3}(b)`",
	"apoc.algo.dijkstra":     "`CALL algo.cheapest`",
	"apoc.cypher":            "`CALL { .. }`",
	"apoc.when":              "`CALL { .. UNION .. }`, with a `WHERE` on each side",
	"apoc.meta":              "`gfqlc schema`",
	"db.schema":              "`gfqlc schema`",
	"cast":                   "`toInteger`, `toFloat`, `toDecimal`, `toString`, `toBoolean`, `uuid`, `date` or `datetime`",
	"interval":               "`duration`, as in `duration('P1DT2H')`",
	"show_tables":            "`gfqlc schema`",
	"table_info":             "`gfqlc schema`",
	"db.labels":              "`MATCH (n) UNWIND labels(n) AS label RETURN DISTINCT label`",
	"db.relationshiptypes":   "`MATCH ()-[r]->() RETURN DISTINCT type(r)`",
	"db.propertykeys":        "`MATCH (n) UNWIND keys(n) AS key RETURN DISTINCT key`",
	"gds.util.asnode":        "the node that `CALL algo.*` yields",
	"gds.graph":              "`GRAPH g = GRAPH { .. }`",
	"gds.pagerank":           "`CALL algo.pagerank`",
	"gds.wcc":                "`CALL algo.wcc`",
	"gds.labelpropagation":   "`CALL algo.cdlp`",
	"gds.kcore":              "`CALL algo.kcore`",
	"gds.bfs":                "`CALL algo.bfs`",
	"gds.shortestpath":       "`CALL algo.cheapest`",
	"gds.scc":                "`CALL algo.scc`",
	"gds.louvain":            "`CALL algo.louvain`",
	"gds.betweenness":        "`CALL algo.betweenness`",
	"gds.eigenvector":        "`CALL algo.eigenvector`",
	"gds.hits":               "`CALL algo.hits`",
	"gds.allshortestpaths":   "`CALL algo.sssp`",
	"gds.degree":             "`COUNT { (n)--() }`",

	"gds.localclusteringcoefficient": "`CALL algo.lcc`",
}
