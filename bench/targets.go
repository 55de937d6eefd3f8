package main

import (
	"math"
	"slices"
)

// A target asks that one of our figures leads a peer's by some factor: the peer's time over ours, or our rate over the
// peer's. So more is always better, and "at most twice as slow" is a lead of 0.5.
type target struct {
	name string
	// subjects has one subject, or several for the geometric mean of their leads.
	subjects     []string
	ours, theirs system
	lead         float64
	// tail compares the 99th percentiles in place of the medians.
	tail bool
	// budget stands for the peer's figure where there is no peer.
	budget float64
}

func targets() (all []target) {
	each := func(ours, theirs system, lead float64, subjects ...string) {
		for _, subject := range subjects {
			t := target{name: subject, subjects: []string{subject}, ours: ours, theirs: theirs, lead: lead}
			if ours == onCPU {
				t.name = "CPU device: " + subject
			}
			all = append(all, t)
		}
	}
	within := func(budget float64, subject string) {
		all = append(all, target{name: subject, subjects: []string{subject}, ours: onGPU, lead: 1, budget: budget})
	}
	mean := func(name string, ours system, lead float64, subjects []string) {
		all = append(all, target{name: name + ", geometric mean", subjects: subjects, ours: ours, theirs: ladybug, lead: lead})
	}
	each(onGPU, handWritten, 1/1.25, searchSubjects[:3]...)
	each(onGPU, handWritten, 1, searchSubjects[3])
	each(onGPU, handWritten, 1/1.4, residentCount)
	each(onGPU, handWritten, 0.5, residentRows)
	for _, subject := range []string{residentCount, residentRows} {
		all = append(all, target{name: subject + ", p99", subjects: []string{subject}, ours: onGPU, theirs: handWritten, lead: 0.5, tail: true})
	}
	each(onGPU, handWritten, 0.5, launchedCount, concurrentCounts, batchedCounts)
	tailWithin := func(budget float64, subjects ...string) {
		for _, subject := range subjects {
			all = append(all, target{name: subject + ", p99", subjects: []string{subject}, ours: onGPU, lead: 1, tail: true, budget: budget})
		}
	}
	tailWithin(1000, besideLaunches, besideResident, besideAdHoc)
	tailWithin(5000, synchronizing)
	within(100, newLiteral)

	small, large := slices.Concat(socialSubjects(1), lsqbSubjects), socialSubjects(10)
	each(onGPU, ladybug, 10, small...)
	mean("social ×1 and LSQB", onGPU, 100, small)
	each(onGPU, ladybug, 10, large...)
	mean("social ×10", onGPU, 100, large)

	each(onGPU, graphistry, 100, chainSubjects...)
	each(onGPU, cuSPARSE, 1, rankSubjects...)
	within(5000, fixedPoint)
	all[len(all)-1].name += ", with its result"
	within(100, firstPaths)
	within(1000, patternTest)
	within(roomBeyondGraph, overPathsRoom)
	within(20, billionMemory)

	mean("CPU device: social ×1", onCPU, 1.0/3, socialSubjects(1))
	mean("CPU device: social ×10", onCPU, 1.0/3, large)
	each(onCPU, graphistry, 1, chainSubjects...)
	return slices.Concat(all, storageTargets(), analysisTargets(), heavyTargets(1), heavyTargets(10))
}

func heavyTargets(size int) (all []target) {
	subjects, mean := heavySubjects(size), heavySubject(size, "queries, geometric mean")
	against := func(theirs, ours system, lead float64, name string, subjects ...string) {
		if ours == onCPU {
			name = "CPU device: " + name
		}
		all = append(all, target{name: name, subjects: subjects, ours: ours, theirs: theirs, lead: lead})
	}
	for _, subject := range subjects {
		against(duckDB, onGPU, 10, subject, subject)
	}
	against(duckDB, onGPU, 150, mean, subjects...)
	for _, query := range byHand {
		against(handWritten, onGPU, 0.5, heavySubject(size, query), heavySubject(size, query))
	}
	for _, query := range cyclesByHand {
		against(handWritten, onGPU, 1.0/3, heavySubject(size, query), heavySubject(size, query))
	}
	for _, subject := range subjects {
		against(duckDB, onCPU, 0.2, subject, subject)
	}
	against(duckDB, onCPU, 2, mean, subjects...)
	return all
}

type verdict string

const (
	met    verdict = "met"
	missed verdict = "missed"
	notRun verdict = "not run"
	// scaled is for figures from smaller graphs than the target's.
	scaled verdict = "scaled down"
)

// outcome is how a target fared. The figures are geometric means, and 0 if any of their parts is missing.
type outcome struct {
	target
	ourFigure, theirFigure float64
	unit                   unit
	// achieved is the lead, or 0 for notRun and where gfqlc ran out of time.
	achieved float64
	verdict  verdict
	// mixed says that figures of different runs were set against each other.
	mixed bool
	// oursOver and theirsOver say that a figure is only a lower bound, since a call ran out of time.
	oursOver, theirsOver bool
}

func (all figures) outcomes() (outcomes []outcome) {
	for _, t := range targets() {
		outcomes = append(outcomes, all.judge(t))
	}
	return outcomes
}

func (all figures) judge(t target) outcome {
	o := outcome{target: t, verdict: notRun, theirFigure: t.budget}
	ours, theirs := all.ofSubjects(t.subjects, t.ours), all.ofSubjects(t.subjects, t.theirs)
	both := slices.Concat(ours, theirs)
	if len(both) > 0 {
		o.unit = both[0].Unit
	}
	if o.ourFigure = ours.geometricMean(t.tail); t.budget == 0 {
		o.theirFigure = theirs.geometricMean(t.tail)
	}
	if o.ourFigure == 0 || o.theirFigure == 0 {
		return o
	}
	for i, f := range theirs {
		o.mixed = o.mixed || !f.Run.Equal(ours[i].Run)
	}
	if o.achieved = o.theirFigure / o.ourFigure; o.unit == millionsASecond || o.unit == fraction {
		o.achieved = o.ourFigure / o.theirFigure
	}
	over := func(f figure) bool { return f.Over }
	if o.oursOver, o.theirsOver = slices.ContainsFunc(ours, over), slices.ContainsFunc(theirs, over); o.oursOver {
		o.achieved = 0
	}
	switch {
	case slices.ContainsFunc(both, func(f figure) bool { return f.Scale != 1 }):
		o.verdict = scaled
	case o.achieved >= t.lead:
		o.verdict = met
	default:
		o.verdict = missed
	}
	return o
}

// ofSubjects returns a system's figure for each subject, or nil unless all are there.
func (all figures) ofSubjects(subjects []string, who system) (found figures) {
	for _, subject := range subjects {
		i := all.index(subject, who)
		if i < 0 {
			return nil
		}
		found = append(found, all[i])
	}
	return found
}

// geometricMean is 0 for no figures, and also where noise left a difference of two times at or below zero.
func (all figures) geometricMean(tail bool) float64 {
	if len(all) == 0 {
		return 0
	}
	product := 1.0
	for _, f := range all {
		x := f.Value
		if tail {
			x = f.P99
		}
		product *= max(x, 0)
	}
	return math.Pow(product, 1/float64(len(all)))
}
