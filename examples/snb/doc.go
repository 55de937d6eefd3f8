// Package snb holds the read queries of LDBC's Social Network Benchmark: the short and the complex ones of its
// Interactive workload, and the 20 of its Business Intelligence workload. They are written from the specification, and
// are no audited implementation of it.
//
// Nothing here is generated: run a query with `gfqlc run examples/snb --query BI1 --data DIR --param ..`. The test makes a
// small network of its own, and compares each Business Intelligence query with an answer computed in plain Go.
package snb
