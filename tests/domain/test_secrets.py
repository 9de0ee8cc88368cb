import base64
import random

import pytest

from librarian.text.secrets import REDACTED, redact, secret_in

BODY = "a1B2c3D4" * 5


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("use {}", "ghp_" + BODY),
        ("use {}", "sk-ant-api03-" + BODY),
        ("id {}", "AKIA" + "Q7" * 8),
        ("jwt {}", "eyJ" + "hbGciOiJI.eyJzdWIiOiIx.c2ln"),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}", "abcdef"),
        ("psql postgres://app:{}@db/x", "p@ss"),
        ("curl -H 'Authorization: Bearer {}' x", "abcdefgh"),
        ("curl -u bob:{} x", "swordfish"),
        ("PGPASSWORD={} psql", "swordfish"),
        ('export API_KEY="{}"', "two words"),
        ("export STRIPE_KEY={}", "0123abcd" * 4),
        ("deploy --token {} now", "swordfish"),
        ("mysql -u root -p{} shop", "swordfish"),
        ('{{"client_secret": "{}"}}', "swordfish"),
        ("The password for the staging db is {}", "hunter22"),
        ("password: {}", "Tr0ub4dor"),
        ("https://x.test/a?access_token={}&b=1", "swordfish"),
    ],
)
def test_a_secret_is_found_and_removed(text, secret):
    cleaned = redact(text.format(secret))
    assert secret_in(text.format(secret)) and REDACTED in cleaned and secret not in cleaned
    assert redact(cleaned) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "git checkout 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "id 3F2504E0-4F89-11D3-9A0C-0305E82C3301 or 3f2504e0-4f89-11d3-9a0c-0305e82c3301",
        "/Users/Dana/src/MyApp2/Sources/OAuth2/TokenStoreV2Tests.swift",
        "image@sha256:" + "0123abcd" * 8,
        "The token is stored in the Keychain, and the password is never logged.",
        "export API_KEY=$API_KEY TOKEN=${{ secrets.X }} PASSWORD=<yours>",
        "token = os.environ['TOKEN']; max_tokens=4096; sorted(x, key=len)",
        "pip install sk-learn-extensions-for-everyone && mkdir -p build",
        "git@github.com:acme/shop.git https://acme.test:8443/a@b",
    ],
)
def test_digests_paths_and_talk_of_secrets_are_left(text):
    assert secret_in(text) is None and redact(text) == text


def test_most_bare_random_keys_are_found():
    rng = random.Random(0)
    assert sum(bool(secret_in(base64.b64encode(rng.randbytes(30)).decode())) for _ in range(500)) > 475


@pytest.mark.parametrize(
    "unit", ["a", "sk-", "://a:", "--token", "token='", "eyJa", "mysql ", "password is ", "aB1"]
)
def test_a_long_run_of_near_misses_is_read(unit):
    """A quadratic pattern would take many minutes."""
    assert redact(unit * (250_000 // len(unit)) + "\nend").endswith("end")


def test_add_and_import_warn_and_a_query_with_one_is_no_probe(cli, library, tmp_path):
    added = cli("add", f"The deploy token is ghp_{BODY}")
    (notes := tmp_path / "notes.md").write_text("- Fine.\n- DB_PASSWORD=swordfish\n")
    assert "seems to hold a token" in added.err and "notes.md:2" in cli("import", notes).err
    assert library.recall(f"deploy token ghp_{BODY}").hits and not library.probes.guarded()
