package lower_test

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// seen is the part of a world that an algorithm sees. An undirected relationship is two arcs, and a self-loop one.
type seen struct {
	nodes []int
	arcs  []arc
	// rels has each relationship once.
	rels       []arc
	undirected bool
}

type arc struct {
	from, to int
	weight   float64
}

func (s seen) shortestDistances(start int) map[int]float64 {
	distances := map[int]float64{}
	if slices.Contains(s.nodes, start) {
		distances[start] = 0
	}
	for fell := true; fell; {
		fell = false
		for _, a := range s.arcs {
			from, reached := distances[a.from]
			if to, known := distances[a.to]; reached && (!known || from+a.weight < to) {
				distances[a.to], fell = from+a.weight, true
			}
		}
	}
	return distances
}

// pageRank stops after so many iterations, or after one that changes the scores by at most the tolerance.
func (s seen) pageRank(sources []int, damping float64, iterations int, tolerance float64) map[int]float64 {
	sources = slices.DeleteFunc(slices.Clone(s.nodes), func(node int) bool { return !slices.Contains(sources, node) })
	if len(sources) == 0 {
		return nil
	}
	spread := func(total float64) map[int]float64 {
		scores := map[int]float64{}
		for _, node := range s.nodes {
			scores[node] = 0
		}
		for _, node := range sources {
			scores[node] = total / float64(len(sources))
		}
		return scores
	}
	scores, degrees := spread(1), map[int]float64{}
	for _, a := range s.arcs {
		degrees[a.from] += a.weight
	}
	for range iterations {
		var stranded, change float64
		for node, score := range scores {
			if degrees[node] == 0 {
				stranded += score
			}
		}
		next := spread(1 - damping + damping*stranded)
		for _, a := range s.arcs {
			if a.weight > 0 {
				next[a.to] += damping * scores[a.from] * a.weight / degrees[a.from]
			}
		}
		for node, score := range scores {
			change += math.Abs(next[node] - score)
		}
		if scores = next; change <= tolerance {
			break
		}
	}
	return scores
}

// components gives each node the least one that it is connected to.
func (s seen) components() map[int]float64 {
	least := map[int]float64{}
	for _, node := range s.nodes {
		least[node] = float64(node)
	}
	for fell := true; fell; {
		fell = false
		for _, a := range s.arcs {
			if lower := min(least[a.from], least[a.to]); least[a.from] != least[a.to] {
				least[a.from], least[a.to], fell = lower, lower, true
			}
		}
	}
	return least
}

func propagate[Label cmp.Ordered](s seen, key func(node int) Label, iterations int) map[int]Label {
	labels := map[int]Label{}
	for _, node := range s.nodes {
		labels[node] = key(node)
	}
	for range iterations {
		votes := map[int]map[Label]int{}
		for _, node := range s.nodes {
			votes[node] = map[Label]int{}
		}
		for _, a := range s.arcs {
			votes[a.from][labels[a.to]]++
			votes[a.to][labels[a.from]]++
		}
		for node, counts := range votes {
			most := 0
			for _, label := range slices.Sorted(maps.Keys(counts)) {
				if counts[label] > most {
					labels[node], most = label, counts[label]
				}
			}
		}
	}
	return labels
}

func (s seen) neighbours() map[int]map[int]bool {
	around := map[int]map[int]bool{}
	for _, node := range s.nodes {
		around[node] = map[int]bool{}
	}
	for _, a := range s.arcs {
		if a.from != a.to {
			around[a.from][a.to], around[a.to][a.from] = true, true
		}
	}
	return around
}

func (s seen) clustering() map[int]float64 {
	joined, coefficients := map[[2]int]bool{}, map[int]float64{}
	for _, a := range s.arcs {
		joined[[2]int{a.from, a.to}] = a.from != a.to
	}
	for node, around := range s.neighbours() {
		links := 0
		for one := range around {
			for other := range around {
				if joined[[2]int{one, other}] {
					links++
				}
			}
		}
		coefficients[node] = float64(links) / float64(max(1, len(around)*(len(around)-1)))
	}
	return coefficients
}

func (s seen) cores() map[int]float64 {
	left, cores := s.neighbours(), map[int]float64{}
	for level := 0; len(left) > 0; {
		before := len(left)
		for node, around := range left {
			if len(around) <= level {
				for other := range around {
					delete(left[other], node)
				}
				delete(left, node)
				cores[node] = float64(level)
			}
		}
		if len(left) == before {
			level++
		}
	}
	return cores
}
