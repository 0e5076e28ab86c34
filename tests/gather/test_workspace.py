from compactor.core.events import Setting
from tests.gather.session import Session


def test_settings_come_and_go():
    values = {"mode": "plan", "plan file": "/srv/shop/plan.md", "skill": "pdf"}
    session = Session().add(*(Setting(2, name, value) for name, value in values.items()))
    assert session.shown("workspace") == ["mode: plan", "plan file: plan.md", "skill used: pdf"]
    assert session.add(Setting(3, "mode", "")).compact(10).shown("workspace") == []
