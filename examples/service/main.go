// Command service keeps a graph of payments on a GPU. Over HTTP it takes accounts and transfers, and answers questions
// about risk while the graph changes. It saves the graph now and then and when it is stopped, and starts from that file.
//
// It has no authentication, so it listens only on loopback. README.md lists its requests.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

type config struct {
	graph              string
	saveEvery, timeout time.Duration
	callMemory         int64
	resident           bool
}

func main() {
	var c config
	port := flag.Int("port", 8080, "the `port` on 127.0.0.1")
	flag.StringVar(&c.graph, "graph", "payments.graph", "the `file` to start from, if it exists, and to save to")
	flag.DurationVar(&c.saveEvery, "save-every", 10*time.Second, "how often to save; a crash loses the changes since then")
	flag.DurationVar(&c.timeout, "timeout", 30*time.Second, "the most time for a request")
	flag.Int64Var(&c.callMemory, "call-memory", 1<<30, "the most `bytes` for one query")
	flag.BoolVar(&c.resident, "resident", false, "keep a kernel on the device, so that calls need no launch")
	flag.Parse()
	if c.saveEvery <= 0 || c.timeout <= 0 {
		log.Fatal("-save-every and -timeout must be above zero")
	}
	if err := run(c, *port); err != nil {
		log.Fatal(err)
	}
}

func run(c config, port int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return err
	}
	s, err := open(ctx, c)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	log.Printf("serving at http://%s on the %s", listener.Addr(), s.device.Info().Name)
	return errors.Join(s.serve(ctx, listener), s.close())
}

// serve returns once the context has ended and all requests have their answers.
func (s *service) serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s.routes(), ReadTimeout: s.timeout, WriteTimeout: 2 * s.timeout}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	for saving := time.Tick(s.saveEvery); ; {
		select {
		case <-saving:
			if err := s.save(context.WithoutCancel(ctx)); err != nil {
				log.Printf("saving: %v", err) // the earlier file is whole, and the next tick tries again
			}
		case err := <-failed:
			return err
		case <-ctx.Done():
			return server.Shutdown(context.WithoutCancel(ctx))
		}
	}
}
