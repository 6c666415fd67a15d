"""What a command or a long-lived process costs."""

import re
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# Work that takes this many seconds in all is not repeated further.
PATIENCE = 10


@dataclass
class Cost:
    milliseconds: float
    mebibytes: float | None = None


def best_time(action: Callable[[], object], runs: int, before: Callable = lambda: None) -> float:
    """In milliseconds. `before` prepares each run, and is not timed."""
    times: list[float] = []
    while len(times) < runs and sum(times) < PATIENCE:
        before()
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times) * 1000


def command(words: list, directory: Path, runs: int) -> Cost | None:
    """`None` if the command fails. Status 1 stands for findings, and is no failure."""
    quiet = {"cwd": directory, "stdout": subprocess.DEVNULL}
    # A child of this process would count this process's memory as its own.
    first = subprocess.run(["time", "--format=%M", *words], stderr=subprocess.PIPE, **quiet)
    if first.returncode > 1:
        return None
    elapsed = best_time(lambda: subprocess.run(words, stderr=subprocess.DEVNULL, **quiet), runs)
    return Cost(elapsed, int(first.stderr.split()[-1]) / 1024)


def peak_memory(process: subprocess.Popen) -> float:
    """In MiB, so far."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def wait_until_idle(process: subprocess.Popen) -> None:
    """Waits for the work that a process does after it has answered."""

    def is_busy() -> bool:
        try:
            threads = Path(f"/proc/{process.pid}/task").glob("*/stat")
            return any(stat.read_text().rpartition(") ")[2][0] in "RD" for stat in threads)
        except OSError:
            return True

    quiet_polls = 0
    while quiet_polls < 10:
        time.sleep(0.01)
        quiet_polls = 0 if is_busy() else quiet_polls + 1
