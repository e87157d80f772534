"""The docs name only things that exist: pages, headings, commands, options, calls and settings."""

import re
from functools import cache
from pathlib import Path

import pytest
from fastapi.routing import iter_route_contexts
from markdown_it import MarkdownIt
from typer.main import get_command

from app.api.application import create_app
from app.cli.main import cli
from app.service import Service
from app.settings import Settings
from training.cli.main import cli as training_cli

ROOT = Path(__file__).parent.parent
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = [*MANUAL, *sorted(ROOT.glob("models/*/README.md"))]
COMMANDS = {"medspan": get_command(cli), "medspan-train": get_command(training_cli)}
SETTINGS = {f"MEDSPAN_{name.upper()}" for name in Settings.model_fields}
COMPOSE_VARIABLES = {"MEDSPAN_PORT"}


@cache
def tokens_of(page):
    blocks = MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def code_in(page):
    pieces = (token.content for token in tokens_of(page) if token.type in ("fence", "code_block", "code_inline"))
    return [line for piece in pieces for line in piece.replace("\\\n", " ").splitlines()]


def anchors_of(page):
    tokens = tokens_of(page)
    headings = (tokens[place + 1].content for place, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    name, _, anchor = link.partition("#")
    target = (page.parent / name).resolve() if name else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


def unknown_words(line):
    """The commands and options in a line of shell that medspan doesn't have."""
    line = re.sub(r"\"[^\"]*\"|'[^']*'| #.*", "TEXT", line)
    for program, rest in re.findall(r"(?:^|[ /])(medspan(?:-train)?) ([^|;&>]*)", line):
        command = COMMANDS[program]
        for word in re.findall(r"[^\s\[\]=]+", rest):
            if word.startswith("--"):
                options = (name for each in command.params for name in [*each.opts, *each.secondary_opts])
                if word not in {"--help", *options}:
                    yield f"{word} in {line}"
            elif hasattr(command, "commands") and word.islower():
                if word not in command.commands:
                    yield f"{word} in {line}"
                    break
                command = command.commands[word]


@pytest.fixture(scope="module")
def calls():
    routes = iter_route_contexts(create_app(Service(Settings())).routes)
    return {f"{method} {route.path_format}" for route in routes for method in route.methods or ()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_page_names_only_what_exists(page, calls):
    links = [token.attrGet("href") or token.attrGet("src") for token in tokens_of(page)]
    assert [link for link in links if link and ":" not in link and not leads_somewhere(link, page)] == []
    code = code_in(page)
    assert [word for line in code for word in unknown_words(line)] == []
    assert {call[0] for line in code if (call := re.match(r"(GET|POST|DELETE) /[^\s?]*", line))} - calls == set()
    assert set(re.findall(r"MEDSPAN_[A-Z_]*[A-Z]", "\n".join(code))) - SETTINGS - COMPOSE_VARIABLES == set()


def test_a_wrong_command_or_option_would_be_noticed():
    assert not list(unknown_words('.venv/bin/medspan ask "Is --this an option?" --json'))
    assert len(list(unknown_words("medspan models pull --json && medspan-train nothing"))) == 2


def test_every_setting_and_command_is_documented():
    code = "\n".join(line for page in MANUAL for line in code_in(page))
    assert SETTINGS - set(re.findall(r"MEDSPAN_\w+", code)) == set()
    commands = [f"{program} {name}" for program, group in COMMANDS.items() for name in group.commands]
    assert [command for command in commands if command not in code] == []
