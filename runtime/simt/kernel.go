package simt

import (
	"errors"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

func (d *device) Load(_, _ string) (driver.Kernel, error) { return nil, errors.ErrUnsupported }
func (d *device) NewStream() (driver.Stream, error)       { return nil, errors.ErrUnsupported }
