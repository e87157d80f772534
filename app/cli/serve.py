from typing import Annotated

import typer

from app.cli.console import stderr


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    demo: Annotated[bool, typer.Option("--demo", help="Put a small sample in the collection `demo`.")] = False,
) -> None:
    """Start the HTTP service."""
    import uvicorn

    from app.api.application import create_app
    from app.api.local_only import LocalOnly, is_loopback
    from app.demo import load_demo
    from app.inference.catalogue import DEFAULT_BUNDLES, active_bundle
    from app.inference.devices import choose_device
    from app.service import Service
    from app.settings import Settings

    settings = Settings()
    # A wrong setting stops the start here; only the slow part of loading goes on behind the server.
    choose_device(settings.device, settings.precision)
    for stage in DEFAULT_BUNDLES:
        active_bundle(stage, settings)
    with Service(settings) as service:
        service.load_in_background()
        library = service.library
        if demo:
            load_demo(library)
        stderr.print(f"Swagger UI: http://{host}:{port}/docs")
        app = create_app(service)
        uvicorn.run(LocalOnly(app) if is_loopback(host) else app, host=host, port=port, access_log=False)
