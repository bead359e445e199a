//go:build unix

package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
)

const (
	// maxSweeps bounds the chase after processes that fork as fast as they are killed.
	maxSweeps = 10
	// fewForks is too few for process ids to have gone full circle.
	fewForks = 200
)

// killMarked kills each process with mark in its environment. It finds none on a system without /proc.
// The first to have the mark was first, which started when the count of forks was forksBefore.
func killMarked(mark string, first, forksBefore int) {
	for range maxSweeps {
		found := false
		for _, pid := range suspects(first, lastPid(), forks()-forksBefore) {
			environ, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ") // unreadable if it is not ours
			if bytes.Contains(environ, []byte(mark)) {
				found = true
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
		if !found {
			return
		}
	}
}

// suspects returns the ids that a descendant of first may have. Ids are given out in order, so
// after only a few forks those up to last are enough. In any doubt it returns every process.
func suspects(first, last, forked int) (pids []int) {
	if 0 < forked && forked <= fewForks && first <= last && last-first <= fewForks {
		for pid := first + 1; pid <= last; pid++ {
			pids = append(pids, pid)
		}
		return pids
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// forks counts the processes and threads started since boot, and lastPid is the id of the latest.
// Both are 0 where the system does not say.
func forks() int   { return numberAfter("/proc/stat", "\nprocesses ") }
func lastPid() int { return numberAfter("/proc/sys/kernel/ns_last_pid", "") }

func numberAfter(file, label string) int {
	data, _ := os.ReadFile(file)
	_, rest, _ := strings.Cut(string(data), label)
	line, _, _ := strings.Cut(rest, "\n")
	number, _ := strconv.Atoi(line)
	return number
}
