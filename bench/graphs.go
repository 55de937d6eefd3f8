package main

import "github.com/gfqlc/gfqlc/bench/search"

// graph is a directed graph on the vertices from 0 up to n.
type graph struct {
	n     int
	links []search.LinkEdge
}

// grid links each cell of a square to its neighbours, both ways.
func grid(side int) graph {
	g := graph{n: side * side}
	both := func(a, b int) {
		g.links = append(g.links, search.LinkEdge{Source: int64(a), Target: int64(b)}, search.LinkEdge{Source: int64(b), Target: int64(a)})
	}
	for v := range g.n {
		if v%side+1 < side {
			both(v, v+1)
		}
		if v/side+1 < side {
			both(v, v+side)
		}
	}
	return g
}

// uniform draws both ends of each link at random, exactly as floors.cu does.
func uniform(n, degree int) graph {
	g, random := graph{n, make([]search.LinkEdge, n*degree)}, newTwister(1)
	for i := range g.links {
		r := random.next()
		g.links[i] = search.LinkEdge{Source: int64(r % uint64(n)), Target: int64(r >> 32 % uint64(n))}
	}
	return g
}

func (g graph) tables() search.Tables {
	vertices := make([]search.Vertex, g.n)
	for i := range vertices {
		vertices[i].ID = int64(i)
	}
	return search.Tables{Vertex: vertices, Link: g.links}
}

// reachable counts the ends of the paths of one to hops links from a source, by a plain search on the host.
func (g graph) reachable(source int64, hops int) int64 {
	first, next := make([]int32, g.n), make([]int32, len(g.links)+1)
	for i, link := range g.links {
		next[i+1], first[link.Source] = first[link.Source], int32(i+1)
	}
	seen, frontier, count := make([]bool, g.n), []int64{source}, int64(0)
	for ; hops > 0 && len(frontier) > 0; hops-- {
		var found []int64
		for _, v := range frontier {
			for i := first[v]; i != 0; i = next[i] {
				if w := g.links[i-1].Target; !seen[w] {
					seen[w], found = true, append(found, w)
				}
			}
		}
		frontier, count = found, count+int64(len(found))
	}
	return count
}

// twister is the 64-bit Mersenne Twister of Matsumoto and Nishimura, which C++ has as std::mt19937_64.
type twister struct {
	state [312]uint64
	at    int
}

func newTwister(seed uint64) *twister {
	t := &twister{}
	for i := range t.state {
		t.state[i] = seed
		seed = 6364136223846793005*(seed^seed>>62) + uint64(i+1)
	}
	return t
}

func (t *twister) next() uint64 {
	const words, lowBits = len(t.state), 1<<31 - 1
	i := t.at
	t.at = (i + 1) % words
	joined := t.state[i]&^lowBits | t.state[t.at]&lowBits
	x := t.state[(i+words/2)%words] ^ joined>>1 ^ joined&1*0xB5026F5AA96619E9
	t.state[i] = x
	x ^= x >> 29 & 0x5555555555555555
	x ^= x << 17 & 0x71D67FFFEDA60000
	x ^= x << 37 & 0xFFF7EEE000000000
	return x ^ x>>43
}
