import pytest

from librarian.domain.errors import BadInput
from librarian.settings import load_settings


def write(home, text, encoding="utf-8"):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_bytes(text.encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_environment_outranks_the_file_one_setting_at_a_time(home, monkeypatch, encoding):
    write(home, '[dream]\r\nhour = 5\r\ndecay = "ask"\r\n', encoding)
    monkeypatch.setenv("LIBRARIAN_DREAM__HOUR", "1")
    dream = load_settings(home).dream
    assert (dream.hour, dream.decay) == (1, "ask")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[dream]\nhour = 25", "dream.hour"),
        ('[dream]\nupdates = "apply"', "dream.updates: there is no such setting"),
        ("[half_life]\nfact = 0", "half_life.fact"),
        ("[dream\n", "line 1"),
        ("_env_file = 'x'", "no such setting"),
    ],
)
def test_a_bad_setting_is_named(home, text, named):
    write(home, text)
    with pytest.raises(BadInput, match=named):
        load_settings(home)


def test_a_bad_variable_is_named(home, monkeypatch):
    monkeypatch.setenv("LIBRARIAN_REASONER__ENABLED", "perhaps")
    with pytest.raises(BadInput, match="LIBRARIAN_REASONER__ENABLED"):
        load_settings(home)
