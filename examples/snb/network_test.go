package snb_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/golden"
)

const (
	hour = 3_600_000
	day  = 24 * hour
	// The network starts on 2011-06-01. Many messages come on each of two busy days.
	first = 1_306_886_400_000
	busyA = first + 300*day
	busyB = first + 400*day

	cities, countries   = 6, 2
	tags, classes       = 6, 3
	schools, companies  = 3, 3
	firstCity, firstJob = 100, 100
)

type person struct {
	id, created, city int
	interests, jobs   []int
	// studies gives the year for each university, and friends the date of each friendship.
	studies map[int]int
	friends map[*person]int
}

func (p *person) country() int { return p.city % countries }

type forum struct {
	id, created int
	moderator   *person
	members     []*person
}

type message struct {
	id, created, length int
	creator             *person
	// parent is nil for a post. A comment has the forum and the language of its thread's post.
	parent, post *message
	forum        *forum
	language     string
	tags         []int
	fans         []*person
}

func (m *message) has(tag int) bool { return slices.Contains(m.tags, tag) }

func (m *message) hasClass(class int) bool {
	return slices.ContainsFunc(m.tags, func(tag int) bool { return tag%classes == class })
}

type network struct {
	people   []*person
	forums   []*forum
	messages []*message
}

func newNetwork() *network {
	random, n := rand.New(rand.NewPCG(1, 2)), &network{}
	some := func(most, of int) []int { return random.Perm(of)[:random.IntN(most+1)] }
	somePeople := func(most int) (people []*person) {
		for _, i := range some(most, len(n.people)) {
			people = append(people, n.people[i])
		}
		return people
	}
	date := func(days int) int { return first + random.IntN(days*day) }
	for id := range 36 {
		p := &person{id, date(200), random.IntN(cities), some(4, tags), some(1, companies), map[int]int{}, map[*person]int{}}
		for _, school := range some(2, schools) {
			p.studies[school] = 2000 + random.IntN(6)
		}
		for _, friend := range somePeople(min(id, 7)) {
			p.friends[friend] = date(500)
			friend.friends[p] = p.friends[friend]
		}
		n.people = append(n.people, p)
	}
	for id := range 120 {
		n.forums = append(n.forums, &forum{id, date(300), n.people[random.IntN(len(n.people))], somePeople(9)})
	}
	for id := range 600 {
		m := &message{
			id: id, created: []int{date(600), date(600), busyA + random.IntN(day), busyB + random.IntN(day)}[random.IntN(4)],
			length: 1 + random.IntN(200), creator: n.people[random.IntN(1+random.IntN(len(n.people)))], tags: some(3, tags), fans: somePeople(4),
		}
		if id < 150 {
			m.post, m.forum, m.language = m, n.forums[random.IntN(len(n.forums))], []string{"en", "pt", "zh"}[id%3]
			m.length *= min(id%7, 1) // an image has no content
		} else {
			m.parent = n.messages[random.IntN(id)]
			m.post, m.forum, m.language = m.parent.post, m.parent.forum, m.parent.language
		}
		n.messages = append(n.messages, m)
	}
	return n
}

// files holds the lines of each CSV file, by the start of its name.
type files map[string][]string

func (f files) add(name, header string, cells ...any) {
	if f[name] == nil {
		f[name] = []string{header}
	}
	line := make([]string, len(cells))
	for i, cell := range cells {
		line[i] = fmt.Sprint(cell)
	}
	f[name] = append(f[name], strings.Join(line, "|"))
}

func (f files) link(name string, from, to int) { f.add(name, "from|to", from, to) }

func (f files) addStatic() {
	for i := range countries {
		f.add("place", "id|name|url|type", i, fmt.Sprint("Country ", i), "-", "country")
	}
	for i := range cities {
		f.add("place", "", firstCity+i, fmt.Sprint("City ", i), "-", "city")
		f.link("place_isPartOf_place", firstCity+i, i%countries)
	}
	for i := range classes {
		f.add("tagclass", "id|name|url", i, fmt.Sprint("Class ", i), "-")
	}
	for i := range tags {
		f.add("tag", "id|name|url", i, fmt.Sprint("Tag ", i), "-")
		f.link("tag_hasType_tagclass", i, i%classes)
	}
	for i := range schools {
		f.add("organisation", "id|type|name|url", i, "university", fmt.Sprint("University ", i), "-")
	}
	for i := range companies {
		f.add("organisation", "", firstJob+i, "company", fmt.Sprint("Company ", i), "-")
	}
}

func (f files) addPerson(p *person) {
	f.add("person", "id|firstName|lastName|gender|birthday|creationDate|locationIP|browserUsed|language|email",
		p.id, "First", "Last", "-", 0, p.created, "-", "-", "", "")
	f.link("person_isLocatedIn_place", p.id, firstCity+p.city)
	for _, tag := range p.interests {
		f.link("person_hasInterest_tag", p.id, tag)
	}
	for _, company := range p.jobs {
		f.add("person_workAt_organisation", "from|to|workFrom", p.id, firstJob+company, 2010)
	}
	for school, year := range p.studies {
		f.add("person_studyAt_organisation", "from|to|classYear", p.id, school, year)
	}
	for friend, since := range p.friends {
		if p.id < friend.id {
			f.add("person_knows_person", "from|to|creationDate", p.id, friend.id, since)
		}
	}
}

func (m *message) kind() string {
	if m.parent == nil {
		return "post"
	}
	return "comment"
}

func (f files) addMessage(m *message) {
	kind, content := m.kind(), strings.Repeat("x", m.length)
	f.add(kind, "id|creationDate|locationIP|browserUsed|content|length|language|imageFile", m.id, m.created, "-", "-", content, m.length, m.language, "")
	f.link(kind+"_hasCreator_person", m.id, m.creator.id)
	if m.parent == nil {
		f.link("forum_containerOf_post", m.forum.id, m.id)
	} else {
		f.link("comment_replyOf_"+m.parent.kind(), m.id, m.parent.id)
	}
	for _, tag := range m.tags {
		f.link(kind+"_hasTag_tag", m.id, tag)
	}
	for _, fan := range m.fans {
		f.add("person_likes_"+kind, "from|to|creationDate", fan.id, m.id, m.created)
	}
}

// write returns a folder with every file that the schema names. Those that no query here reads have only a header.
func (n *network) write(t *testing.T) string {
	f := files{}
	f.addStatic()
	for _, p := range n.people {
		f.addPerson(p)
	}
	for _, each := range n.forums {
		f.add("forum", "id|title|creationDate", each.id, "Forum", each.created)
		f.link("forum_hasModerator_person", each.id, each.moderator.id)
		for _, member := range each.members {
			f.add("forum_hasMember_person", "from|to|joinDate", each.id, member.id, each.created)
		}
	}
	for _, m := range n.messages {
		f.addMessage(m)
	}
	dir := t.TempDir()
	for _, match := range regexp.MustCompile(`'(\w+/(\w+)_0_0.csv)'`).FindAllStringSubmatch(golden.Read(t, "schema.gfql"), -1) {
		path, lines := filepath.Join(dir, match[1]), f[match[2]]
		if lines == nil {
			lines = []string{"from|to"}
		}
		err := os.MkdirAll(filepath.Dir(path), 0o750)
		if err == nil {
			err = os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
