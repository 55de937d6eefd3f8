package querytest

import (
	"encoding/json"
	"math"
	"math/rand/v2"

	"github.com/gfqlc/gfqlc"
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
func madeUp(schema *abi.Schema, random *rand.Rand) abi.Statistics {
	rows := func() int64 { return int64(math.Pow(10, 10*random.Float64())) - 2 }
	table := func(columns abi.Columns) abi.TableStatistics {
		made := abi.TableStatistics{Rows: rows(), Pairs: map[string]map[string]int64{}, Equal: map[string]float64{}}
		for _, column := range columns {
			if random.IntN(8) > 0 {
				made.Equal[column.Name] = math.Pow(random.Float64(), 8)
			}
		}
		return made
	}
	made := abi.Statistics{Nodes: map[string]abi.TableStatistics{}, Rels: map[string]abi.TableStatistics{}}
	for _, nodes := range schema.Nodes {
		if random.IntN(8) > 0 {
			made.Nodes[nodes.Name] = table(nodes.Columns)
		}
	}
	for _, rels := range schema.Rels {
		made.Rels[rels.Name] = table(rels.Columns)
		for _, pair := range rels.Pairs {
			from, pairs := schema.Nodes[pair.From].Name, made.Rels[rels.Name].Pairs
			if pairs[from] == nil {
				pairs[from] = map[string]int64{}
			}
			if random.IntN(8) > 0 {
				pairs[from][schema.Nodes[pair.To].Name] = rows()
			}
		}
	}
	return made
}
