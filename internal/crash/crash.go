// Package crash carries a panic from the goroutine that raised it to the one that waits for it, where the
// program can recover. Left alone, it would end the process.
package crash

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Panic is a recovered panic, with the stack that raised it.
type Panic struct {
	cause any
	stack []byte
}

// Recovered records what recover returned. It must run before the deferred function returns, while the stack is
// still there. A panic that was carried here keeps its first stack.
func Recovered(cause any) *Panic {
	if carried, ok := cause.(*Panic); ok {
		return carried
	}
	return &Panic{cause, debug.Stack()}
}

func (p *Panic) Error() string { return fmt.Sprintf("%v\n\n%s", p.cause, p.stack) }

// Catch returns the error of some work, or its panic as a [*Panic].
func Catch(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = Recovered(cause)
		}
	}()
	return work()
}

// Group is a set of goroutines. The zero Group is empty.
type Group struct {
	running sync.WaitGroup
	first   atomic.Pointer[Panic]
}

// Go runs work on a new goroutine.
func (g *Group) Go(work func()) {
	g.running.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				g.first.CompareAndSwap(nil, Recovered(cause))
			}
		}()
		work()
	})
}

// Wait waits for all the goroutines, and then raises the first of their panics as a [*Panic].
func (g *Group) Wait() {
	g.running.Wait()
	if p := g.first.Load(); p != nil {
		panic(p)
	}
}

// Each calls work for 0 to n-1 on all processors, as a group.
func Each(n int, work func(i int)) {
	var next atomic.Int64
	claim := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	var others Group
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		others.Go(claim)
	}
	claim()
	others.Wait()
}
