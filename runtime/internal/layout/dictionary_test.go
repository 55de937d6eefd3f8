package layout

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
)

func TestADictionaryLetsGoOfReplacedPages(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	drawn := func(count int) []*Strings {
		s := new(Strings)
		for range count {
			s.Intern(fmt.Sprintf("%040x", random.Uint64()))
		}
		return []*Strings{s}
	}
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for _, c := range []struct{ built, inserted int }{{100_000, 0}, {0, 100_000}} {
		before := heap()
		d, _ := NewDictionary(drawn(c.built))
		d, _, _ = d.Insert(drawn(c.inserted))
		for round := range 30 {
			d, _, _ = d.Insert(drawn(40))
			if held, size := heap()-before, 8*d.Words(); held > size+size/4 {
				t.Fatalf("%+v: after %d changes, %d bytes of strings hold %d", c, round+1, size, held)
			}
		}
	}
}
