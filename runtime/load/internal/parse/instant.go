package parse

import (
	"bytes"
	"time"

	"github.com/gfqlc/gfqlc/internal/temporal"
)

// Order says which comes first in a date such as 03/04/2024.
type Order uint8

// The orders. They are bits, so that what several cells show can be gathered.
const (
	DayFirst Order = 1 << iota
	MonthFirst
)

// Moment is a cell read as a date, with or without a time of day.
type Moment struct {
	// Time is what the cell's clock shows, as if it were in UTC.
	time.Time
	// Zone is that of the clock, or temporal.NoZone.
	Zone    temporal.Zone
	HasTime bool
	// Fits is set for a date whose order was not given and matters. With both bits, Time is only one reading.
	Fits Order
}

// In returns the instant, taking a cell without a zone to be in a given one.
func (m Moment) In(zone temporal.Zone) time.Time {
	if m.Zone != temporal.NoZone {
		zone = m.Zone
	}
	return zone.Resolve(m.Time)
}

// Instant reads ISO 8601 and its usual relaxations, dates that end with a year of four digits, and English names
// of months. The order may be 0.
func Instant(text []byte, order Order) (Moment, bool) {
	if len(text) < len("1/1/2000") || len(text) > 64 {
		return Moment{}, false
	}
	c := cursor{rest: text}
	year, month, day, fits := c.date(order)
	if c.failed {
		return Moment{}, false
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if month == 0 || month > 12 || day == 0 || day > 28 && date.Day() != day {
		return Moment{}, false
	}
	if len(c.rest) == 0 {
		return Moment{Time: date, Zone: temporal.NoZone, Fits: fits}, true
	}
	if !c.take("T") && !c.take("t") {
		c.take(",")
		c.rest = bytes.TrimLeft(c.after(" ").rest, " ")
	}
	return Moment{date.Add(c.clock()), c.zone(), true, fits}, !c.failed && len(c.rest) == 0
}

// Clock reads a time of day as Instant does after a date, which here is 1970-01-01.
func Clock(text []byte) (Moment, bool) {
	c := cursor{rest: text}
	return Moment{Time: time.Unix(0, int64(c.clock())).UTC(), Zone: c.zone(), HasTime: true}, !c.failed && len(c.rest) == 0
}

// Compact reads a date such as 20240331, which only a declared type can tell from a number.
func Compact(text []byte) (Moment, bool) {
	date, err := time.Parse("20060102", string(text))
	return Moment{Time: date, Zone: temporal.NoZone}, err == nil
}

// A cursor reads on after a mistake, so that its caller checks once.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) take(prefix string) (found bool) {
	found = len(c.rest) >= len(prefix) && c.rest[0] == prefix[0] && (len(prefix) == 1 || string(c.rest[:len(prefix)]) == prefix)
	if found {
		c.rest = c.rest[len(prefix):]
	}
	return found
}

func (c *cursor) after(prefix string) *cursor {
	c.failed = !c.take(prefix) || c.failed
	return c
}

// takeWord takes letters in any case.
func (c *cursor) takeWord(word string) (found bool) {
	if found = len(c.rest) >= len(word) && bytes.EqualFold(c.rest[:len(word)], []byte(word)); found {
		c.rest = c.rest[len(word):]
	}
	return found
}

// separator takes one of the marks between the parts of a date.
func (c *cursor) separator() string {
	if c.take("-") {
		return "-"
	}
	for _, mark := range []string{"/", ". ", ".", ", ", " "} {
		if c.take(mark) {
			return mark
		}
	}
	c.failed = true
	return "-"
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

func (c *cursor) year() int { return c.number(4, 4, 9999) }

// date tries the commonest form by a shorter way first.
func (c *cursor) date(order Order) (year, month, day int, fits Order) {
	if iso := c.rest; len(iso) >= 10 && iso[4] == '-' && iso[7] == '-' && Digits(iso) == 4 && Digits(iso[5:])+Digits(iso[8:10]) == 4 {
		two := func(at int) int { return 10*int(iso[at]-'0') + int(iso[at+1]-'0') }
		c.rest = iso[10:]
		return 100*two(0) + two(2), two(5), two(8), 0
	}
	if Digits(c.rest) == 4 {
		year, month, day = c.yearFirst()
		return year, month, day, 0
	}
	if c.name(weekdays[:]) > 0 {
		c.separator()
	}
	if Digits(c.rest) == 0 {
		if month = c.name(months[:]); month == 0 { // as for most text
			c.failed = true
			return 0, 0, 0, 0
		}
		c.separator()
		day = c.ordinal()
		c.separator()
		return c.year(), month, day, 0
	}
	day = c.ordinal()
	mark := c.separator()
	if Digits(c.rest) == 0 {
		month = c.name(months[:])
		c.separator()
		return c.year(), month, day, 0
	}
	month = c.number(1, 2, 31)
	year = c.after(mark).year()
	c.failed = c.failed || mark == " " || mark == ", "
	// Where people write dots the day comes first, so a file that does otherwise must say so.
	switch dotted := mark[0] == '.'; {
	case order != 0 || day == month:
	case day > 12:
		fits = DayFirst
	case month > 12 && dotted:
		order, fits = MonthFirst, DayFirst|MonthFirst
	case month > 12:
		order, fits = MonthFirst, MonthFirst
	case !dotted:
		fits = DayFirst | MonthFirst
	}
	if order == MonthFirst {
		day, month = month, day
	}
	return year, month, day, fits
}

func (c *cursor) yearFirst() (year, month, day int) {
	year = c.year()
	mark, digits := c.separator(), 1
	if mark == "." {
		digits = 2 // 2024.1.2 is a version
	}
	if Digits(c.rest) == 0 {
		month = c.name(months[:])
	} else {
		c.failed = c.failed || mark == " " || mark == ", "
		month = c.number(digits, 2, 12)
	}
	return year, month, c.after(mark).number(digits, 2, 31)
}

func (c *cursor) ordinal() int {
	day := c.number(1, 2, 31)
	_ = c.takeWord("st") || c.takeWord("nd") || c.takeWord("rd") || c.takeWord("th")
	return day
}

var (
	weekdays = [...]string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
	months   = [...]string{
		"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december",
	}
)

// name takes a word that is one of the names, or three or more letters of one. It returns its number from 1, or 0.
func (c *cursor) name(names []string) int {
	letters := 0
	for letters < len(c.rest) && c.rest[letters]|0x20-'a' < 26 {
		letters++
	}
	for i, name := range names {
		if letters >= 3 && letters <= len(name) && c.rest[0]|0x20 == name[0] && c.takeWord(name[:letters]) {
			return i + 1
		}
	}
	return 0
}

func (c *cursor) clock() time.Duration {
	hour := c.number(1, 2, 23)
	clock := time.Duration(c.after(":").number(2, 2, 59)) * time.Minute
	if c.take(":") {
		clock += time.Duration(c.number(2, 2, 59))*time.Second + c.fraction()
	}
	_ = c.take(" ") || c.take("\u202f")
	if am := c.takeWord("am") || c.takeWord("a.m."); am || c.takeWord("pm") || c.takeWord("p.m.") {
		c.failed = c.failed || hour < 1 || hour > 12
		if hour %= 12; !am {
			hour += 12
		}
		c.take(" ")
	}
	return clock + time.Duration(hour)*time.Hour
}

func (c *cursor) fraction() time.Duration {
	if !c.take(".") && !c.take(",") {
		return 0
	}
	before := len(c.rest)
	fraction := time.Duration(c.number(1, 9, 999_999_999))
	for range 9 - (before - len(c.rest)) {
		fraction *= 10
	}
	return fraction
}

func (c *cursor) zone() temporal.Zone {
	zone := temporal.NoZone
	if len(c.rest) > 0 && c.rest[0] != '[' {
		zone.Offset = c.offset()
	}
	if n := len(c.rest); n > 0 && c.rest[0] == '[' && c.rest[n-1] == ']' { // Java adds the zone's name
		named, err := temporal.ParseZone(string(c.rest[1 : n-1]))
		if c.rest = nil; zone == temporal.NoZone {
			c.failed = c.failed || err != nil
			return named
		}
		zone.Number = named.Number
	}
	return zone
}

// offset returns seconds.
func (c *cursor) offset() int {
	if c.takeWord("Z") || c.take("UTC") || c.take("GMT") {
		return 0
	}
	sign := -1
	if !c.take("-") {
		sign = 1
		c.after("+")
	}
	offset := 3600 * c.number(2, 2, 18)
	if c.take(":") || Digits(c.rest) > 0 {
		if offset += 60 * c.number(2, 2, 59); c.take(":") {
			offset += c.number(2, 2, 59)
		}
	}
	if c.take(" ") { // Go writes the zone's name too
		c.rest = bytes.TrimLeft(c.rest, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	}
	return sign * offset
}
