package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"time"
)

// process is a program that takes a JSON value on each line of its input, and replies likewise. It ends with its input.
type process struct {
	cmd     *exec.Cmd
	input   io.WriteCloser
	replies *json.Decoder
	late    atomic.Bool
	// abandoned says that it was ended on purpose, which is no failure.
	abandoned bool
}

var errEnded = errors.New("the process ended")

func startProcess(ctx context.Context, environment []string, name string, args ...string) (*process, error) {
	p := &process{cmd: exec.CommandContext(ctx, name, args...)}
	p.cmd.Env, p.cmd.Stderr = append(os.Environ(), environment...), os.Stderr
	dieWithParent(p.cmd)
	output, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.replies = json.NewDecoder(output)
	if p.input, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *process) exchange(request, reply any) error {
	if err := json.NewEncoder(p.input).Encode(request); err != nil {
		return err
	}
	return p.receive(reply)
}

func (p *process) receive(reply any) error {
	err := p.replies.Decode(reply)
	if errors.Is(err, io.EOF) {
		return errEnded
	}
	return err
}

// killAfter ends the process unless the function that it returns is called in time.
func (p *process) killAfter(limit time.Duration) (spare func() bool) {
	return time.AfterFunc(limit, func() {
		p.late.Store(true)
		_ = p.cmd.Process.Kill() // it fails only if the process has ended
	}).Stop
}

// Close waits for the process to end.
func (p *process) Close() error {
	defer p.killAfter(10 * time.Second)()
	_ = p.input.Close() // Wait says more
	err := p.cmd.Wait()
	if p.abandoned {
		return nil
	}
	if err != nil && p.late.Load() {
		return fmt.Errorf("out of time: %w", err)
	}
	return err
}
