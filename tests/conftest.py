import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def never_the_real_state(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("PALMLATCH_STATE", str(tmp_path_factory.getbasetemp() / "default-state"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every server and browser, so there a skip means something broke."""
    report = yield
    if report.skipped and os.environ.get("PALMLATCH_NO_SKIPS"):
        report.outcome = "failed"
    return report
