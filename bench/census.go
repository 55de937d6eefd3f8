package main

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/bench/social"
)

// census answers the social queries by plain loops on the host.
type census struct {
	society
	followers []int64
	// ages repeats a column of Person, small enough to stay in the cache.
	ages []uint8
}

func newCensus(s society) census {
	c := census{s, make([]int64, len(s.Person)), make([]uint8, len(s.Person))}
	for _, e := range s.Follows {
		c.followers[e.Target]++
	}
	for i, p := range s.Person {
		c.ages[i] = uint8(p.Age)
	}
	return c
}

func (c census) city(person int64) social.City { return c.City[c.LivesIn[person].Target] }

func (c census) state(person int64) social.State { return c.State[c.InState[c.city(person).ID].Target] }

func (c census) country(person int64) social.Country {
	return c.Country[c.InCountry[c.state(person).ID].Target]
}

func (c census) fans(interest string) (people []social.Person) {
	for _, e := range c.Likes {
		if c.Interest[e.Target].Name == interest {
			people = append(people, c.Person[e.Source])
		}
	}
	return people
}

// commonest makes a row for each of the first groups, by falling count and then by name.
func commonest[R any](counts map[string]int64, limit int, row func(name string, count int64) R) (rows []R) {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	for _, name := range names[:min(limit, len(names))] {
		rows = append(rows, row(name, counts[name]))
	}
	return rows
}

func (c census) mostFollowed() (rows []social.MostFollowedRow) {
	left := slices.Clone(c.followers)
	for range 3 {
		p := c.Person[slices.Index(left, slices.Max(left))]
		rows, left[p.ID] = append(rows, social.MostFollowedRow{ID: p.ID, Name: p.Name, Followers: left[p.ID]}), 0
	}
	return rows
}

func (c census) homeOfMostFollowed() social.HomeOfMostFollowedRow {
	p := c.mostFollowed()[0]
	return social.HomeOfMostFollowedRow{
		Name: p.Name, Followers: p.Followers, City: c.city(p.ID).Name, State: c.state(p.ID).Name, Country: c.country(p.ID).Name,
	}
}

func (c census) youngestCities(params social.YoungestCitiesParams) (rows []social.YoungestCitiesRow) {
	var years, people [cityCount]float64
	for _, p := range c.Person {
		if c.country(p.ID).Name == params.Country {
			years[c.city(p.ID).ID] += float64(p.Age)
			people[c.city(p.ID).ID]++
		}
	}
	for i, city := range c.City {
		if people[i] > 0 {
			rows = append(rows, social.YoungestCitiesRow{City: city.Name, Age: years[i] / people[i]})
		}
	}
	slices.SortFunc(rows, func(a, b social.YoungestCitiesRow) int {
		return cmp.Or(cmp.Compare(a.Age, b.Age), cmp.Compare(a.City, b.City))
	})
	return rows[:min(5, len(rows))]
}

func (c census) agesByCountry(params social.AgesByCountryParams) []social.AgesByCountryRow {
	counts := map[string]int64{}
	for _, p := range c.Person {
		if params.Youngest <= p.Age && p.Age <= params.Oldest {
			counts[c.country(p.ID).Name]++
		}
	}
	return commonest(counts, countryCount, func(name string, count int64) social.AgesByCountryRow {
		return social.AgesByCountryRow{Country: name, People: count}
	})
}

func (c census) fansByCity(interest, gender string) map[string]int64 {
	counts := map[string]int64{}
	for _, p := range c.fans(interest) {
		if p.Gender == gender {
			counts[c.city(p.ID).Name]++
		}
	}
	return counts
}

func (c census) fansInCity(params social.FansInCityParams) []social.FansInCityRow {
	return []social.FansInCityRow{{People: c.fansByCity(params.Interest, params.Gender)[params.City]}}
}

func (c census) citiesOfFans(params social.CitiesOfFansParams) []social.CitiesOfFansRow {
	return commonest(c.fansByCity(params.Interest, params.Gender), 5, func(name string, count int64) social.CitiesOfFansRow {
		return social.CitiesOfFansRow{City: name, People: count}
	})
}

func (c census) stateOfFans(params social.StateOfFansParams) []social.StateOfFansRow {
	counts := map[string]int64{}
	for _, p := range c.fans(params.Interest) {
		if params.Youngest <= p.Age && p.Age <= params.Oldest {
			counts[c.state(p.ID).Name]++
		}
	}
	return commonest(counts, 1, func(name string, count int64) social.StateOfFansRow {
		return social.StateOfFansRow{State: name, People: count}
	})
}

// paths counts the paths of two follows through someone below one age to someone above another.
func (c census) paths(below, above int64) (paths int64) {
	for _, e := range c.Follows {
		if int64(c.ages[e.Source]) < below && int64(c.ages[e.Target]) > above {
			paths += c.followers[e.Source]
		}
	}
	return paths
}
