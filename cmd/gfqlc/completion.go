package main

import "fmt"

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"The shell: bash, zsh or fish."`
}

// Each script has the shell call gfqlc with the line in COMP_LINE, which kongplete answers. File names are left to the shell.
const bashCompletion = "complete -o default -C gfqlc gfqlc"

var completionScripts = map[string]string{
	"bash": bashCompletion,
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion,
	"fish": `complete -c gfqlc -a '(COMP_LINE=(commandline -cp) gfqlc)'`,
}

func (c *completionCommand) Run() error {
	_, err := fmt.Println(completionScripts[c.Shell])
	return err
}
