"""The `MEDSPAN_*` environment variables."""

from pathlib import Path
from typing import Any, Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, HttpUrl, SecretStr, ValidationError, ValidationInfo, field_validator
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
    classifier: str | None = None
    lister: str | None = None
    summariser: str | None = None
    judge: str | None = None
    ncbi_api_key: SecretStr | None = None
    ncbi_email: str | None = None
    ncbi_url: str = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
    api_key: SecretStr | None = None
    read_key: SecretStr | None = None
    allowed_hosts: str = ""
    root_path: str = Field("", pattern=r"^(/[A-Za-z0-9._~-]*)*$")
    processes: int = Field(1, ge=1, le=256)
    max_queue: int = Field(128, ge=0)
    deadline_seconds: float = Field(120, gt=0, allow_inf_nan=False)
    bulk_deadline_seconds: float = Field(3600, gt=0, allow_inf_nan=False)
    drain_seconds: int = Field(25, ge=0)
    log_format: Literal["auto", "json", "text"] = "auto"
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            first = error.errors()[0]
            name, cause = str(first["loc"][0]).upper(), first["msg"].removeprefix("Value error, ")
            raise InvalidInput("invalid_setting", f"MEDSPAN_{name}: {cause}.") from None

    @property
    def needs_key(self) -> bool:
        return bool(self.api_key or self.read_key)

    @field_validator("api_key", "read_key")
    @classmethod
    def _usable_key(cls, key: SecretStr | None, others: ValidationInfo) -> SecretStr | None:
        if key is None:
            return None
        key = SecretStr(key.get_secret_value().strip())  # A key read from a file ends in a line break.
        if not key or not key.get_secret_value().isascii() or not key.get_secret_value().isprintable():
            raise ValueError("a key travels in a header, so it must be printable ASCII, and not blank")
        if key == others.data.get("api_key"):
            raise ValueError("it must differ from MEDSPAN_API_KEY")
        return key

    @field_validator("ncbi_url")
    @classmethod
    def _base_url(cls, written: str) -> str:
        try:
            url = HttpUrl(written)
        except ValidationError:
            raise ValueError("it must be an http or https URL") from None
        if url.query is not None or url.fragment is not None:
            raise ValueError("it must be a base URL, with no ? or #")
        return str(url).rstrip("/")

    @field_validator("device", "precision", "log_format", "log_level", mode="before")
    @classmethod
    def _any_case(cls, value: str) -> str:
        return value.strip().lower()

    @field_validator("data_dir", "cache_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()
