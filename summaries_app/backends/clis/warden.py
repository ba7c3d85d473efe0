"""Runs a command, and takes its whole process group down if the process that asked for it dies.

Run as `python warden.py LIFELINE FOLDER COMMAND...`, leading a new group. LIFELINE is the reading end of a
pipe that nobody writes to: the kernel closes the other end when its holder dies, even by `kill -9`.
"""

import os
import shutil
import signal
import subprocess
import sys
import threading


def watch(lifeline: int, child: subprocess.Popen[bytes], folder: str, ending: threading.Lock) -> None:
    os.read(lifeline, 1)
    with ending:
        child.kill()
        shutil.rmtree(folder, ignore_errors=True)
        os.killpg(0, signal.SIGKILL)


def main(lifeline: str, folder: str, *command: str) -> int:
    try:
        child = subprocess.Popen(command)
    except OSError as error:
        print(error, file=sys.stderr)
        return 127
    ending = threading.Lock()
    threading.Thread(target=watch, args=(int(lifeline), child, folder, ending), daemon=True).start()
    status = child.wait()
    with ending:
        # A helper that it left behind would hold the output open.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.killpg(0, signal.SIGTERM)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
