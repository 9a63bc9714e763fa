"""Runs a program for as long as this process's standard input stays open.

The system closes that pipe when craftlab dies, however it dies, so the program cannot outlive it. Run as a script, with
one JSON argument: {"command": [...], "cleanup": [...], "grace": seconds}.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time


def main(command: list[str], cleanup: list[str], grace: float) -> int:
    released = threading.Event()

    def watch() -> None:
        while os.read(0, 4096):
            pass
        released.set()

    signal.signal(signal.SIGTERM, lambda *_: released.set())
    threading.Thread(target=watch, daemon=True).start()
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    while child.poll() is None and not released.is_set():
        time.sleep(0.05)
    if sys.platform == "win32" and child.poll() is None:  # there, a launcher's own children would live on
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True, check=False)
    child.terminate()
    try:
        child.wait(grace)
    except subprocess.TimeoutExpired:
        child.kill()
    if cleanup:
        subprocess.run(cleanup, stdin=subprocess.DEVNULL, timeout=grace, check=False)
    return child.wait()


if __name__ == "__main__":
    sys.exit(main(**json.loads(sys.argv[1])))
