import gzip
import subprocess
import sys
from pathlib import Path

import pytest


def test_stdin_and_gzip_give_the_same_text(shop, cli, spawn):
    text = cli("snapshot", shop.saved()).stdout
    Path("s.gz").write_bytes(gzip.compress(shop.transcript.read_bytes()))
    assert "Never edit" in text
    assert cli("snapshot", "s.gz").stdout == spawn("snapshot", "-", stdin=shop.transcript.read_text()).stdout == text


def test_every_form_of_ref(shop, cli):
    stored = shop.hook().save()
    for format in ("json", "toml"):
        shop.write(format, cli("show", "--format", format).stdout)
    for ref in ([], [stored.id], [stored.id[:4]], ["json"], ["toml"]):
        assert cli("show", *ref).stdout == stored.text + "\n"
    assert "Never edit" in cli("show", shop.transcript).stdout


@pytest.mark.parametrize(
    "words",
    ["snapshot", "snapshot missing", "snapshot shop", "snapshot shop/cart.py", "snapshot ../session.jsonl --budget x",
     "snapshot ../session.jsonl --root missing", "show", "show ffff", "show shop", "show newer.toml"],
)  # fmt: skip
def test_bad_input_exits_2_with_one_line(shop, refused, words):
    shop.saved()
    shop.write("newer.toml", "format = 99\n")
    refused(*words.split())


def test_without_a_root_nothing_of_the_project_is_imported(shop):
    code = "import sys, compactor; compactor.snapshot(sys.argv[1]); sys.exit('compactor.project' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, shop.saved()]).returncode == 0
