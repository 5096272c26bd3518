"""The only system calls that a worker may make. Every other one fails with EPERM.

Left out on purpose: sockets, new processes, signals, tracing, links, changes of limits, and all
that can allocate freely outside the address space (shared memory, memfd, a larger pipe).

Changes of mode, owner and time, and locks on files, are never made either. They report success,
because `shutil.copy` and SQLite would otherwise fail, and no worker shares a file that it writes.
"""

import ctypes
import errno
import fcntl
import os
import signal
import struct
import tempfile

import pyseccomp as seccomp

ALLOWED = """
    access brk chdir clock_getres clock_gettime clock_nanosleep close dup dup2 dup3 exit exit_group
    faccessat faccessat2 fdatasync fstat fsync ftruncate futex getcwd getdents64 getegid geteuid
    getgid getitimer getpid getppid getrandom getrlimit getrusage gettid gettimeofday getuid
    lseek lstat madvise mmap mprotect mremap msync munmap nanosleep newfstatat pause pipe pipe2 poll
    ppoll pread64 pselect6 pwrite64 read readlink readlinkat readv rename renameat restart_syscall
    rmdir rseq rt_sigaction rt_sigprocmask rt_sigreturn sched_getaffinity sched_yield select
    set_robust_list sigaltstack stat statx sysinfo time times uname unlink unlinkat write writev
"""
IGNORED = "chmod chown fchmod fchmodat fchown fchownat flock"
NOT_SUPPORTED = "flistxattr listxattr llistxattr"
FCNTL_COMMANDS = fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_GETFL, fcntl.F_GETLK, fcntl.F_SETFD
CLONE_THREAD = 0x10000
PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 22, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION_3 = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)
_prctl, _capset = _libc.prctl, _libc.capset
_prctl.argtypes = ctypes.c_int, ctypes.c_ulong, ctypes.c_char_p, ctypes.c_ulong, ctypes.c_ulong


def _masked(argument: int, mask: int, value: int) -> seccomp.Arg:
    return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)


class Filter:
    """Made once, since making it costs more than a fork."""

    def __init__(self) -> None:
        self._code = ctypes.create_string_buffer(bpf := _compiled())
        self._program = struct.pack("HP", len(bpf) // 8, ctypes.addressof(self._code))

    def install(self) -> None:
        _checked(_prctl(PR_SET_NO_NEW_PRIVS, 1, None, 0, 0))
        _checked(_prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, self._program, 0, 0))


def _compiled() -> bytes:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for name in ALLOWED.split():
        rules.add_rule(seccomp.ALLOW, name)
    _ignore_changes(rules)
    # Before its third version, Landlock misses the truncation of a file opened only to read.
    for name, flags in (("open", 1), ("openat", 2)):
        for mask, value in ((os.O_TRUNC, 0), (3, os.O_WRONLY), (3, os.O_RDWR)):
            rules.add_rule(seccomp.ALLOW, name, _masked(flags, mask, value))
    # A folder that its owner cannot enter could be neither measured nor removed.
    for name, mode in (("mkdir", 1), ("mkdirat", 2)):
        rules.add_rule(seccomp.ALLOW, name, _masked(mode, 0o700, 0o700))
    # Other commands can lock a file, or have the kernel signal another process.
    for command in FCNTL_COMMANDS:
        rules.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
    rules.add_rule(seccomp.ALLOW, "prlimit64", *(seccomp.Arg(i, seccomp.EQ, 0) for i in (0, 2)))
    # Threads die with the worker. A filter cannot read clone3's flags, so libc must use clone.
    rules.add_rule(seccomp.ALLOW, "clone", _masked(0, CLONE_THREAD, CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    rules.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl")  # The answer on which Python falls back.
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def _ignore_changes(rules: seccomp.SyscallFilter) -> None:
    does_nothing = seccomp.ERRNO(0)
    for name in IGNORED.split():
        rules.add_rule(does_nothing, name)
    for name in NOT_SUPPORTED.split():
        rules.add_rule(seccomp.ERRNO(errno.ENOTSUP), name)
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):
        rules.add_rule(does_nothing, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
    # `Path.touch` gives no times, and makes the file only if this call fails.
    rules.add_rule(does_nothing, "utimensat", seccomp.Arg(2, seccomp.NE, 0))


def _checked(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def die_with_parent() -> None:
    _checked(_prctl(PR_SET_PDEATHSIG, signal.SIGKILL, None, 0, 0))


def drop_capabilities() -> None:
    _checked(_capset(struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24)))
