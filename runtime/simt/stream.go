package simt

import (
	"errors"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// stream is a chain of launches, each of which waits for the one before. After a failure the launches behind it
// are dropped, and the error stands until the first launch after it was reported.
type stream struct {
	device   *device
	last     *launch
	reported bool
	closed   bool
}

func (d *device) NewStream() (driver.Stream, error) {
	if d.closed.Load() {
		return nil, errClosed
	}
	return &stream{device: d}, nil
}

func (s *stream) Launch(loaded driver.Kernel, blocks, threads int, args ...uint64) error {
	k, ok := loaded.(*kernel)
	switch {
	case s.device.closed.Load():
		return errClosed
	case s.closed:
		return errors.New("simt: the stream is closed")
	case !ok || k.device != s.device:
		return errors.New("simt: the kernel was not loaded on this device")
	}
	if err := k.admit(blocks, threads, len(args)); err != nil {
		return err
	}
	l := &launch{
		device: s.device, kernel: k, blocks: blocks, threads: threads, args: slices.Clone(args),
		done: make(chan struct{}),
	}
	previous := s.last
	if s.reported {
		previous = nil
	}
	s.last, s.reported = l, false
	go l.runAfter(previous)
	return nil
}

func (s *stream) Idle() (bool, error) {
	if s.last != nil {
		select {
		case <-s.last.done:
		default:
			return false, nil
		}
	}
	return true, s.Wait()
}

func (s *stream) Wait() error {
	if s.last == nil {
		return nil
	}
	<-s.last.done
	s.reported = true
	return s.last.err()
}

// Close waits for the launches, so that none outlives its stream.
func (s *stream) Close() error {
	if s.last != nil {
		<-s.last.done
	}
	s.closed = true
	return nil
}
