import pytest
from pydantic import ValidationError

from evenblur.settings import Settings


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("EVENBLUR_MODELS_DIR", "~/m")
    monkeypatch.setenv("EVENBLUR_SPOOL_DIR", "~")
    assert (Settings().models_dir, Settings().spool_dir) == (tmp_path / "m", tmp_path)
    monkeypatch.setenv("EVENBLUR_MODELS_DIR", "~no-such-user/m")
    with pytest.raises(ValidationError, match="home"):
        Settings()
