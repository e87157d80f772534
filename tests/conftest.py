import os
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from hypothesis import settings as hypothesis_settings

from app.api.application import create_app
from app.demo import load_demo
from app.inference.bundle import Bundle
from app.service import Service
from app.settings import Settings
from app.shipped_files import MODELS_DIR
from app.text.terminology import Terminology

# The tests' models are tiny, and torch's threads slow to a crawl when they share their cores with anything.
os.environ["OMP_NUM_THREADS"] = "1"

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """No test sees the user's settings or data. Built models are kept between runs, under .pytest_cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("MEDSPAN_")]:
            patch.delenv(name)
        patch.setenv("MEDSPAN_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        patch.setenv("MEDSPAN_CACHE_DIR", str(Path(__file__).parent.parent / ".pytest_cache" / "medspan"))
        patch.setenv("MEDSPAN_DEVICE", "cpu")
        yield


@pytest.fixture(scope="session")
def demo_service(tmp_path_factory, isolated_environment):
    """The default models, with the sample as the only collection. Tests leave it unchanged."""
    with Service(Settings(data_dir=tmp_path_factory.mktemp("demo"))) as service:
        load_demo(service.library)
        yield service


@pytest.fixture(scope="session")
def demo_client(demo_service):
    demo_service.answerer.judge.get()  # or the first yes/no question on a fresh machine would get a 503
    with TestClient(create_app(demo_service)) as client:
        yield client


@pytest.fixture(scope="session")
def terminology():
    return Terminology(Bundle.open(MODELS_DIR / "mesh-hgnc").file)
