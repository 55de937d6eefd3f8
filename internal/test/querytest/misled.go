package querytest

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/statistics"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// CompileMisled is gfqlc.Compile with statistics that are made up from a seed, or with none if that is 0.
func CompileMisled(sources []gfqlc.Source, options gfqlc.Options, seed uint64) (*gfqlc.Program, error) {
	program, err := gfqlc.Compile(sources, options)
	if err != nil || seed == 0 {
		return program, err
	}
	var schema abi.Schema
	if err := json.Unmarshal([]byte(program.Schema()), &schema); err != nil {
		return nil, err
	}
	text, err := json.Marshal(madeUp(&schema, rand.New(rand.NewPCG(seed, 0))))
	if err != nil {
		return nil, err
	}
	options.Statistics = string(text)
	return gfqlc.Compile(sources, options)
}

// madeUp gives numbers that span many orders of magnitude, contradict each other, and are often missing.
func madeUp(schema *abi.Schema, random *rand.Rand) statistics.Graph {
	rows := func() int64 { return int64(math.Pow(10, 10*random.Float64())) - 2 }
	moment := func() float64 { return max(math.Pow(10, 19*random.Float64())-10, 0) }
	table := func(columns abi.Columns) statistics.Table {
		made := statistics.Table{
			Rows: rows(), Pairs: map[string]map[string]int64{}, Degrees: map[string]map[string]statistics.Degrees{},
			Equal: map[string]float64{}, Histograms: map[string]statistics.Histogram{},
		}
		for _, column := range columns {
			if random.IntN(8) > 0 {
				made.Equal[column.Name] = math.Pow(random.Float64(), 8)
			}
			if random.IntN(4) > 0 {
				made.Histograms[column.Name] = madeUpHistogram(random)
			}
		}
		return made
	}
	made := statistics.Graph{Nodes: map[string]statistics.Table{}, Rels: map[string]statistics.Table{}}
	for _, nodes := range schema.Nodes {
		if random.IntN(8) > 0 {
			made.Nodes[nodes.Name] = table(nodes.Columns)
		}
	}
	for _, rels := range schema.Rels {
		made.Rels[rels.Name] = table(rels.Columns)
		for _, pair := range rels.Pairs {
			from, to := schema.Nodes[pair.From].Name, schema.Nodes[pair.To].Name
			pairs, degrees := made.Rels[rels.Name].Pairs, made.Rels[rels.Name].Degrees
			if pairs[from] == nil {
				pairs[from], degrees[from] = map[string]int64{}, map[string]statistics.Degrees{}
			}
			if random.IntN(8) > 0 {
				pairs[from][to] = rows()
			}
			if random.IntN(4) > 0 {
				degrees[from][to] = statistics.Degrees{Out: moment(), In: moment(), Through: moment()}
			}
		}
	}
	return made
}

// madeUpHistogram has bounds that repeat, most of them among the small numbers that queries compare with.
func madeUpHistogram(random *rand.Rand) statistics.Histogram {
	made := statistics.Histogram{Share: 1 - random.Float64(), Bounds: make([]float64, 2+random.IntN(8))}
	for i := range made.Bounds {
		made.Bounds[i] = float64(random.IntN(12) - 4)
		if random.IntN(8) == 0 {
			made.Bounds[i] *= math.MaxFloat64 / 8
		}
	}
	slices.Sort(made.Bounds)
	return made
}
