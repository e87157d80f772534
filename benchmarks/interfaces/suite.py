"""Times every endpoint and every command, on a small input and on one ten times as large."""

from collections.abc import Iterator, Sequence
from typing import Any

from typer.main import get_command

from app.api.application import create_app
from app.cli.main import cli
from app.errors import NotFound
from app.service import Service
from app.settings import Settings
from benchmarks.interfaces.calls import Call, Turn
from benchmarks.interfaces.commands import COMMANDS, Command
from benchmarks.interfaces.endpoints import CALLS
from benchmarks.interfaces.inputs import Inputs
from benchmarks.server import medspan, serve
from benchmarks.suite import Run
from benchmarks.tables import duration, table

_SCALES, _SCALES_IN_A_TRIAL = (1, 10), (0.1, 1)


def run(run: Run) -> str:
    if missing := untimed(CALLS, COMMANDS):
        raise NotFound("not_timed", f"Add {', '.join(missing)} to the lists in benchmarks/interfaces.")
    medspan(run.scratch, "models", "pull")
    sizes = [Inputs(run, scale) for scale in (_SCALES_IN_A_TRIAL if run.limit else _SCALES)]
    command_times, call_times = [], []
    for inputs in sizes:
        with inputs.pubmed() as settings:
            command_times.append([command.seconds(inputs, **settings) for command in COMMANDS])
            with serve(inputs.store, **settings) as server:
                turn = Turn(inputs, server)
                call_times.append([call.seconds(turn, run.limit) for call in CALLS])

    def rows(cases: Sequence[Call | Command], times: list[list[float]]) -> Iterator[list[str]]:
        for case, *seconds in zip(cases, *times, strict=True):
            name = case.route if isinstance(case, Call) else f"medspan {case.words}"
            amounts = " / ".join(f"{inputs.scaled(case.size):,}" for inputs in sizes)
            yield [f"`{name}`", f"{amounts} {case.unit}", *map(duration, seconds)]

    columns = ["Input, small / large", "Small", "Large"]
    endpoints = table(["Endpoint", *columns], rows(CALLS, call_times))
    return f"{endpoints}\n\n" + table(["Command", *columns], rows(COMMANDS, command_times))


def untimed(calls: Sequence[Call], commands: Sequence[Command]) -> list[str]:
    paths = create_app(Service(Settings())).openapi()["paths"]
    routes = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    offered = routes | set(_command_names(get_command(cli)))
    return sorted(offered - {call.route for call in calls} - {command.words for command in commands})


def _command_names(group: Any, before: str = "") -> Iterator[str]:
    for name, command in group.commands.items():
        yield from _command_names(command, f"{before}{name} ") if hasattr(command, "commands") else [before + name]
