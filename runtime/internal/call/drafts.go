package call

import (
	"time"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/internal/module"
	"github.com/gfqlc/gfqlc/runtime/internal/refcount"
)

// lull is how long a device must have had no call before a draft is replaced. The driver loads a kernel only between
// others, and compiles one at a time.
const lull = 250 * time.Millisecond

// finishInLull has the final kernel take a draft's place, unless the query is gone or the device closed by then.
func (d *Device) finishInLull(loaded *module.Loaded, key module.Key, entry string) {
	before := d.Stats().Calls
	time.AfterFunc(lull, func() {
		q := key.Value()
		if q == nil || d.enter(refcount.AnyStripe) != nil {
			return
		}
		defer d.leave(refcount.AnyStripe)
		if now := d.Stats(); now.Calls > before || now.Running+now.Queued > 0 || d.finishing.Swap(true) {
			d.finishInLull(loaded, key, entry)
			return
		}
		defer d.finishing.Store(false)
		_ = crash.Catch(func() error { return loaded.Finish(d.driver, q, entry) }) // without it the draft serves on
	})
}
