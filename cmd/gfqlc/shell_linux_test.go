package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func openTerminal(t *testing.T) (user, program *os.File) {
	user, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = user.Close() })
	raw, _ := user.SyscallConn()
	var number int
	_ = raw.Control(func(fd uintptr) {
		_ = unix.IoctlSetPointerInt(int(fd), unix.TIOCSPTLCK, 0)
		_ = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 200})
		number, _ = unix.IoctlGetInt(int(fd), unix.TIOCGPTN)
	})
	if program, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = program.Close() })
	return user, program
}

// awaitEditor waits until Ctrl-C is a key. The editor shows its prompt a moment before that, while it is still a signal.
func awaitEditor(t *testing.T, user *os.File) {
	raw, _ := user.SyscallConn()
	for start, isKey := time.Now(), false; !isKey; time.Sleep(time.Millisecond) {
		_ = raw.Control(func(fd uintptr) {
			mode, err := unix.IoctlGetTermios(int(fd), unix.TCGETS)
			isKey = err == nil && mode.Lflag&unix.ISIG == 0
		})
		if time.Since(start) > 30*time.Second {
			t.Fatal("the editor never took the keyboard")
		}
	}
}

func TestShellAtATerminal(t *testing.T) {
	user, program := openTerminal(t)
	history := filepath.Join(t.TempDir(), "history")
	cmd := exec.CommandContext(t.Context(), "gfqlc", "shell", socialDir, "--data", socialDir+"/data")
	cmd.Env = append(os.Environ(), "TERM=xterm", "NO_COLOR=1", "GFQLC_HISTORY="+history)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = program, program, program, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// press types some keys, and waits until the screen has shown some texts in their order.
	press := func(keys string, texts ...string) {
		t.Helper()
		_, _ = user.WriteString(keys)
		_ = user.SetReadDeadline(time.Now().Add(30 * time.Second))
		screen, piece := "", make([]byte, 4096)
		for _, text := range texts {
			for !strings.Contains(screen, text) {
				n, err := user.Read(piece)
				if screen += string(piece[:n]); err != nil {
					t.Fatalf("waiting for %q after %q: %v\n%s", text, keys, err, screen)
				}
			}
			_, screen, _ = strings.Cut(screen, text)
		}
	}
	const prompt = "gfqlc> "
	press("", prompt)
	press("MATCH (p:Pe\t {id: 1}) RETURN p.na\t;\r", "Amara", "ms to run", prompt)
	press("RETURN\r", "...> ")
	awaitEditor(t, user)
	press("\x03", prompt)
	for range 2 { // its warning shows that the query is about to run
		press(fmt.Sprintf("UNWIND range(1, 1000000) AS i UNWIND range(1, 1000000) AS j RETURN max(i %% j) = null AS x%d;\r", time.Now().UnixNano()), "G0803")
		press("\x03", "interrupted", prompt)
	}
	press("\x1b[A\x1b[A\x1b[A\r", "Amara", "ms to run", prompt)
	press("\x04")
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
	if saved, _ := os.ReadFile(history); !strings.HasPrefix(string(saved), "MATCH (p:Person {id: 1}) RETURN p.name;\n") {
		t.Errorf("the history is %q", saved)
	}
}
