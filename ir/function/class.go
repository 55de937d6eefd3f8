package function

import (
	"encoding/binary"
	"math"
	"strings"
	"sync"
	"unicode"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

// The tests are those of Python's strings. None holds for the empty string.
var characterClasses = family{
	"is_alpha":   allOf(classLetter),
	"is_alnum":   allOf(classAlphanumeric),
	"is_decimal": allOf(classDecimal),
	"is_digit":   allOf(classDigit),
	"is_numeric": allOf(classNumeric),
	"is_space":   allOf(classSpace),
	"is_lower": func(c Call) value.Value {
		return value.Bool(surveyOf(c).some.Mask(classCased).Is(classLower))
	},
	"is_upper": func(c Call) value.Value {
		return value.Bool(surveyOf(c).some.Mask(classCased).Is(classUpper))
	},
	"is_title": func(c Call) value.Value {
		s := surveyOf(c)
		return value.Bool(s.some.Mask(classCased).IsNot(0).And(s.misplaced.Not()))
	},
}

// The classes of a code point, as bits.
const (
	classLetter = 1 << iota
	classAlphanumeric
	classDecimal
	classDigit
	classNumeric
	classSpace
	classLower
	classUpper
	classTitle

	classCased = classLower | classUpper | classTitle
)

// Package unicode lacks the property Numeric_Type. These are the digits that are not decimal, as first and last code
// points, and the numerals that are letters.
var otherDigits = [][2]rune{
	{0xb2, 0xb3}, {0xb9, 0xb9}, {0x1369, 0x1371}, {0x19da, 0x19da}, {0x2070, 0x2070}, {0x2074, 0x2079}, {0x2080, 0x2089},
	{0x2460, 0x2468}, {0x2474, 0x247c}, {0x2488, 0x2490}, {0x24ea, 0x24ea}, {0x24f5, 0x24fd}, {0x24ff, 0x24ff},
	{0x2776, 0x277e}, {0x2780, 0x2788}, {0x278a, 0x2792}, {0x10a40, 0x10a43}, {0x10e60, 0x10e68}, {0x11052, 0x1105a},
	{0x1f100, 0x1f10a},
}

const hanNumerals = "㐅㒃㠪㭍一七万三九二五亖亿什仟仨伍佰億兆兩八六十千卄卅卌叁参參叄四壱壹幺廾廿弌弍弎弐拾捌柒漆玖百肆萬貮貳贰阡陆陌陸零" +
	"\uf96b\uf973\uf978\uf9b2\uf9d1\uf9d3\uf9fd\U00020001\U00020064\U000200e2\U00020121\U0002092a\U00020983\U0002098c" +
	"\U0002099c\U00020aea\U00020afd\U00020b19\U00022390\U00022998\U00023b1b\U0002626d\U0002f890"

func classesOf(r rune) (classes uint32) {
	add := func(class uint32, holds bool) {
		if holds {
			classes |= class
		}
	}
	add(classLetter|classAlphanumeric, unicode.IsLetter(r))
	add(classDecimal|classDigit, unicode.IsDigit(r))
	for _, digits := range otherDigits {
		add(classDigit, digits[0] <= r && r <= digits[1])
	}
	add(classNumeric|classAlphanumeric, unicode.IsNumber(r) || unicode.Is(unicode.Han, r) && strings.ContainsRune(hanNumerals, r))
	add(classSpace, unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f)
	add(classLower, unicode.In(r, unicode.Ll, unicode.Other_Lowercase))
	add(classUpper, unicode.In(r, unicode.Lu, unicode.Other_Uppercase))
	add(classTitle, unicode.IsTitle(r))
	return classes
}

const classBits = 9

// runs has a word for each run of code points with the same classes: its last code point above those classes.
type runs []byte

var classRuns = runsOf(classesOf)

func runsOf(classify func(rune) uint32) func() runs {
	// Between these planes nothing is assigned, and after them nothing that has a class.
	const emptyFrom, emptyTo, end = 0x40000, 0xe0000, 0xe1000
	return sync.OnceValue(func() (table runs) {
		for r, classes := rune(0), classify(0); r < end; r++ {
			if r == emptyFrom {
				r = emptyTo
			}
			if next := classify(r + 1); next != classes {
				table, classes = binary.LittleEndian.AppendUint32(table, uint32(r)<<classBits|classes), next
			}
		}
		return binary.LittleEndian.AppendUint32(table, math.MaxUint32&^(1<<classBits-1))
	})
}

func (table runs) classOf(e *value.Env, r kernel.U32) kernel.U32 {
	words := e.B.Data("classes", table)
	run := device.LowerBound(words, e.B.U32(0), e.B.U32(uint32(len(table)/4)), r.Shl(classBits))
	return words.Index(run, 4).U32().Mask(1<<classBits - 1)
}

// A survey holds the classes that every code point of a string has, and those that some has.
type survey struct {
	every, some kernel.U32
	// misplaced holds if a capital follows a cased letter, or a lower-case letter follows none.
	misplaced kernel.Bool
}

func surveyOf(c Call) (s survey) {
	b, text := c.B, c.Args[0].Str()
	c.Routine("survey_classes", kernel.Refs{&text.Addr}, kernel.Refs{&s.every, &s.some, &s.misplaced}, func(*kernel.Label) {
		inWord := b.Bool(false).Var()
		s.every.Set(b.U32(math.MaxUint32))
		eachRune(c.Env, text, func(r, _, _ kernel.U32) {
			classes := classRuns().classOf(c.Env, r)
			hasCase := classes.Mask(classCased).IsNot(0)
			s.every.Set(s.every.And(classes))
			s.some.Set(s.some.Or(classes))
			s.misplaced.Set(s.misplaced.Or(hasCase.And(classes.Mask(classLower).IsNot(0).Xor(inWord))))
			inWord.Set(hasCase)
		})
	})
	return s
}

func allOf(class uint32) implementation {
	return func(c Call) value.Value {
		s := surveyOf(c)
		return value.Bool(s.every.And(s.some).Mask(class).IsNot(0))
	}
}
