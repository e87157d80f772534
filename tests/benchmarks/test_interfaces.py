from benchmarks.interfaces.commands import COMMANDS
from benchmarks.interfaces.endpoints import CALLS
from benchmarks.interfaces.suite import untimed


def test_every_endpoint_and_command_is_timed():
    assert untimed(CALLS, COMMANDS) == []
    assert {"DELETE /jobs/{id}", "ask", "models pull"} < set(untimed([], []))
