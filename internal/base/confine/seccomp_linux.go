package confine

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// none is the number of a call that an architecture lacks.
const none = ^uint32(0)

// calls has the numbers that differ between architectures. request_key and keyctl are the two after add_key.
var calls = []struct{ architecture, addKey, socket, socketcall uint32 }{
	{unix.AUDIT_ARCH_X86_64, 248, 41, none}, {unix.AUDIT_ARCH_I386, 286, 359, 102},
	{unix.AUDIT_ARCH_AARCH64, 217, 198, none}, {unix.AUDIT_ARCH_ARM, 309, 281, none},
	{unix.AUDIT_ARCH_RISCV64, 217, 198, none}, {unix.AUDIT_ARCH_LOONGARCH64, 217, 198, none},
	{unix.AUDIT_ARCH_PPC64LE, 269, 326, 102}, {unix.AUDIT_ARCH_S390X, 278, 359, 102},
}

// denySystemCalls returns a seccomp filter that hides what no namespace does: the kernel's keyrings, and vsock,
// which leads to a virtual machine's host. io_uring and socketcall can make a socket whose kind a filter cannot see.
// On an architecture that it does not know, it lets nothing run.
func denySystemCalls() ([]byte, error) {
	const (
		load, mask, finish     = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_ALU | unix.BPF_AND, unix.BPF_RET
		ifEqual, ifAtLeast     = unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_JMP | unix.BPF_JGE
		callAt, architectureAt = 0, 4 // in struct seccomp_data
		argumentAt             = 16
		littleEndian           = 1 << 30 // in an architecture
		makeSocket             = 1       // socketcall's first argument
		ioUringSetup           = 425
		x32                    = 1 << 30 // marks the same calls when made with 32-bit pointers
		deny                   = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	)
	program := []unix.SockFilter{{Code: load, K: architectureAt}}
	for _, on := range calls {
		lowHalfAt := uint32(argumentAt)
		if on.architecture&littleEndian == 0 {
			lowHalfAt += 4
		}
		program = append(program, []unix.SockFilter{ // Jt and Jf say how many lines to skip
			{Code: ifEqual, K: on.architecture, Jf: 13},
			{Code: load, K: callAt},
			{Code: mask, K: ^uint32(x32)},
			{Code: ifAtLeast, K: on.addKey, Jf: 1},
			{Code: ifAtLeast, K: on.addKey + 3, Jf: 7},
			{Code: ifEqual, K: ioUringSetup, Jt: 6},
			{Code: ifEqual, K: on.socket, Jf: 2},
			{Code: load, K: lowHalfAt},
			{Code: ifEqual, K: unix.AF_VSOCK, Jt: 3, Jf: 4},
			{Code: ifEqual, K: on.socketcall, Jf: 3},
			{Code: load, K: lowHalfAt},
			{Code: ifEqual, K: makeSocket, Jf: 1},
			{Code: finish, K: deny},
			{Code: finish, K: unix.SECCOMP_RET_ALLOW},
		}...)
	}
	return binary.Append(nil, binary.NativeEndian, append(program, unix.SockFilter{Code: finish, K: deny}))
}
