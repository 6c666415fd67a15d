"""The tables, in Markdown. Each prints its rows as they are measured."""

import re
import shlex
import statistics
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from . import live, measure, projects
from .measure import Cost

CHECK_FORMATS = ["human", "concise", "json", "sarif", "github", "gitlab", "junit", "pypi"]
GRAPH_FORMATS = ["text", "json", "dot", "mermaid"]
COMMANDS = [
    *(f"check --format {name}" for name in CHECK_FORMATS),
    "check --diff",
    *(f"graph --format {name}" for name in GRAPH_FORMATS),
    "graph --options",
    "generate --check",
    "daemon",
]

# Each kind of generated project, with its smaller size.
KINDS = [(projects.targets, 1000), (projects.options, 200), (projects.items, 1000)]
GROWTH, ALLOWED_GROWTH = 10, 12

SUMMARIES: dict[str, Callable[[Sequence[float]], float]] = {
    "geometric mean": statistics.geometric_mean,
    "worst": min,
}


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}"


def spelt(cost: Cost | None) -> str:
    if cost is None:
        return "–"
    memory = f" ({number(cost.mebibytes)})" if cost.mebibytes else ""
    return number(cost.milliseconds) + memory


def command_cost(options: Namespace, command: str, project: Path) -> Cost | None:
    if command == "daemon":
        return live.daemon(options.bin, project, options.watch)
    return measure.command([options.bin, *command.split()], project, options.watch)


def editor_costs(options: Namespace, project: Path) -> dict[str, Cost]:
    return live.server([options.bin, "lsp"], project, options.watch)


def peers(options: Namespace) -> None:
    """A whole check, beside two tools that read the syntax of the same listfiles."""
    heading("Whole check, ms (MiB)", "cmakelint", "PyPI's cmakelint", "`cmakefmt --check`")
    ratios = []
    for project in options.projects:
        found = [*project.rglob("CMakeLists.txt"), *project.rglob("*.cmake")]
        files = [path.relative_to(project) for path in found if path.is_file()]
        commands = [
            [options.bin, "."],
            [options.peers / "cmakelint", "--config=None", *files],
            [options.peers / "cmakefmt", "--check", "--keep-going", *files],
        ]
        ours, *others = [measure.command(words, project, options.watch) for words in commands]
        row(project.name, *map(spelt, [ours, *others]))
        if ours and all(others):
            ratios.append([other.milliseconds / ours.milliseconds for other in others if other])
    for name, summary in SUMMARIES.items():
        speeds = [f"{summary(column):.2f}x" for column in zip(*ratios)]
        row(f"cmakelint's speed against each: {name} of {len(ratios)}", "", *speeds)


def commands(options: Namespace) -> None:
    """Each command and format. The daemon's time is from a save to its report."""
    heading("Command, ms (MiB)", *(project.name for project in options.projects))
    for command in filter(re.compile(options.only).search, COMMANDS):
        costs = [command_cost(options, command, project) for project in options.projects]
        row(f"`{command}`", *map(spelt, costs))


def editor(options: Namespace) -> None:
    """Each request of an editor, beside another server if one is given."""
    columns = {}
    for project in options.projects:
        columns[project.name] = editor_costs(options, project)
        if options.peer_server:
            words = shlex.split(options.peer_server)
            costs = live.server(words, project, options.watch)
            columns[f"{project.name}, {Path(words[0]).name}"] = costs
    heading("Editor, ms (MiB)", *columns)
    for name in dict.fromkeys(name for costs in columns.values() for name in costs):
        row(name, *(spelt(costs.get(name)) for costs in columns.values()))


def scaling(options: Namespace) -> None:
    """How each cost grows with ten times the work. Growth past the allowance is bold."""
    for kind, size in KINDS:
        sizes = [size, size * GROWTH]
        labels = [f"{size:,} {kind.__name__}" for size in sizes]
        heading("Work, ms (MiB)", *labels, "Growth")
        for name, small, large in scaled_costs(options, kind, sizes):
            row(name, spelt(small), spelt(large), growth(small, large))


def scaled_costs(
    options: Namespace, kind: Callable[[int], projects.Files], sizes: list[int]
) -> Iterator[tuple[str, Cost | None, Cost | None]]:
    def is_wanted(work: str) -> bool:
        return bool(re.search(options.only, f"{kind.__name__} {work}"))

    with tempfile.TemporaryDirectory() as scratch:
        bare, packaged = (
            [projects.write(Path(scratch, f"{size}-{how}"), kind(size), how) for size in sizes]
            for how in (False, True)
        )
        for command in filter(is_wanted, COMMANDS):
            pair = bare if command.startswith("generate") else packaged
            before, after = (command_cost(options, command, project) for project in pair)
            yield f"`{command}`", before, after
        if is_wanted("editor"):
            small, large = (editor_costs(options, project) for project in packaged)
            yield from ((name, small[name], large.get(name)) for name in small)


def growth(small: Cost | None, large: Cost | None) -> str:
    if small is None or large is None:
        return "–"

    def factor(before: float, after: float) -> str:
        text = f"{after / before:.1f}x"
        return f"**{text}**" if after / before > ALLOWED_GROWTH else text

    time = factor(small.milliseconds, large.milliseconds)
    if small.mebibytes and large.mebibytes:
        return f"{time} ({factor(small.mebibytes, large.mebibytes)})"
    return time
