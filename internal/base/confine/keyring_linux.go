package confine

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// addKey has the number of add_key on each architecture. request_key and keyctl are the next two.
var addKey = []struct{ architecture, call uint32 }{
	{unix.AUDIT_ARCH_X86_64, 248}, {unix.AUDIT_ARCH_I386, 286}, {unix.AUDIT_ARCH_AARCH64, 217}, {unix.AUDIT_ARCH_ARM, 309},
	{unix.AUDIT_ARCH_RISCV64, 217}, {unix.AUDIT_ARCH_LOONGARCH64, 217}, {unix.AUDIT_ARCH_PPC64LE, 269}, {unix.AUDIT_ARCH_S390X, 278},
}

// denyKeyrings returns a seccomp filter that hides the kernel's keyrings, which no namespace does.
// On an architecture that it does not know, it lets nothing run.
func denyKeyrings() ([]byte, error) {
	const (
		load, mask, finish     = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_ALU | unix.BPF_AND, unix.BPF_RET
		ifEqual, ifAtLeast     = unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_JMP | unix.BPF_JGE
		callAt, architectureAt = 0, 4    // in struct seccomp_data
		x32                    = 1 << 30 // marks the same calls when made with 32-bit pointers
		deny                   = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	)
	program := []unix.SockFilter{{Code: load, K: architectureAt}}
	for _, on := range addKey {
		program = append(program, []unix.SockFilter{ // Jt and Jf say how many lines to skip
			{Code: ifEqual, K: on.architecture, Jf: 6},
			{Code: load, K: callAt},
			{Code: mask, K: ^uint32(x32)},
			{Code: ifAtLeast, K: on.call, Jf: 2},
			{Code: ifAtLeast, K: on.call + 3, Jt: 1},
			{Code: finish, K: deny},
			{Code: finish, K: unix.SECCOMP_RET_ALLOW},
		}...)
	}
	return binary.Append(nil, binary.NativeEndian, append(program, unix.SockFilter{Code: finish, K: deny}))
}
