from typing import Annotated, Any

import typer

from app.cli.console import print_json, stdout

models = typer.Typer(help="List, download and choose model bundles.")


@models.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_bundles()


@models.command("list")
def list_bundles(as_json: Annotated[bool, typer.Option("--json", help="Print them as JSON.")] = False) -> None:
    """Show the shipped bundles and the ones in use."""
    from rich.table import Table

    from app.inference.catalogue import DEFAULT_BUNDLES, active_bundle, shipped_bundles
    from app.settings import Settings

    settings = Settings()
    active = [active_bundle(stage, settings) for stage in DEFAULT_BUNDLES]
    rows: list[dict[str, Any]] = []
    shipped = shipped_bundles()
    for bundle in sorted([*shipped, *(each for each in active if each not in shipped)], key=lambda b: b.manifest.stage):
        name = bundle.name if bundle in shipped else str(bundle.folder)
        base = bundle.manifest.base and bundle.manifest.base.model
        rows.append({"stage": bundle.manifest.stage, "bundle": name, "in_use": bundle in active, "base_model": base})
    if as_json:
        print_json({"bundles": rows})
        return
    table = Table("stage", "bundle", "in use", "base model", box=None)
    for row in rows:
        table.add_row(row["stage"], row["bundle"], "yes" if row["in_use"] else "", row["base_model"])
    stdout.print(table)


@models.command()
def pull(names: Annotated[list[str] | None, typer.Argument(help="If left out: the bundles in use.")] = None) -> None:
    """Download and build models now, so that no network is needed later."""
    from app.inference.bundle import TOKENIZER_FILE
    from app.inference.cache import ensure_built
    from app.inference.catalogue import DEFAULT_BUNDLES, active_bundle, find_bundle
    from app.inference.devices import choose_device
    from app.settings import Settings
    from app.synthesis.round_trip import SCEPTIC

    settings = Settings()
    precision = choose_device(settings.device, settings.precision).precision
    named = [find_bundle(name) for name in names or []]
    for bundle in named or [*(active_bundle(stage, settings) for stage in DEFAULT_BUNDLES), find_bundle(SCEPTIC)]:
        if TOKENIZER_FILE in bundle.manifest.checksums:
            for graph in bundle.graphs:
                ensure_built(bundle, precision, settings.cache_dir, graph)
        stdout.print(f"{bundle.name} is ready.")


@models.command()
def use(names: Annotated[list[str], typer.Argument(help="Shipped bundles' names, or bundles' folders.")]) -> None:
    """Make each bundle the one that serves its stage, from the next start."""
    from app.inference.catalogue import find_bundle, save_choice
    from app.settings import Settings

    settings = Settings()
    for bundle in [find_bundle(name) for name in names]:
        stage = bundle.manifest.stage
        save_choice(bundle, settings)
        stdout.print(f"The {stage} is now {bundle.name}. Restart any running server.")
        if getattr(settings, stage):
            stdout.print(f"MEDSPAN_{stage.upper()} is set, and wins over this choice until it is unset.")
