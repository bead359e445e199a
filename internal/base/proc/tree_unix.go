//go:build unix

package proc

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// runTree runs cmd in a session of its own, where it cannot prompt at our terminal, and then kills
// what is left of it.
func runTree(cmd *exec.Cmd, feedInput func()) error {
	// Every descendant inherits the mark, whatever group or parent it comes to have.
	mark := "PRR_PROCESS_" + rand.Text() + "=1"
	cmd.Env = append(cmd.Environ(), mark)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// SIGTERM comes first, so that a program can end the children that only it knows of.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	// The guard starts first, so that the group is not left unwatched while it does.
	watch, dismiss := guard()
	defer dismiss()
	forksBefore := forks()
	if err := cmd.Start(); err != nil {
		return err
	}
	watch(cmd.Process.Pid)
	go feedInput()
	err := cmd.Wait()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails when the group is gone already
	killMarked(mark, cmd.Process.Pid, forksBefore)
	return err
}

// guardScript reads a group, and ends it when its input closes, which happens only if we die.
const guardScript = `read -r group || exit; read -r _; kill -s TERM -- "-$group"; sleep 1; kill -s KILL -- "-$group"`

// guard sees to it that a group ends even if we are killed outright. Without a shell it does nothing.
func guard() (watch func(group int), dismiss func()) {
	cmd := exec.Command("/bin/sh", "-c", guardScript, "prr-guard")
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return func(int) {}, func() {}
	}
	watch = func(group int) {
		_, _ = fmt.Fprintln(input, group) // fails only if the guard has been killed
	}
	return watch, func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // reports the kill
	}
}

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
