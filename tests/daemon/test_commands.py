import json
import sys

import pytest

from librarian.cli import main
from librarian.daemon.checkup import check_schedule
from librarian.daemon.schedules import installed_schedules
from librarian.daemon.units import ScheduleKind, schedule_text


@pytest.fixture
def schedule(capsys):
    def schedule(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["schedule", *arguments])
        return ended.value.code, *capsys.readouterr()

    return schedule


@pytest.mark.parametrize("kind", ScheduleKind)
def test_by_default_it_prints_the_unit_and_installs_nothing(schedule, kind, home):
    code, out, _ = schedule(kind)
    assert (code, out) == (0, schedule_text(kind, home))
    assert installed_schedules(home) == []


def test_without_a_kind_it_takes_the_one_that_this_machine_runs(schedule, machine, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    assert json.loads(schedule("--json")[1])["kind"] == "cron"
    (machine / "systemd").mkdir()
    assert json.loads(schedule("--json")[1])["kind"] == "systemd"


def test_without_a_kind_it_removes_whatever_is_installed(schedule, home):
    assert schedule("cron", "--install")[0] == schedule("systemd", "--install")[0] == 0
    assert json.loads(schedule("--remove", "--json")[1]) == {"removed": ["systemd", "cron"]}
    assert schedule("--remove")[:2] == (0, "There was none to remove.\n")


def test_a_refused_install_exits_1_with_the_cause(schedule, machine):
    (machine / "refuse").touch()
    code, _, err = schedule("systemd", "--install")
    assert code == 1
    assert "Failed to connect to bus" in err


@pytest.mark.parametrize("arguments", [["cron", "--install", "--remove"], ["upstart"]])
def test_wrong_usage_exits_2(schedule, arguments):
    assert schedule(*arguments)[0] == 2


def test_doctor_tells_no_schedule_from_a_dead_service_and_a_cron_line(schedule, home):
    assert check_schedule(home).result == "note"
    schedule("systemd", "--install")
    assert check_schedule(home).result == "failed"
    schedule("cron", "--install")
    assert check_schedule(home).result == "ok"
