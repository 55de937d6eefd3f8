package prompt

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/peterh/liner"
)

// Terminal reads from the user, until it is closed. Meanwhile an interrupt does not end the process.
func Terminal(completer *Completer) (_ *Reader, closeTerminal func() error) {
	editor, history := liner.NewLiner(), historyPath()
	editor.SetCtrlCAborts(true)
	editor.SetMultiLineMode(true)
	editor.SetTabCompletionStyle(liner.TabPrints)
	editor.SetWordCompleter(completer.Complete)
	if saved, err := os.ReadFile(history); err == nil {
		_, _ = editor.ReadHistory(bytes.NewReader(saved)) // what comes before a damaged line is kept
	}

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		for received := range signals {
			if received == syscall.SIGTERM {
				_ = editor.Close() // this gives the terminal its echo back
				os.Exit(1)
			}
		}
	}()

	line := func(continues bool) (string, error) {
		text, err := editor.Prompt(map[bool]string{false: "gfqlc> ", true: "  ...> "}[continues])
		if errors.Is(err, liner.ErrPromptAborted) {
			return "", errAborted
		}
		return text, err
	}
	remember := func(text string) {
		if !strings.Contains(text, "//") { // a comment would swallow the lines after it
			text = strings.ReplaceAll(text, "\n", " ")
		}
		for line := range strings.SplitSeq(text, "\n") {
			editor.AppendHistory(line)
		}
		if err := save(editor, history); err != nil {
			fmt.Fprintln(os.Stderr, "gfqlc: the history will not be saved:", err)
			history = ""
		}
	}
	return &Reader{line: line, remember: remember}, editor.Close
}

// historyPath returns "" if there is to be no file.
func historyPath() string {
	if path, set := os.LookupEnv("GFQLC_HISTORY"); set {
		return path
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "gfqlc", "history")
}

// save makes a file that only its owner can read, since queries hold data.
func save(editor *liner.State, path string) error {
	if path == "" {
		return nil
	}
	var lines bytes.Buffer
	_, _ = editor.WriteHistory(&lines) // a buffer does not fail
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, lines.Bytes(), 0o600)
}
