package resident

import (
	"context"
	"errors"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/internal/module"
)

func (m *Manager) lockTransition(ctx context.Context) error {
	select {
	case m.transition <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (m *Manager) unlockTransition() { <-m.transition }

// inTransition runs an operation under both of the manager's locks.
func (m *Manager) inTransition(ctx context.Context, operation func() error) error {
	if err := m.lockTransition(ctx); err != nil {
		return err
	}
	defer m.unlockTransition()
	m.mu.Lock()
	defer m.mu.Unlock()
	return operation()
}

// switchTo waits for the users to leave, stops the kernel, and starts the wanted one, if any. The caller holds both
// locks. It lets go of mu while it waits, since nobody gets in while draining is set.
func (m *Manager) switchTo(ctx context.Context, wanted *module.Resident) error {
	m.serving.Store(nil)
	m.draining.Store(true)
	defer func() {
		if m.draining.Store(false); m.running {
			m.serving.Store(m.loaded)
		}
	}()
	m.mu.Unlock()
	err := m.drain(ctx)
	m.mu.Lock()
	if err != nil {
		return err
	}
	k, running, frees := m.loaded, m.running, m.frees
	m.running, m.frees = false, nil
	m.mu.Unlock()
	err = crash.Catch(func() (err error) { // it may compile, and on no caller's goroutine
		k, err = m.replace(k, running, frees, wanted)
		return err
	})
	m.mu.Lock()
	m.loaded, m.running = k, err == nil && wanted != nil
	if m.running {
		m.timer.Reset(m.settings.Idle)
	}
	return err
}

func (m *Manager) drain(ctx context.Context) error {
	for !m.users.IsZero() {
		select {
		case <-m.left:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// replace does the driver's part of switchTo, and returns the kernel that is then loaded.
func (m *Manager) replace(k *Kernel, running bool, frees []func() error, wanted *module.Resident) (*Kernel, error) {
	var err error
	if running {
		err = k.stop()
	}
	for _, free := range frees {
		err = errors.Join(err, free())
	}
	if k != nil && (wanted != nil && k.module != wanted || k.broken.Load()) {
		k, err = nil, errors.Join(err, k.close())
	}
	if err != nil || wanted == nil {
		return k, err
	}
	if k == nil {
		if k, err = m.load(wanted); err != nil {
			return nil, err
		}
	}
	return k, k.start()
}
