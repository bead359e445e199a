package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// runTree runs cmd in a job, whose processes Windows ends when its handle closes, even by our death.
func runTree(cmd *exec.Cmd, feedInput func()) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(job)
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	if isBatch(cmd.Path) {
		system, err := windows.GetSystemDirectory()
		if err != nil {
			return err
		}
		// cmd.exe strips the first and the last quote. Were they an argument's, what checkBatch took for quoted would be bare.
		cmd.Path = filepath.Join(system, "cmd.exe")
		cmd.SysProcAttr.CmdLine = `cmd.exe /d /v:off /s /c "` + windows.ComposeCommandLine(cmd.Args) + `"`
	}
	cmd.Cancel = func() error { return windows.TerminateJobObject(job, 1) }
	if err := cmd.Start(); err != nil {
		return err
	}
	// A process that cannot join the job has ended already, or is killed alone after WaitDelay.
	_ = cmd.Process.WithHandle(func(handle uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(handle))
	})
	go feedInput()
	return cmd.Wait()
}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
