package snb_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
)

// Each method bi1 to bi20 answers its query from the specification, by loops over the network.

type row = []any

const all = math.MaxInt

// top sorts rows by some columns, counted from 1 and negative for descending, and keeps the first.
func top(rows []row, limit int, columns ...int) []row {
	slices.SortFunc(rows, func(a, b row) (order int) {
		for _, c := range columns {
			x, y := a[max(c, -c)-1], b[max(c, -c)-1]
			switch x := x.(type) {
			case int:
				order = cmp.Compare(x, y.(int))
			case float64:
				order = cmp.Compare(x, y.(float64))
			default:
				order = cmp.Compare(fmt.Sprint(x), fmt.Sprint(y))
			}
			if order != 0 {
				return order * c
			}
		}
		return 0
	})
	return rows[:min(limit, len(rows))]
}

func withoutLast(rows []row) []row {
	for i, r := range rows {
		rows[i] = r[:len(r)-1]
	}
	return rows
}

func where[T any](items []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
}

func count[T any](items []T, test func(T) bool) int { return len(where(items, test)) }

func (n *network) tagged(tag int) []*message {
	return where(n.messages, func(m *message) bool { return m.has(tag) })
}

func (n *network) by(p *person) []*message {
	return where(n.messages, func(m *message) bool { return m.creator == p })
}

// replies returns the comments of one person on the messages of another.
func (n *network) replies(writer, reader *person) []*message {
	return where(n.by(writer), func(m *message) bool { return m.parent != nil && m.parent.creator == reader })
}

func tagName(tag int) string { return fmt.Sprint("Tag ", tag) }

func utc(date int) time.Time { return time.UnixMilli(int64(date)).UTC() }

func (n *network) bi1(before int) (rows []row) {
	early := where(n.messages, func(m *message) bool { return m.created < before })
	counts, lengths := map[[3]any]int{}, map[[3]any]int{}
	for _, m := range where(early, func(m *message) bool { return m.length > 0 }) {
		key := [3]any{utc(m.created).Year(), m.parent != nil, count([]int{40, 80, 160}, func(least int) bool { return m.length >= least })}
		counts[key]++
		lengths[key] += m.length
	}
	for key, c := range counts {
		rows = append(rows, row{key[0], key[1], key[2], c, float64(lengths[key]) / float64(c), lengths[key], float64(c) / float64(len(early))})
	}
	return top(rows, all, -1, 2, 3)
}

func (n *network) bi2(date, class int) (rows []row) {
	for tag := class; tag < tags; tag += classes {
		during := func(from int) int {
			return count(n.tagged(tag), func(m *message) bool { return from <= m.created && m.created < from+100*day })
		}
		a, b := during(date), during(date+100*day)
		rows = append(rows, row{tagName(tag), a, b, max(a-b, b-a)})
	}
	return top(rows, 100, -4, 1)
}

func (n *network) bi3(class, country int) (rows []row) {
	for _, f := range n.forums {
		if c := count(n.messages, func(m *message) bool { return m.forum == f && m.hasClass(class) }); c > 0 && f.moderator.country() == country {
			rows = append(rows, row{f.id, "Forum", f.created, f.moderator.id, c})
		}
	}
	return top(rows, 20, -5, 1)
}

func (n *network) bi4(after int) (rows []row) {
	var ranked []row
	for _, f := range where(n.forums, func(f *forum) bool { return f.created > after && len(f.members) > 0 }) {
		var members [countries]int
		for _, p := range f.members {
			members[p.country()]++
		}
		ranked = append(ranked, row{slices.Max(members[:]), f.id, f})
	}
	popular, members := map[*forum]bool{}, map[*person]bool{}
	for _, r := range top(ranked, 100, -1, 2) {
		popular[r[2].(*forum)] = true
		for _, p := range r[2].(*forum).members {
			members[p] = true
		}
	}
	for p := range members {
		rows = append(rows, row{p.id, "First", "Last", p.created, count(n.by(p), func(m *message) bool { return popular[m.forum] })})
	}
	return top(rows, 100, -5, 1)
}

func (n *network) bi5(tag int) (rows []row) {
	for _, p := range n.people {
		messages, replies, likes := where(n.by(p), func(m *message) bool { return m.has(tag) }), 0, 0
		for _, m := range messages {
			replies += count(n.messages, func(reply *message) bool { return reply.parent == m })
			likes += len(m.fans)
		}
		if len(messages) > 0 {
			rows = append(rows, row{p.id, replies, likes, len(messages), len(messages) + 2*replies + 10*likes})
		}
	}
	return top(rows, 100, -5, 1)
}

func (n *network) bi6(tag int) (rows []row) {
	fans := map[*person][]*person{}
	for _, m := range n.tagged(tag) {
		fans[m.creator] = append(fans[m.creator], m.fans...)
	}
	for p := range fans {
		score := 0
		for _, m := range where(n.messages, func(m *message) bool { return slices.Contains(fans[p], m.creator) }) {
			score += len(m.fans)
		}
		rows = append(rows, row{p.id, score})
	}
	return top(rows, 100, -2, 1)
}

func (n *network) bi7(tag int) (rows []row) {
	for related := range tags {
		if c := count(n.tagged(related), func(m *message) bool { return m.parent != nil && m.parent.has(tag) && !m.has(tag) }); c > 0 {
			rows = append(rows, row{tagName(related), c})
		}
	}
	return top(rows, 100, -2, 1)
}

func (n *network) bi8(tag, from, to int) (rows []row) {
	score := func(p *person) int {
		return 100*count(p.interests, func(interest int) bool { return interest == tag }) +
			count(n.by(p), func(m *message) bool { return m.has(tag) && from < m.created && m.created < to })
	}
	for _, p := range where(n.people, func(p *person) bool { return score(p) > 0 }) {
		friends := 0
		for friend := range p.friends {
			friends += score(friend)
		}
		rows = append(rows, row{p.id, score(p), friends, score(p) + friends})
	}
	return withoutLast(top(rows, 100, -4, 1))
}

func (n *network) bi9(from, to int) (rows []row) {
	during := func(m *message) bool { return from <= m.created && m.created <= to }
	for _, p := range n.people {
		messages := where(n.messages, func(m *message) bool { return m.post.creator == p && during(m.post) && during(m) })
		if len(messages) > 0 {
			rows = append(rows, row{p.id, "First", "Last", count(messages, func(m *message) bool { return m.parent == nil }), len(messages)})
		}
	}
	return top(rows, 100, -5, 1)
}

// costs is Dijkstra's search over the friendships. One of infinite weight is not followed.
func costs(source *person, weight func(a, b *person) float64) map[*person]float64 {
	settled, open := map[*person]float64{}, map[*person]float64{source: 0}
	for len(open) > 0 {
		a := slices.MinFunc(slices.Collect(maps.Keys(open)), func(a, b *person) int { return cmp.Compare(open[a], open[b]) })
		settled[a] = open[a]
		delete(open, a)
		for b := range a.friends {
			_, done := settled[b]
			known, isOpen := open[b]
			if cost := settled[a] + weight(a, b); !done && !math.IsInf(cost, 1) && (!isOpen || cost < known) {
				open[b] = cost
			}
		}
	}
	return settled
}

func (n *network) bi10(id, country, class, least, most int) (rows []row) {
	for p, distance := range costs(n.people[id], func(_, _ *person) float64 { return 1 }) {
		for tag := range tags {
			c := count(n.by(p), func(m *message) bool { return m.has(tag) && m.hasClass(class) })
			if c > 0 && p.country() == country && least <= int(distance) && int(distance) <= most {
				rows = append(rows, row{p.id, tagName(tag), c})
			}
		}
	}
	return top(rows, 100, -3, 2, 1)
}

func (n *network) bi11(country, from, to int) []row {
	people, triangles := where(n.people, func(p *person) bool { return p.country() == country }), 0
	know := func(a, b *person) bool { return from <= a.friends[b] && a.friends[b] <= to }
	for i, a := range people {
		for j, b := range people[:i] {
			triangles += count(people[:j], func(c *person) bool { return know(a, b) && know(b, c) && know(c, a) })
		}
	}
	return []row{{triangles}}
}

func (n *network) bi12(after, length int, languages ...string) (rows []row) {
	people := map[int]int{}
	for _, p := range n.people {
		people[count(n.by(p), func(m *message) bool {
			return 0 < m.length && m.length < length && m.created > after && slices.Contains(languages, m.language)
		})]++
	}
	for messages, c := range people {
		rows = append(rows, row{messages, c})
	}
	return top(rows, all, -2, -1)
}

func (n *network) bi13(country, end int) (rows []row) {
	month := func(date int) int { return 12*utc(date).Year() + int(utc(date).Month()) }
	zombies := where(n.people, func(p *person) bool {
		messages := count(n.by(p), func(m *message) bool { return m.created < end })
		return p.country() == country && p.created < end && messages < month(end)-month(p.created)+1
	})
	for _, p := range zombies {
		fromZombies, total := 0, 0
		for _, m := range n.by(p) {
			fromZombies += count(m.fans, func(fan *person) bool { return slices.Contains(zombies, fan) })
			total += count(m.fans, func(fan *person) bool { return fan.created < end })
		}
		rows = append(rows, row{p.id, fromZombies, total, float64(fromZombies) / float64(max(total, 1))})
	}
	return top(rows, 100, -4, 1)
}

func (n *network) bi14(country1, country2 int) (rows []row) {
	replied := func(a, b *person) int { return min(len(n.replies(a, b)), 1) }
	liked := func(a, b *person) int {
		return min(count(n.by(b), func(m *message) bool { return slices.Contains(m.fans, a) }), 1)
	}
	for city := country1; city < cities; city += countries {
		var pairs []row
		for _, a := range n.people {
			for b := range a.friends {
				if a.city == city && b.country() == country2 {
					pairs = append(pairs, row{a.id, b.id, fmt.Sprint("City ", city), 4*replied(a, b) + replied(b, a) + 10*liked(a, b) + liked(b, a)})
				}
			}
		}
		rows = append(rows, top(pairs, 1, -4, 1, 2)...)
	}
	return top(rows, 100, -4, 1, 2)
}

func (n *network) bi15(id1, id2, from, to int) []row {
	cost, found := costs(n.people[id1], func(a, b *person) float64 {
		score := 0.0
		for _, m := range slices.Concat(n.replies(a, b), n.replies(b, a)) {
			if from <= m.forum.created && m.forum.created <= to {
				score += map[string]float64{"post": 1, "comment": 0.5}[m.parent.kind()]
			}
		}
		return 1 / (score + 1)
	})[n.people[id2]]
	if !found {
		cost = -1
	}
	return []row{{cost}}
}

func (n *network) bi16(tagA, dayA, tagB, dayB, mostFriends int) (rows []row) {
	messages := func(p *person, tag, date int) int {
		wrote := func(p *person) int {
			return count(n.by(p), func(m *message) bool { return m.has(tag) && m.created/day == date/day })
		}
		if count(slices.Collect(maps.Keys(p.friends)), func(friend *person) bool { return wrote(friend) > 0 }) > mostFriends {
			return 0
		}
		return wrote(p)
	}
	for _, p := range n.people {
		if a, b := messages(p, tagA, dayA), messages(p, tagB, dayB); a > 0 && b > 0 {
			rows = append(rows, row{p.id, a, b, a + b})
		}
	}
	return withoutLast(top(rows, 20, -4, 1))
}

func (n *network) bi17(tag, hours int) (rows []row) {
	tagged := n.tagged(tag)
	caused := func(source, m, reply *message) bool {
		return reply.parent == m && reply.creator != m.creator && m.created > source.created+hours*hour && m.forum != source.forum &&
			slices.Contains(source.forum.members, m.creator) && slices.Contains(source.forum.members, reply.creator) &&
			!slices.Contains(m.forum.members, source.creator)
	}
	for _, p := range n.people {
		sources := where(tagged, func(m *message) bool { return m.creator == p })
		if c := count(tagged, func(m *message) bool {
			return slices.ContainsFunc(sources, func(source *message) bool {
				return slices.ContainsFunc(tagged, func(reply *message) bool { return caused(source, m, reply) })
			})
		}); c > 0 {
			rows = append(rows, row{p.id, c})
		}
	}
	return top(rows, 10, -2, 1)
}

func (n *network) bi18(tag int) (rows []row) {
	interested := where(n.people, func(p *person) bool { return slices.Contains(p.interests, tag) })
	for _, a := range interested {
		for _, b := range interested {
			if c := count(n.people, func(p *person) bool { return a.friends[p] > 0 && b.friends[p] > 0 }); c > 0 && a != b && a.friends[b] == 0 {
				rows = append(rows, row{a.id, b.id, c})
			}
		}
	}
	return top(rows, 20, -3, 1, 2)
}

// cheapest keeps the rows whose last column is least.
func cheapest(rows []row) []row {
	last := len(rows[0])
	least := top(rows, 1, last)[0][last-1]
	return where(rows, func(r row) bool { return r[last-1] == least })
}

func (n *network) bi19(city1, city2 int) (rows []row) {
	weight := func(a, b *person) float64 {
		if replies := len(n.replies(a, b)) + len(n.replies(b, a)); replies > 0 {
			return max(math.Round(40-math.Sqrt(float64(replies))), 1)
		}
		return math.Inf(1)
	}
	for _, source := range where(n.people, func(p *person) bool { return p.city == city1 }) {
		for p, cost := range costs(source, weight) {
			if p.city == city2 {
				rows = append(rows, row{source.id, p.id, int(cost)})
			}
		}
	}
	return top(cheapest(rows), all, 1, 2)
}

func (n *network) bi20(company, id int) (rows []row) {
	for p, cost := range costs(n.people[id], func(a, b *person) float64 {
		weight := math.Inf(1)
		for school, year := range a.studies {
			if other, ok := b.studies[school]; ok {
				weight = min(weight, math.Abs(float64(year-other))+1)
			}
		}
		return weight
	}) {
		if p.id != id && slices.Contains(p.jobs, company) {
			rows = append(rows, row{p.id, int(cost)})
		}
	}
	return top(cheapest(rows), 20, 1)
}
