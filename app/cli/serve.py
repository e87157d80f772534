from typing import Annotated

import typer


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs a key.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    demo: Annotated[bool, typer.Option("--demo", help="Put a small sample in the collection `demo`.")] = False,
    processes: Annotated[
        int | None,
        typer.Option(
            min=1, max=256, help="For a GPU or many cores. Each loads the models. [default: MEDSPAN_PROCESSES, or 1]"
        ),
    ] = None,
) -> None:
    """Start the HTTP service."""
    from app.api.application import create_app
    from app.api.processes import run_processes
    from app.api.server import exit_at_once, listen, run_server
    from app.demo import load_demo
    from app.inference.catalogue import DEFAULT_BUNDLES, active_bundle
    from app.inference.devices import choose_device
    from app.logs import configure_logging
    from app.service import Service
    from app.settings import Settings

    settings = Settings(processes=processes) if processes else Settings()
    configure_logging(settings)
    # A wrong setting stops the start here; only the slow part of loading goes on behind the server.
    with listen(host, port, settings) as listener, Service(settings) as service:
        choose_device(settings.device, settings.precision)
        for stage in DEFAULT_BUNDLES:
            active_bundle(stage, settings)
        library = service.library
        if demo:
            load_demo(library)
        if settings.processes == 1:
            service.load_in_background()
            run_server(create_app(service), listener, settings)
        else:
            service.jobs.start()
            run_processes(listener, settings)
    exit_at_once()
