"""Times the two long-lived faces of the tool: the daemon, and a language server."""

import itertools
import json
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any

from .measure import Cost, Process, Stopwatch, Words, peak_memory, wait_until_idle

# A process that has not given the awaited answers by then is ended, which fails the benchmark.
MAX_SECONDS = 300

# What is added to a listfile, with a new word for `{}` each time.
COMMENT = "\n# {}\n"
SYNTAX_ERROR = "\nmessage({}\n"
FLAG = "\nadd_compile_options(-D{})\n"
# Its finding names the word, and takes an analysis of the project.
DEFECT = "\nif({}-NOTFOUND)\nendif()\n"


Message = dict[str, Any]


@dataclass
class Child:
    process: Process
    input: IO[bytes]
    output: IO[bytes]


@contextmanager
def started(words: Words, directory: Path) -> Iterator[Child]:
    with Popen(words, cwd=directory, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as process:
        assert process.stdin and process.stdout
        watchdog = threading.Timer(MAX_SECONDS, process.kill)
        watchdog.start()
        try:
            yield Child(process, process.stdin, process.stdout)
        finally:
            watchdog.cancel()
            process.kill()


def daemon(program: Path, project: Path, watch: Stopwatch) -> Cost:
    """From a save of the top listfile to the report of its new finding, in a copy."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, project.name)
        shutil.copytree(project, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        listfile = copy / "CMakeLists.txt"
        text, serials = listfile.read_bytes(), itertools.count()
        with started([program, "daemon", "--format=json"], copy) as child:
            process = child.process

            def save() -> None:
                mark = f"EDIT_{next(serials)}"
                listfile.write_bytes(text + DEFECT.format(mark).encode())
                next(line for line in child.output if mark.encode() in line)

            child.output.readline()
            elapsed = watch.best(save, process, before=lambda: wait_until_idle(process))
            return Cost(elapsed, peak_memory(process))


class Editor:
    """A client with one file open."""

    def __init__(self, server: Child, project: Path, file: Path) -> None:
        self.server, self.project = server, project
        self.document: Message = {"uri": file.as_uri()}
        self.text = file.read_text(errors="replace")
        self.serials = itertools.count(1)
        self.pulls = False

    def send(self, **message: object) -> None:
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self.server.input.write(f"Content-Length: {len(body)}\r\n\r\n".encode() + body)
        self.server.input.flush()

    def receive(self, is_wanted: Callable[[Message], bool]) -> Message:
        while True:
            lines = list(itertools.takewhile(lambda line: line.strip(), self.server.output))
            length = re.findall(rb"Content-Length: (\d+)", b"".join(lines))[0]
            message: Message = json.loads(self.server.output.read(int(length)))
            if "id" in message and "method" in message:
                self.send(id=message["id"], result=None)
            elif is_wanted(message):
                return message

    def ask(self, method: str, **params: object) -> Message:
        serial = next(self.serials)
        self.send(id=serial, method=method, params=params)
        return self.receive(lambda message: message.get("id") == serial)

    def await_diagnostics(self, version: int) -> None:
        def is_wanted(message: Message) -> bool:
            params = message.get("params", {})
            is_current = params.get("version") in (None, version)
            return params.get("uri") == self.document["uri"] and is_current

        if self.pulls:
            self.ask("textDocument/diagnostic", textDocument=self.document)
        else:
            self.receive(is_wanted)

    def open(self) -> None:
        abilities: Message = {
            "textDocument": {"publishDiagnostics": {}, "diagnostic": {}, "completion": {}}
        }
        answer = self.ask("initialize", rootUri=self.project.as_uri(), capabilities=abilities)
        self.pulls = "diagnosticProvider" in answer["result"]["capabilities"]
        self.send(method="initialized", params={})
        opened = self.document | {"languageId": "cmake", "version": 0, "text": self.text}
        self.send(method="textDocument/didOpen", params={"textDocument": opened})
        self.await_diagnostics(0)

    def edit(self, addition: str) -> None:
        """Adds to the file's first text, and waits for the diagnostics."""
        version = next(self.serials)
        params = {
            "textDocument": self.document | {"version": version},
            "contentChanges": [{"text": self.text + addition.format(f"EDIT_{version}")}],
        }
        self.send(method="textDocument/didChange", params=params)
        self.await_diagnostics(version)

    def questions(self) -> Iterator[tuple[str, str, Message]]:
        """Each request with its parameters. They aim at the file's last variable reference."""
        offset = max(self.text.rfind("${") + len("${"), 0)
        line, column = self.text.count("\n", 0, offset), offset - self.text.rfind("\n", 0, offset)
        place = {"line": line, "character": column}
        whole = {"textDocument": self.document}
        cursor = whole | {"position": place}
        usages = cursor | {"context": {"includeDeclaration": True}}
        span = {"start": place, "end": place}
        selection = whole | {"range": span, "context": {"diagnostics": []}}
        yield "Hover", "textDocument/hover", cursor
        yield "Definition", "textDocument/definition", cursor
        yield "References", "textDocument/references", usages
        yield "Rename", "textDocument/rename", cursor | {"newName": "renamed"}
        yield "Completion", "textDocument/completion", cursor
        yield "Signature help", "textDocument/signatureHelp", cursor
        yield "Code actions", "textDocument/codeAction", selection
        yield "Outline", "textDocument/documentSymbol", whole
        yield "Folding", "textDocument/foldingRange", whole
        yield "Links", "textDocument/documentLink", whole
        yield "Symbol search", "workspace/symbol", {"query": "lib1"}


def server(words: Words, project: Path, watch: Stopwatch) -> dict[str, Cost]:
    """What an editor waits for in the top listfile."""
    with started(words, project) as child:
        process, editor = child.process, Editor(child, project, project / "CMakeLists.txt")

        def undo() -> None:
            wait_until_idle(process)
            editor.edit("")
            wait_until_idle(process)

        costs = {"Start to first diagnostics": Cost(watch.once(editor.open, process))}
        edits = {
            "a comment": COMMENT,
            "a syntax error": SYNTAX_ERROR,
            "a misplaced flag": FLAG,
            "another command": DEFECT,
        }
        for name, addition in edits.items():
            elapsed = watch.best(partial(editor.edit, addition), process, before=undo)
            costs[f"Diagnostics after adding {name}"] = Cost(elapsed)
        wait_until_idle(process)
        for name, method, params in editor.questions():
            if "error" not in editor.ask(method, **params):
                costs[name] = Cost(watch.best(partial(editor.ask, method, **params), process))
        costs["Start to first diagnostics"].mebibytes = peak_memory(process)
        return costs
