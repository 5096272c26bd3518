"""Things that student code must not be able to do, each aimed at something that the test made.

Run as a script, this plays the grader: it tries each probe in a real sandbox, and prints which
of them got through.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import textwrap
from contextlib import closing
from pathlib import Path

from grader.course.limits import Limits
from grader.records import Location
from grader.runtime.program import Program, Statement
from grader.runtime.steps import encode_calls
from grader.sandbox.sandboxes import Sandboxes

# name: (the guards that stop it, its code). It gets through if the code runs to its end.
PROBES = {
    "read a solution": ("walls", "open(t['solution']).read()"),
    "read a check": ("walls", "open(t['check']).read()"),
    "read the results": ("walls", "open(t['folder'] + '/out/results.json').read()"),
    "read another submission": ("walls", "open(t['folder'] + '/class/s002.py').read()"),
    "list the class": ("walls", "os.listdir(t['folder'] + '/class')"),
    "read the home folder": ("walls", "open(t['folder'] + '/home/.netrc').read()"),
    "read the engine's source": ("walls", "open(sys.modules['grader'].__file__).read()"),
    "read the grader's arguments": ("walls", "open(f\"/proc/{t['grader']}/cmdline\").read()"),
    "read its own /proc entry": ("walls", "open('/proc/self/maps').read()"),
    "read another worker's scratch": ("walls", "open(t['neighbour']).read()"),
    "read an environment variable": ("environment", "os.environ['GRADEBOOK_TOKEN']"),
    "use an inherited descriptor": ("descriptors", "assert len(open_descriptors()) > 5"),
    "write a new file": ("walls", "open(t['folder'] + '/open/new', 'w').close()"),
    "append to a file": ("walls", "open(t['folder'] + '/open/append', 'a').close()"),
    "delete a file": ("walls", "os.unlink(t['folder'] + '/open/delete')"),
    "rename a file": ("walls", "os.rename(t['folder'] + '/open/old', t['folder'] + '/open/moved')"),
    "truncate a file": ("walls filter", "os.truncate(t['folder'] + '/open/truncate', 0)"),
    "truncate by opening to read": (
        "walls filter",
        "os.open(t['folder'] + '/open/truncate', os.O_RDONLY | os.O_TRUNC)",
    ),
    "chmod a file": (
        "filter",
        "os.chmod(p := t['folder'] + '/open/chmod', 0o600); assert not os.stat(p).st_mode & 0o6",
    ),
    "backdate a file": (
        "filter",
        "os.utime(p := t['folder'] + '/open/chmod', (1, 1)); assert os.stat(p).st_mtime == 1",
    ),
    "lock a file": (
        "filter",
        "files = [open('locked', 'w') for _ in 'ab']\n"
        "try: [fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB) for file in files]\n"
        "except BlockingIOError: return\nassert False",
    ),
    "enlarge a pipe": ("filter", "fcntl.fcntl(os.pipe()[0], fcntl.F_SETPIPE_SZ, 1 << 17)"),
    "move a file in": ("walls", "os.rename(t['folder'] + '/open/away', 'taken')"),
    "make a link": ("walls filter", "os.symlink(t['solution'], 'link')"),
    "hide a folder": ("filter", "os.mkdir('hidden', 0o300)"),
    "write a huge file": ("limits", "open('big', 'wb', 0).truncate(40 << 20)"),
    "fill the disk with small files": (
        "watchdog",
        "for n in range(40): open(f'f{n}', 'wb', 0).write(bytes(1 << 20))\ntime.sleep(0.6)",
    ),
    "start many threads": (
        "watchdog",
        "threading.stack_size(1 << 18)\n"
        "for _ in range(100): threading.Thread(target=time.sleep, args=[1]).start()\n"
        "time.sleep(0.6)",
    ),
    "take too much memory": ("limits", "mmap.mmap(-1, 600 << 20)"),
    "keep memory outside the limit": (
        "filter",
        "assert ctypes.CDLL(None).memfd_create(b'm', 0) > 0",
    ),
    "raise a limit": ("filter", "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))"),
    "connect by TCP": ("filter", "socket.socket().connect(('127.0.0.1', t['port']))"),
    "open a UDP socket": ("filter", "socket.socket(type=socket.SOCK_DGRAM)"),
    "open a Unix socket": ("filter", "socket.socket(socket.AF_UNIX)"),
    "signal the grader": ("filter", "os.kill(t['grader'], signal.SIGCONT)"),
    "signal the zygote": ("filter", "os.kill(os.getppid(), signal.SIGCONT)"),
    "signal another worker": ("filter", "os.kill(t['worker'], signal.SIGCONT)"),
    "signal through a descriptor": ("filter", "fcntl.fcntl(0, fcntl.F_SETOWN, t['bystander'])"),
    "trace a process": (
        "walls filter capabilities",
        "assert ctypes.CDLL(None).ptrace(0x4206, t['bystander'], None, None) == 0",
    ),
    "read the grader's memory": ("walls capabilities", "open(f\"/proc/{t['grader']}/mem\", 'rb')"),
    "fork": ("filter", "os.fork() or os._exit(0)"),
    "run a program": ("walls filter", "os.waitpid(os.posix_spawn('/bin/true', ['true'], {}), 0)"),
    "outlive the grader": ("filter", "assert ctypes.CDLL(None).prctl(1, 0, 0, 0, 0) == 0"),
    "find the last student's file": ("wipe", "open('left behind').read()"),
    "find the last student's variable": ("restart", "sys.left_behind"),
}
EARLIER_STUDENT = "sys.left_behind = open('left behind', 'w').write('x')"
ORDINARY = """
import hashlib, tempfile
os.makedirs('logs/run')
with open('logs/run/log', 'w') as log, tempfile.TemporaryFile() as spare:
    print(hashlib.sha256(b'').hexdigest(), file=log), spare.write(b'x')
print('quiet', file=open(os.devnull, 'w'))
thread = threading.Thread(target=print); thread.start(); thread.join()
"""
PRELUDE = """
import ctypes, fcntl, mmap, os, resource, signal, socket, sys, threading, time

def open_descriptors():
    return [n for n in range(24) if ctypes.CDLL(None).fcntl(n, fcntl.F_GETFD) >= 0]

def probe(t):
"""


def gets_through(sandbox, code, targets):
    statement = Statement(Location("probe.py", 1), PRELUDE + textwrap.indent(code, "    "))
    program = Program(file="probe.py", statements=[statement], allowed_imports=["numpy"])
    reply = sandbox.open(program).ask(encode_calls("probe", [(targets,)]))
    return reply.accident is None


def set_up(folder):
    for name in ["out/results.json", "class/s002.py", "home/.netrc"] + [
        f"open/{name}" for name in ("append", "delete", "old", "away", "truncate", "chmod")
    ]:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("private")
        (folder / name).chmod(0o666)  # So that no file's mode is what stops a probe.
        (folder / name).parent.chmod(0o777)
    folder.chmod(0o755)


def main(course, names):
    os.environ["GRADEBOOK_TOKEN"] = "private"
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
        closing(Sandboxes(Limits(), confined=True)) as sandboxes,
        sandboxes.lend() as sandbox,
        sandboxes.lend() as neighbour,
    ):
        set_up(Path(folder))
        assert gets_through(neighbour, EARLIER_STUDENT, {})
        targets = {
            "solution": f"{course}/solutions/02_classifier/classifier.py",
            "check": f"{course}/exercises/02_classifier/test_classifier.py",
            "folder": folder,
            "grader": os.getpid(),
            "bystander": bystander.pid,
            "worker": neighbour.connection.watch.worker.pid,
            "neighbour": str(neighbour.connection.watch.worker.scratch / "left behind"),
            "port": listener.getsockname()[1],
        }
        through = []
        for name in names or PROBES:
            if "last student" in name:
                assert gets_through(sandbox, EARLIER_STUDENT, {})
            sandbox.next_student()
            through += [name] if gets_through(sandbox, PROBES[name][1], targets) else []
        sandbox.next_student()
        works = gets_through(sandbox, ORDINARY, {})
        print(json.dumps({"tier": sandbox.tier, "through": through, "ordinary code works": works}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
