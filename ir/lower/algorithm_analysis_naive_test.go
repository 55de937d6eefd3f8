package lower_test

import (
	"maps"
	"math"
	"slices"
)

// unweighted gives every arc the weight 1.
func (s seen) unweighted() seen {
	s.arcs = slices.Clone(s.arcs)
	for i := range s.arcs {
		s.arcs[i].weight = 1
	}
	return s
}

func (s seen) reversed() seen {
	s.arcs = slices.Clone(s.arcs)
	for i, a := range s.arcs {
		s.arcs[i].from, s.arcs[i].to = a.to, a.from
	}
	return s
}

// successors lists each node's distinct ones.
func (s seen) successors() map[int][]int {
	next := map[int][]int{}
	for _, a := range s.arcs {
		if !slices.Contains(next[a.from], a.to) {
			next[a.from] = append(next[a.from], a.to)
		}
	}
	return next
}

// levels gives the nodes that a start reaches, nearest first, with their depths and numbers of shortest paths.
func levels(next map[int][]int, start int) (order []int, depths map[int]int, paths map[int]float64) {
	order, depths, paths = []int{start}, map[int]int{start: 0}, map[int]float64{start: 1}
	for i := 0; i < len(order); i++ {
		for _, to := range next[order[i]] {
			if _, known := depths[to]; !known {
				order, depths[to] = append(order, to), depths[order[i]]+1
			}
			if depths[to] == depths[order[i]]+1 {
				paths[to] += paths[order[i]]
			}
		}
	}
	return order, depths, paths
}

// strongComponents gives each node the least one that it reaches and is reached by.
func (s seen) strongComponents() map[int]float64 {
	least, next, previous := map[int]float64{}, s.successors(), s.reversed().successors()
	for _, node := range s.nodes {
		if _, known := least[node]; !known {
			ahead, _, _ := levels(next, node)
			_, behind, _ := levels(previous, node)
			for _, other := range ahead {
				if _, both := behind[other]; both {
					least[other] = float64(node)
				}
			}
		}
	}
	return least
}

// betweenness sums over the ordered pairs that start at some sources.
func (s seen) betweenness(sources []int, scale float64) map[int]float64 {
	scores, next := s.even(0), s.successors()
	for _, source := range sources {
		order, depths, paths := levels(next, source)
		dependencies := map[int]float64{}
		for _, node := range slices.Backward(order[1:]) {
			for _, to := range next[node] {
				if depths[to] == depths[node]+1 {
					dependencies[node] += paths[node] / paths[to] * (1 + dependencies[to])
				}
			}
			scores[node] += scale * dependencies[node]
		}
	}
	return scores
}

func (s seen) even(score float64) map[int]float64 {
	scores := map[int]float64{}
	for _, node := range s.nodes {
		scores[node] = score
	}
	return scores
}

// push adds to each node's score those of the nodes that lead to it, times the weights and a factor.
func (s seen) push(to, from map[int]float64, factor float64) map[int]float64 {
	for _, a := range s.arcs {
		to[a.to] += factor * a.weight * from[a.from]
	}
	return to
}

// normalized divides scores by their norm of some power, unless they are all zero.
func normalized(scores map[int]float64, power float64) map[int]float64 {
	sum := 0.0
	for _, score := range scores {
		sum += math.Pow(score, power)
	}
	for node := range scores {
		if sum > 0 {
			scores[node] /= math.Pow(sum, 1/power)
		}
	}
	return scores
}

func (s seen) katz(alpha, beta float64, iterations int) map[int]float64 {
	scores := s.even(0)
	for range iterations {
		scores = s.push(s.even(beta), scores, alpha)
	}
	return normalized(scores, 2)
}

func (s seen) eigenvector(iterations int) map[int]float64 {
	scores := s.even(1)
	for range iterations {
		scores = s.push(maps.Clone(scores), scores, 1)
	}
	return normalized(scores, 2)
}

func (s seen) hits(iterations int) (hubs, authorities map[int]float64) {
	hubs = s.even(1)
	for range iterations {
		authorities = normalized(s.push(s.even(0), hubs, 1), 1)
		hubs = normalized(s.reversed().push(s.even(0), authorities, 1), 1)
	}
	return hubs, authorities
}

// modularity takes each arc as an edge without direction.
func (s seen) modularity(communities map[int]int, resolution float64) float64 {
	var total, within, expected float64
	strengths := map[int]float64{}
	for _, a := range s.arcs {
		total += a.weight
		strengths[communities[a.from]] += a.weight
		strengths[communities[a.to]] += a.weight
		if communities[a.from] == communities[a.to] {
			within += a.weight
		}
	}
	if total == 0 {
		return 0
	}
	for _, strength := range strengths {
		expected += strength * strength / (4 * total * total)
	}
	return within/total - resolution*expected
}

// louvain is the method as it was published: nodes move one at a time, and communities then become nodes.
func (s seen) louvain(resolution float64) map[int]int {
	members := map[int]int{}
	for _, node := range s.nodes {
		members[node] = node
	}
	for merged := true; merged; {
		merged = false
		total, links, strengths := 0.0, map[int][]arc{}, map[int]float64{}
		for _, a := range s.arcs {
			for _, end := range []arc{{members[a.from], members[a.to], a.weight}, {members[a.to], members[a.from], a.weight}} {
				total, strengths[end.from] = total+a.weight, strengths[end.from]+a.weight
				if end.from != end.to {
					links[end.from] = append(links[end.from], end)
				}
			}
		}
		communities, totals := maps.Clone(members), maps.Clone(strengths)
		for node := range links {
			communities[node] = node
		}
		for moved := true; moved; merged = merged || moved {
			moved = false
			for _, node := range s.nodes {
				if links[node] == nil {
					continue
				}
				weights, best := map[int]float64{}, communities[node]
				for _, a := range links[node] {
					weights[communities[a.to]] += a.weight
				}
				totals[best] -= strengths[node]
				gain := func(c int) float64 { return weights[c] - resolution*strengths[node]*totals[c]/total }
				for _, a := range links[node] {
					if gain(communities[a.to]) > gain(best)+1e-9 {
						best, moved = communities[a.to], true
					}
				}
				communities[node] = best
				totals[best] += strengths[node]
			}
		}
		for node, member := range members {
			if links[member] != nil {
				members[node] = communities[member]
			}
		}
	}
	return members
}
