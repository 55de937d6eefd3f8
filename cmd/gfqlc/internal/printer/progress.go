package printer

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/gfqlc/gfqlc/internal/progress"
)

const (
	// quietTime keeps a quick load from flashing a bar.
	quietTime = 300 * time.Millisecond
	frameTime = 100 * time.Millisecond
	barWidth  = 24
)

// Progress draws a meter on one line of a terminal until stop, which wipes it. It needs no control code but CR.
func Progress(terminal io.Writer, meter *progress.Meter) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		drawn := ""
		for wait := quietTime; ; wait = frameTime {
			select {
			case <-time.After(wait):
				if line := progressLine(meter.State()); line != drawn {
					fmt.Fprintf(terminal, "\r%-*s", len(drawn), line)
					drawn = line
				}
			case <-stopping:
				if drawn != "" {
					fmt.Fprintf(terminal, "\r%*s\r", len(drawn), "")
				}
				return
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

func progressLine(s progress.State) string {
	if s.Total == 0 {
		return s.Stage
	}
	share := min(1, float64(s.Done)/float64(s.Total))
	return fmt.Sprintf("%s [%-*s] %3.0f%% of %.1f MiB",
		s.Stage, barWidth, strings.Repeat("=", int(share*barWidth)), 100*share, float64(s.Total)/(1<<20))
}
