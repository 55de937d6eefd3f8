package main

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/gfqlc/gfqlc/bench/social"
	"github.com/gfqlc/gfqlc/runtime"
)

//go:embed social/social.gfql
var socialSource string

//go:embed peers/ladybug.cypher
var ladybugSpellings string

var socialQueries = []string{
	"MostFollowed", "HomeOfMostFollowed", "YoungestCities", "AgesByCountry", "FansInCity", "CitiesOfFans", "StateOfFans",
	"Paths", "PathsByAge",
}

func socialSubjects(size int) (subjects []string) {
	for _, query := range socialQueries {
		subjects = append(subjects, fmt.Sprintf("social ×%d %s", size, query))
	}
	return subjects
}

// prepareSocial returns the workload with that many times 100,000 people.
func prepareSocial(size int) func(context.Context, *bench) (func() error, error) {
	return func(ctx context.Context, b *bench) (func() error, error) {
		s := newSociety(b.scaled(size*100_000, 100))
		load := func(d *runtime.Device) (*social.Graph, error) { return social.New(ctx, d, s.Tables) }
		return prepareContest(ctx, b, socialSource, socialQuestions(newCensus(s), socialSubjects(size)), load, func() (*peer, error) {
			return withFolder(func(folder string) (*peer, error) {
				copies, err := s.writeFiles(folder)
				if err != nil {
					return nil, err
				}
				return b.startLadybug(ctx, socialSource+copies+ladybugSpellings, folder)
			})
		})
	}
}

func socialQuestions(c census, subjects []string) []question[*social.Graph] {
	var (
		countries []social.YoungestCitiesParams
		ages      []social.AgesByCountryParams
		cities    []social.FansInCityParams
		fans      []social.CitiesOfFansParams
		agedFans  []social.StateOfFansParams
		limits    []social.PathsByAgeParams
	)
	for i := range fewestCalls {
		// Parameters describe someone who exists, so that no answer is empty.
		like := c.Likes[stream(14).below(i, len(c.Likes))]
		p, interest := c.Person[like.Source], c.Interest[like.Target].Name
		countries = append(countries, social.YoungestCitiesParams{Country: c.Country[i%countryCount].Name})
		ages = append(ages, social.AgesByCountryParams{Youngest: int64(25 + 3*i), Oldest: int64(35 + 3*i)})
		cities = append(cities, social.FansInCityParams{Interest: interest, Gender: p.Gender, City: c.city(p.ID).Name})
		fans = append(fans, social.CitiesOfFansParams{Interest: interest, Gender: p.Gender})
		agedFans = append(agedFans, social.StateOfFansParams{Interest: interest, Youngest: p.Age - 3, Oldest: p.Age + 4})
		// Where more people are below the first age than above the second, Ladybug 0.22.0 takes a slow plan and miscounts.
		limits = append(limits, social.PathsByAgeParams{Below: int64(45 + i), Above: int64(20 + i)})
	}
	type graph = *social.Graph
	return []question[graph]{
		fixedQuestion(subjects[0], socialQueries[0], graph.MostFollowed, c.mostFollowed()...),
		fixedQuestion(subjects[1], socialQueries[1], graph.HomeOfMostFollowed, c.homeOfMostFollowed()),
		rowsQuestion(subjects[2], socialQueries[2], graph.YoungestCities, countries, c.youngestCities),
		rowsQuestion(subjects[3], socialQueries[3], graph.AgesByCountry, ages, c.agesByCountry),
		rowsQuestion(subjects[4], socialQueries[4], graph.FansInCity, cities, c.fansInCity),
		rowsQuestion(subjects[5], socialQueries[5], graph.CitiesOfFans, fans, c.citiesOfFans),
		rowsQuestion(subjects[6], socialQueries[6], graph.StateOfFans, agedFans, c.stateOfFans),
		fixedQuestion(subjects[7], socialQueries[7], graph.Paths, social.PathsRow{Paths: c.paths(oldestAge+1, youngestAge-1)}),
		rowsQuestion(subjects[8], socialQueries[8], graph.PathsByAge, limits, func(p social.PathsByAgeParams) []social.PathsByAgeRow {
			return []social.PathsByAgeRow{{Paths: c.paths(p.Below, p.Above)}}
		}),
	}
}
