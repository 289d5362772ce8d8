"""Settings, read once from `EVENBLUR_*` variables."""

from functools import cache
from pathlib import Path

from platformdirs import user_data_path
from pydantic import (
    DirectoryPath,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from evenblur import defaults
from evenblur.parallel import cores

MIB = 1 << 20
GIB = 1 << 30


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="EVENBLUR_", env_ignore_empty=True, frozen=True, allow_inf_nan=False
    )

    models_dir: Path = user_data_path("evenblur") / "models"
    score_model: str = defaults.SIGMA_MODEL
    texture_model: str = defaults.TEXTURE_MODEL
    max_blur: PositiveFloat = defaults.MAX_BLUR
    min_sharp_fraction: float = Field(defaults.MIN_SHARP_FRACTION, ge=0, le=1)

    max_file_bytes: PositiveInt = 128 * MIB
    max_video_bytes: PositiveInt = 4 * GIB
    max_pixels: PositiveInt = 120_000_000
    max_batch_files: PositiveInt = 256

    api_key: SecretStr | None = None
    workers: PositiveInt = Field(default_factory=cores)
    queue_size: NonNegativeInt = 64
    max_long_jobs: PositiveInt = 16
    memory_bytes: PositiveInt = 2 * GIB
    spool_dir: DirectoryPath | None = None
    spool_bytes: PositiveInt = 8 * GIB
    stall_seconds: PositiveFloat = 20

    @field_validator("models_dir", "spool_dir", mode="before")
    @classmethod
    def _expand_home(cls, folder: str | Path | None) -> Path | None:
        """No shell expands a `~` that is quoted, or that comes from a unit or `.env` file."""
        try:
            return None if folder is None else Path(folder).expanduser()
        except RuntimeError:
            raise ValueError("its ~ names no home folder. Give the full path.") from None


@cache
def settings() -> Settings:
    return Settings()
