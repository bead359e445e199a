//go:build unix

package proc

import (
	"crypto/rand"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// runTree runs cmd in a session of its own, where it cannot prompt at our terminal, and then kills
// what is left of it.
func runTree(cmd *exec.Cmd) error {
	// Every descendant inherits the mark, whatever group or parent it comes to have.
	mark := "PRR_PROCESS_" + rand.Text() + "=1"
	cmd.Env = append(cmd.Environ(), mark)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// SIGTERM comes first, so that a program can end the children that only it knows of.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	forksBefore := forks()
	if err := cmd.Start(); err != nil {
		return err
	}
	dismiss := guard(cmd.Process.Pid)
	defer dismiss()
	err := cmd.Wait()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails when the group is gone already
	killMarked(mark, cmd.Process.Pid, forksBefore)
	return err
}

// guardScript waits for its input to close, which happens only if we die, and then ends the group.
const guardScript = `read -r _; kill -s TERM -- "-$1"; sleep 1; kill -s KILL -- "-$1"`

// guard sees to it that a group ends even if we are killed outright. Without a shell it does nothing.
func guard(group int) (dismiss func()) {
	cmd := exec.Command("/bin/sh", "-c", guardScript, "prr-guard", strconv.Itoa(group))
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := cmd.StdinPipe(); err != nil || cmd.Start() != nil {
		return func() {}
	}
	return func() {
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
