import pytest

from compactor.core.events import FileTouch, Setting
from compactor.testing import Conversation
from tests.gather.session import Session


@pytest.mark.parametrize(
    ("script", "files"),
    [
        ("echo hi > a.txt; echo ho >> b.txt 2>/dev/null", ["a.txt", "b.txt"]),
        ("cat > src/a.py <<'EOF'\nrm b.py > c.py\nEOF\ntouch d.py", ["d.py", "src/a.py"]),
        ("cd src && sed -i '' -e 's/a/b/' a.py b.py", ["src/a.py", "src/b.py"]),
        ("(cd src; sed -i.bak s/a/b/ a.py); perl -pi -e 's/a/b/' b.py", ["b.py", "src/a.py"]),
        ("date | sudo tee -a /etc/motd", ["/etc/motd"]),
        ("git mv src/old.py src/new.py", ["src/new.py (renamed from old.py)"]),
        ("mv a.py b.py lib/", ["lib/a.py (renamed from a.py)", "lib/b.py (renamed from b.py)"]),
        ("git rm -q a.py && git rm --cached b.py", ["a.py (deleted)"]),
        ("cp a.py b.py", ["b.py"]),
        ("git rm -f vendor/ui && git submodule add -b main ../ui.git vendor/ui", ["vendor/ui"]),
        ("rm -r docs && mkdir -p docs/api && touch docs/api/index.md", ["docs/api/index.md"]),
        ("F=src/a.py; sed -i s/a/b/ $F", ["src/a.py"]),
        ('for f in a b; do sed -i s/a/b/ "src/$f.py"; done', ["src/a.py", "src/b.py"]),
        ("python3 - <<EOF\np = 'a.py'\ns = open(p).read()\nopen(p, 'w').write(s)\nopen('b.py')\nEOF", ["a.py"]),
        ("sed s/a/b/ a.py > /tmp/a && mv /tmp/a a.py", ["a.py"]),
        ("echo 1 > probe.py && python probe.py && rm probe.py", []),
        ("echo 'a > b.py'; grep x a.py >/dev/null 2>&1; sed -n 1p a.py", []),
        ("rm -rf node_modules $OUT *.pyc; cd $DIR; touch a.py", []),
        ("docker exec web rm a.py; ssh box 'rm b.py'", []),
        ("if [[ $a > b ]]; then (( n > m )); fi", []),
        ("git commit -m \"$(cat <<'EOF'\nDon't > a.py\nEOF\n)\" && touch b.py", ["b.py"]),
    ],
)
def test_the_shell_changes_files(script, files):
    assert sorted(Session().run(script).shown("file")) == files


def test_only_what_ran_counts():
    assert Session().run("sed -i s/a/b/ a.py && pytest && rm b.py", "1 failed in 1s", 1).shown("file") == ["a.py"]
    assert Session().run("rm a.py", "rm: cannot remove 'a.py': No such file or directory", 1).shown("file") == []
    assert Session().start(command="rm a.py").end("No.", "rejected").shown("file") == []
    assert Session().start("Edit", effects=[FileTouch(2, "a.py", "modified")]).end("No.", "error").shown("file") == []


def test_a_fact_carries_what_the_drift_check_needs():
    session = Session().touch("/srv/shop/cart.py", names=["total"]).touch("cart.py", names=["tax"], time="2025-01-01")
    [fact] = session.facts("file")
    assert (fact.path, fact.names, fact.evidence.time) == ("cart.py", ["total", "tax"], "2025-01-01")


def test_paths_are_relative_to_the_project():
    session = Session("/srv/shop/api").add(Setting(2, "cwd", "/srv/shop/api/v1")).touch("cart.py")
    assert session.shown("file") == ["v1/cart.py"]
    assert session.shown("file", root="/srv/shop") == ["api/v1/cart.py"]
    assert session.shown("file", root="/another/checkout") == ["v1/cart.py"]


def test_windows_paths():
    session = (
        Session(r"C:\code\shop").touch(r"c:\code\shop\src\a.cs").run(r"Remove-Item .\src\b.cs; touch /c/code/shop/c.cs")
    )
    assert sorted(session.shown("file")) == ["c.cs", "src/a.cs", "src/b.cs (deleted)"]


def test_scratch_files_come_last_even_in_a_temporary_project():
    session = Session("/tmp/shop").touch("cart.py").compact().touch("/tmp/probe.py").touch("run.log")
    assert session.shown("file")[0] == "cart.py"


def test_a_folder_takes_its_files_along():
    session = Session().touch("old/a.py", "created").touch("lib/b.py").run("mv old new && rm -r lib")
    assert session.shown("file") == ["new/a.py", "lib/b.py (deleted)"]


def test_restoring_undoes_only_what_was_not_committed():
    session = Session().touch("a.py").run("git commit -am x").touch("a.py").touch("b.py").touch("c.py", "created")
    assert sorted(session.run("git restore --staged b.py").shown("file")) == ["a.py", "b.py", "c.py"]
    assert sorted(session.run("git checkout -- .").shown("file")) == ["a.py", "c.py"]


def test_old_files_age_out():
    assert Session().touch("old.py").compact(10).touch("new.py").shown("file") == ["new.py"]


def test_a_file_that_changed_is_not_listed_as_read():
    assert Session().touch("a.py", "read").run("sed -n 1,9p b.py").touch("a.py").shown("read") == ["b.py"]


@pytest.mark.parametrize(
    ("count", "path", "folded"),
    [
        (240, "gen/m{n}.py", "gen/ (240 files)"),
        (240, "gen/p{n}/m.py", "gen/ (240 files)"),
        (3000, "gen/m{n}.py", "gen/ (about 3000 files)"),
        (3000, "gen/p{n}/m.py", "gen/ (about 3000 files)"),
    ],
)
def test_crowds_fold_into_their_folder(count, path, folded):
    session = Session().touch("src/cart.py").add(*(FileTouch(n, path.format(n=n), "created") for n in range(count)))
    assert session.shown("file") == [folded, "src/cart.py"]
    assert len(session.saved()) < 300_000


def test_a_long_path_has_a_brief_form():
    [fact] = Session().touch("packages/checkout/src/pricing/discount.ts").facts("file")
    assert fact.brief == "…/pricing/discount.ts"


@pytest.mark.parametrize("budget", ["8kb", "500b"])
def test_a_list_that_is_cut_says_how_many_are_left(budget):
    chat = Conversation().user("Rename the modules.").edit("debug.log")
    for number in range(30):
        chat.edit(f"shop/accounting/module_{number}.py")
    text = chat.snapshot(budget=budget).text
    assert f".py and {30 - text.count('module_')} more\n" in text + "\n" and "debug.log" not in text
