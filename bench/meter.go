package main

import (
	"sync"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// meter follows how much memory is allocated on a device.
type meter struct {
	driver.Device

	mu         sync.Mutex
	sizes      map[driver.Addr]int64
	held, peak int64
}

func (m *meter) wrap(raw driver.Device) driver.Device {
	m.Device, m.sizes = raw, map[driver.Addr]int64{}
	return m
}

func (m *meter) Alloc(bytes int) (driver.Addr, error) {
	addr, err := m.Device.Alloc(bytes)
	if err == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.sizes[addr], m.held = int64(bytes), m.held+int64(bytes)
		m.peak = max(m.peak, m.held)
	}
	return addr, err
}

func (m *meter) Free(addr driver.Addr) error {
	m.mu.Lock()
	m.held -= m.sizes[addr]
	delete(m.sizes, addr)
	m.mu.Unlock()
	return m.Device.Free(addr)
}

// most returns the most bytes that were held at once.
func (m *meter) most() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.peak
}

// settle returns the bytes that are held, and forgets earlier peaks, such as that of a build's scratch memory.
func (m *meter) settle() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.peak = m.held
	return m.held
}
