"""Runs a command behind a pipe that is slow, noisy or breaks: relay.py [NAME=VALUE...] -- COMMAND

delay=SECONDS    each way
cut_after=LINES  closes both ways in the middle of the next line that the command writes
cut_at=SECONDS   the same by the clock
freeze=FILE      passes nothing more, and closes nothing, once FILE exists
noise=TEXT       goes before each line that the command writes
count=FILE       gets the number of bytes that went to the command
"""

import os
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path

end = sys.argv.index("--")
settings = dict(word.split("=", 1) for word in sys.argv[1:end])
command = subprocess.Popen(sys.argv[end + 1 :], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def start(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()


def delayed(read):
    chunks = queue.Queue()

    def fill():
        for chunk in iter(read, b""):
            chunks.put((time.monotonic(), chunk))
        chunks.put((time.monotonic(), b""))

    start(fill)
    while True:
        read_at, chunk = chunks.get()
        time.sleep(max(0, read_at + float(settings.get("delay", 0)) - time.monotonic()))
        if "freeze" in settings and Path(settings["freeze"]).exists():
            threading.Event().wait()
        if not chunk:
            return
        yield chunk


def pass_in():
    count = 0
    for chunk in delayed(lambda: os.read(0, 1 << 16)):
        count += len(chunk)
        if "count" in settings:
            Path(settings["count"]).write_text(str(count))
        command.stdin.write(chunk)
        command.stdin.flush()
    command.stdin.close()


start(pass_in)
if "cut_at" in settings:
    start(lambda: time.sleep(float(settings["cut_at"])) or os._exit(255))
is_by_line = "noise" in settings or "cut_after" in settings
read_out = command.stdout.readline if is_by_line else command.stdout.read1
for number, line in enumerate(delayed(read_out)):
    is_last = str(number) == settings.get("cut_after")
    sys.stdout.buffer.write(settings.get("noise", "").encode())
    sys.stdout.buffer.write(line[: len(line) // 2] if is_last else line)
    sys.stdout.buffer.flush()
    if is_last:
        os._exit(255)
os._exit(command.wait())
