"""The NPC half imports nothing that Windows or macOS lacks.

Libraries know their own systems, so they are loaded first, as they are. craftlab is then loaded again on a stand-in
for each other system: its `sys.platform`, without the modules and names that Python's docs do not list for it.
"""

import importlib
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

HALF = ("core", "js", "body", "server", "npc", "diagnose", "dashboard", "cli")
NOT_ON_MACOS = {
    None: "evdev jeepney mss Xlib spwd",
    os: "sched_getaffinity sched_setaffinity memfd_create eventfd pidfd_open pipe2 posix_fallocate fdatasync",
    signal: "SIGRTMIN SIGPWR pidfd_send_signal sigtimedwait",
    socket: "SO_PEERCRED AF_NETLINK TCP_KEEPIDLE",
}
NOT_ON_WINDOWS = {
    None: "fcntl grp posix pty pwd readline resource syslog termios tty curses",
    os: "fork killpg setsid setpgid getpgid getuid geteuid chown mkfifo nice statvfs uname getloadavg sysconf "
    "O_DIRECTORY O_NOFOLLOW O_NONBLOCK O_CLOEXEC WNOHANG",
    signal: "SIGHUP SIGKILL SIGSTOP SIGCONT SIGPIPE SIGCHLD SIGALRM SIGUSR1 SIGQUIT alarm setitimer pthread_sigmask",
    socket: "AF_UNIX",
}


def import_the_half():
    source = Path(importlib.import_module("craftlab").__file__).parent
    files = [file for package in HALF for file in sorted((source / package).rglob("*.py"))]
    for file in files:
        parts = file.relative_to(source.parent).with_suffix("").parts
        try:
            importlib.import_module(".".join(parts).removesuffix(".__init__"))
        except ModuleNotFoundError as error:
            if error.name.partition(".")[0] != "ray":
                raise
    return len(files)


def become(system, lacking):
    for name in list(sys.modules):
        if name.startswith("craftlab") and not name.startswith("craftlab.combat"):  # numba takes its types only once
            del sys.modules[name]
    sys.platform = system
    for owner, names in lacking.items():
        for name in names.split():
            if owner:
                vars(owner).pop(name, None)
            else:
                sys.modules.update(dict.fromkeys([name, *(it for it in sys.modules if it.startswith(f"{name}."))]))


def test_the_npc_half_imports_on_macos_and_windows():
    done = subprocess.run([sys.executable, __file__], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 150


if __name__ == "__main__":
    sys.modules["ray"] = None  # it must never be loaded before it is confined
    import_the_half()
    become("darwin", NOT_ON_MACOS)
    import_the_half()
    become("win32", NOT_ON_WINDOWS)  # it also lacks all that macOS does
    print(import_the_half(), flush=True)
    os._exit(0)  # libraries' exit handlers would miss what was removed
