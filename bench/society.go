package main

import (
	"fmt"

	"github.com/gfqlc/gfqlc/bench/social"
)

// society is the graph of the social workload. Every key is the node's index, and the rows of LivesIn, InState and
// InCountry are in the order of their sources.
type society struct{ social.Tables }

const (
	cityCount, stateCount, countryCount, interestCount = 7117, 273, 3, 41
	// A person follows 10 others on average, and one in 200 is a hub. Hubs get 14 follows more for each person.
	plainFollows, peopleForAHub, hubFollows = 10, 200, 14
	youngestAge, oldestAge                  = 18, 60
)

var genders = []string{"female", "male"}

func newSociety(people int) society {
	var s society
	const ofState, ofCity, ofAge, ofGender, ofHome stream = 1, 2, 3, 4, 5
	for i := range countryCount {
		s.Country = append(s.Country, social.Country{ID: int64(i), Name: fmt.Sprint("Country ", i)})
	}
	for i := range stateCount {
		s.State = append(s.State, social.State{ID: int64(i), Name: fmt.Sprint("State ", i)})
		s.InCountry = append(s.InCountry, social.InCountryEdge{Source: int64(i), Target: int64(ofState.below(i, countryCount))})
	}
	for i := range cityCount {
		s.City = append(s.City, social.City{ID: int64(i), Name: fmt.Sprint("City ", i)})
		s.InState = append(s.InState, social.InStateEdge{Source: int64(i), Target: int64(ofCity.below(i, stateCount))})
	}
	for i := range interestCount {
		s.Interest = append(s.Interest, social.Interest{ID: int64(i), Name: fmt.Sprint("Interest ", i)})
	}
	s.Person, s.LivesIn = make([]social.Person, people), make([]social.LivesInEdge, people)
	inRuns(people, func(from, to int) {
		for i := from; i < to; i++ {
			age := youngestAge + ofAge.below(i, oldestAge-youngestAge+1)
			s.Person[i] = social.Person{ID: int64(i), Name: fmt.Sprint("Person ", i), Gender: genders[ofGender.below(i, 2)], Age: int64(age)}
			s.LivesIn[i] = social.LivesInEdge{Source: int64(i), Target: int64(ofHome.below(i, cityCount))}
		}
	})
	s.Likes, s.Follows = likes(people), follows(people)
	return s
}

// likes gives each person one to four different interests.
func likes(people int) (edges []social.LikesEdge) {
	const ofCount, ofFirst, ofStep stream = 6, 7, 8
	for i := range people {
		// The number of interests is prime, so no step comes back early.
		first, step := ofFirst.below(i, interestCount), 1+ofStep.below(i, interestCount-1)
		for j := range 1 + ofCount.below(i, 4) {
			edges = append(edges, social.LikesEdge{Source: int64(i), Target: int64((first + j*step) % interestCount)})
		}
	}
	return edges
}

// follows has no loops, so engines whose matches may repeat a relationship count the same paths of two.
func follows(people int) []social.FollowsEdge {
	const ofSource, ofTarget, ofHub, ofRank, ofOtherRank stream = 9, 10, 11, 12, 13
	edges, hubs := make([]social.FollowsEdge, people*(plainFollows+hubFollows)), max(1, people/peopleForAHub)
	inRuns(len(edges), func(from, to int) {
		for i := from; i < to; i++ {
			target := ofTarget.below(i, people)
			if i >= people*plainFollows {
				// The lesser of two ranks makes the first hub twice as popular as the average one.
				target = ofHub.below(min(ofRank.below(i, hubs), ofOtherRank.below(i, hubs)), people)
			}
			source := (target + 1 + ofSource.below(i, people-1)) % people
			edges[i] = social.FollowsEdge{Source: int64(source), Target: int64(target)}
		}
	})
	return edges
}

// writeFiles writes a CSV file for each table, and returns the statements that load them.
func (s society) writeFiles(folder string) (string, error) {
	return writeTables(folder,
		csvTable("Person", s.Person, func(r social.Person, line []byte) []byte {
			return fmt.Appendf(line, "%d,%s,%s,%d", r.ID, r.Name, r.Gender, r.Age)
		}),
		namedTable("City", s.City), namedTable("State", s.State), namedTable("Country", s.Country), namedTable("Interest", s.Interest),
		edgeTable("FOLLOWS", s.Follows), edgeTable("LIKES", s.Likes), edgeTable("LIVES_IN", s.LivesIn),
		edgeTable("IN_STATE", s.InState), edgeTable("IN_COUNTRY", s.InCountry))
}
