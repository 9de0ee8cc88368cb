import pytest

from librarian.daemon.schedules import install_schedule, installed_schedules, remove_schedule
from librarian.daemon.units import ScheduleKind, schedule_text
from librarian.domain.errors import Refused

THEIRS = b"MAILTO=me\n\n# caf\xe9\n0 3 * * * librarian backup # dreaming-librarian\r\n@reboot echo 100\\%"


def files(machine):
    return {path: path.read_bytes() for path in machine.rglob("*") if path.is_file() and path.name != "calls"}


@pytest.mark.parametrize("kind", ScheduleKind)
def test_installing_twice_is_installing_once(kind, home, machine):
    install_schedule(kind, home)
    once = files(machine)
    install_schedule(kind, home)
    assert files(machine) == once
    assert schedule_text(kind, home).encode() in once.values()
    assert installed_schedules(home) == [kind]


@pytest.mark.parametrize("kind", ScheduleKind)
def test_removing_one_homes_schedule_leaves_anothers(kind, home, tmp_path):
    install_schedule(kind, home)
    install_schedule(kind, tmp_path / "other")
    assert remove_schedule(kind, home)
    assert not remove_schedule(kind, home)
    assert (installed_schedules(home), installed_schedules(tmp_path / "other")) == ([], [kind])


def test_other_lines_of_the_crontab_stay_byte_for_byte(home, machine, monkeypatch):
    crontab = machine / "crontab"
    crontab.write_bytes(THEIRS)
    install_schedule("cron", home)
    monkeypatch.setenv("HF_HOME", "/models")
    install_schedule("cron", home)
    assert crontab.read_bytes() == THEIRS + b"\n" + schedule_text("cron", home).encode()
    remove_schedule("cron", home)
    assert crontab.read_bytes() == THEIRS + b"\n"


def test_a_line_that_was_commented_out_is_no_schedule(home, machine):
    (machine / "crontab").write_text("# " + schedule_text("cron", home))
    assert installed_schedules(home) == []


@pytest.mark.parametrize(
    "complaint",
    ["cannot read: Input/output error", "error while loading libpam.so: No such file or directory"],
)
def test_a_crontab_that_cannot_be_listed_is_never_overwritten(home, machine, complaint):
    (machine / "crontab").write_bytes(THEIRS)
    program = machine / "bin" / "crontab"
    failing = f'#!/bin/sh\nif [ "$1" = -l ]; then echo "{complaint}" >&2; exit 1; fi\n'
    program.write_text(failing + program.read_text())
    with pytest.raises(Refused, match=complaint):
        install_schedule("cron", home)
    assert (machine / "crontab").read_bytes() == THEIRS


@pytest.mark.parametrize("kind", ScheduleKind)
def test_an_install_that_the_system_refuses_leaves_nothing_behind(kind, home, machine):
    (machine / "refuse").touch()
    before = files(machine)
    with pytest.raises(Refused, match=r"not allowed|Failed to connect"):
        install_schedule(kind, home)
    assert files(machine) == before


def test_a_machine_without_the_program_says_so(home, machine):
    (machine / "bin" / "crontab").unlink()
    with pytest.raises(Refused, match="this machine has no `crontab`"):
        install_schedule("cron", home)
    assert installed_schedules(home) == []
    assert not remove_schedule("cron", home)


def test_systemd_restarts_the_daemon_only_when_the_unit_changed(home, machine):
    install_schedule("systemd", home)
    install_schedule("systemd", home)
    remove_schedule("systemd", home)
    calls = [line.split() for line in (machine / "calls").read_text().splitlines()]
    assert {call[0] for call in calls} == {"--user"}
    assert " ".join(call[1] for call in calls) == (
        "daemon-reload enable restart daemon-reload enable start disable daemon-reload"
    )
