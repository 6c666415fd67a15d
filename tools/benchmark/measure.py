"""What a command or a long-lived process costs."""

import ctypes
import re
import resource
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

# Work that takes this many milliseconds in all is not repeated further.
PATIENCE = 10_000

Action = Callable[[], object]
Process = subprocess.Popen[bytes]
Words = Sequence[str | Path]


@dataclass
class Cost:
    milliseconds: float
    mebibytes: float | None = None


@dataclass
class Stopwatch:
    runs: int
    # Whether to count processor time, which other work on the machine disturbs less.
    counts_cpu: bool

    def now(self, process: Process | None) -> float:
        if not self.counts_cpu:
            return time.perf_counter()
        if process is None:
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            return usage.ru_utime + usage.ru_stime
        clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(clock))
        return time.clock_gettime(clock.value)

    def once(self, action: Action, process: Process | None = None) -> float:
        """The milliseconds that `process` takes, or else the children that `action` runs."""
        start = self.now(process)
        action()
        return (self.now(process) - start) * 1000

    def best(
        self,
        action: Action,
        process: Process | None = None,
        before: Action = lambda: None,
    ) -> float:
        """The least of several times. `before` prepares each run, and is not timed."""
        times: list[float] = []
        while len(times) < self.runs and sum(times) < PATIENCE:
            before()
            times.append(self.once(action, process))
        return min(times)


def command(words: Words, directory: Path, watch: Stopwatch) -> Cost | None:
    """`None` if the command fails. Status 1 stands for findings, and is no failure."""

    def run(line: Words, stderr: int) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            line, cwd=directory, stdout=subprocess.DEVNULL, stderr=stderr, check=False
        )

    # A child of this process would count this process's memory as its own.
    first = run(["time", "--format=%M", *words], subprocess.PIPE)
    if first.returncode > 1:
        return None
    elapsed = watch.best(lambda: run(words, subprocess.DEVNULL))
    return Cost(elapsed, int(first.stderr.split()[-1]) / 1024)


def peak_memory(process: Process) -> float:
    """In MiB, so far."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def wait_until_idle(process: Process) -> None:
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
