package csv

import (
	"bytes"
	"time"
)

// An instant is a cell read as a date, with or without a time of day.
type instant struct {
	time.Time
	hasTime bool
}

// parseInstant reads ISO 8601 and its usual relaxations: slashes, a space for the T, no seconds, and no zone,
// which means UTC. The year comes first, since 03/04/2024 is one day in America and another in Europe.
func parseInstant(text []byte) (instant, bool) {
	c := cursor{rest: text}
	year := c.number(4, 4, 9999)
	separator := "-"
	if bytes.HasPrefix(c.rest, []byte("/")) {
		separator = "/"
	}
	month := c.after(separator).number(1, 2, 12)
	day := c.after(separator).number(1, 2, 31)
	if c.failed {
		return instant{}, false
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if month == 0 || date.Day() != day {
		return instant{}, false
	}
	if len(c.rest) == 0 {
		return instant{Time: date}, true
	}
	if !c.take(" ") {
		c.after("T")
	}
	clock := c.clock()
	offset := c.zone()
	return instant{date.Add(clock - offset), true}, !c.failed && len(c.rest) == 0
}

// A cursor reads on after a mistake, so that its caller checks once.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) take(prefix string) (found bool) {
	c.rest, found = bytes.CutPrefix(c.rest, []byte(prefix))
	return found
}

func (c *cursor) after(prefix string) *cursor {
	c.failed = !c.take(prefix) || c.failed
	return c
}

func (c *cursor) number(fewestDigits, mostDigits, limit int) (n int) {
	digits := 0
	for ; digits < min(mostDigits, len(c.rest)) && c.rest[digits]-'0' <= 9; digits++ {
		n = 10*n + int(c.rest[digits]-'0')
	}
	c.rest = c.rest[digits:]
	c.failed = c.failed || digits < fewestDigits || n > limit
	return n
}

func (c *cursor) clock() time.Duration {
	clock := time.Duration(c.number(1, 2, 23)) * time.Hour
	clock += time.Duration(c.after(":").number(2, 2, 59)) * time.Minute
	if !c.take(":") {
		return clock
	}
	clock += time.Duration(c.number(2, 2, 59)) * time.Second
	if !c.take(".") {
		return clock
	}
	before := len(c.rest)
	fraction := time.Duration(c.number(1, 9, 999_999_999))
	for range 9 - (before - len(c.rest)) {
		fraction *= 10
	}
	return clock + fraction
}

func (c *cursor) zone() time.Duration {
	c.take(" ")
	if len(c.rest) == 0 || c.take("Z") || c.take("UTC") {
		return 0
	}
	sign := time.Duration(-1)
	if !c.take("-") {
		sign = 1
		c.after("+")
	}
	offset := time.Duration(c.number(2, 2, 18)) * time.Hour
	if c.take(":") || len(c.rest) > 0 {
		offset += time.Duration(c.number(2, 2, 59)) * time.Minute
	}
	return sign * offset
}
