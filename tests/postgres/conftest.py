import psycopg
import pytest
from pydantic import SecretStr

from librarian.library import Library, Settings


@pytest.fixture
def on_server(postgres_url, tmp_path, clock):
    """Opens the server's store as somebody with a home of their own."""
    opened = []

    def open(name="ana", url=postgres_url):
        settings = Settings().model_copy(update={"database_url": SecretStr(url)})
        opened.append(Library(tmp_path / name, settings=settings, clock=clock, actor=name))
        return opened[-1]

    yield open
    for library in opened:
        library.close()


@pytest.fixture
def library(on_server):
    return on_server()


@pytest.fixture
def on_file(tmp_path, clock):
    settings = Settings().model_copy(update={"database_url": None})
    return Library(tmp_path / "local", settings=settings, clock=clock, actor="ana")


@pytest.fixture
def sql(postgres_url):
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        yield connection
