"""The `MEDSPAN_*` environment variables."""

from pathlib import Path
from typing import Any, Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from app.errors import InvalidInput


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MEDSPAN_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("medspan"))
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("medspan"))
    database_url: SecretStr | None = None
    search_url: SecretStr | None = None
    search_ca_file: Path | None = None
    search_shards: int = Field(1, ge=1, le=1024)
    search_replicas: int = Field(1, ge=0, le=100)
    run_jobs: bool = True
    job_lease_seconds: float = Field(30, ge=1, le=3600)
    max_upload_mb: int = Field(10_240, ge=1)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "fp32"] = "auto"
    reader: str | None = None
    terminology: str | None = None
    tagger: str | None = None
    generator: str | None = None
    analyser: str | None = None
    selector: str | None = None
    reranker: str | None = None
    ncbi_api_key: SecretStr | None = None
    ncbi_email: str | None = None
    ncbi_url: str = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            first = error.errors()[0]
            raise InvalidInput("invalid_setting", f"MEDSPAN_{str(first['loc'][0]).upper()}: {first['msg']}.") from None

    @field_validator("device", "precision", mode="before")
    @classmethod
    def _any_case(cls, value: str) -> str:
        return value.strip().lower()

    @field_validator("data_dir", "cache_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()
