"""Notifications, with stand-ins for the programs that raise them."""

import queue
import signal
from contextlib import closing

import pytest

from crosspoll_cli.notifying import find_notifier
from crosspoll_common.errors import Problem
from crosspoll_events.cards import Delivery
from tests.support.samples import sample
from tests.support.stack import wait_for

TITLE = '--icon=x <b>Q&A</b> "quoted" @everyone\nend run'
ONE_LINE = TITLE.replace("\n", " ")
BODY = "-u <a href='x'>one</a>\n\\074two"


def card(**changes):
    fields = {"kind": "card", "title": TITLE, "body": BODY, "accept_label": "Yes, prepare"}
    return sample(Delivery, **fields | {"answers": ("accept", "later", "edit")} | changes)


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a program alone on PATH, and returns a function that gives its last arguments."""
    monkeypatch.setenv("PATH", str(tmp_path))
    record = tmp_path / "arguments"

    def install(name, usage="", then=""):
        (tmp_path / name).write_text(
            f'#!/bin/sh\n[ "$1" = --help ] && echo "{usage}" && exit\n'
            f"printf '%s\\0' \"$@\" > '{record}'\n{then}\n"
        )
        (tmp_path / name).chmod(0o755)
        return lambda: wait_for(lambda: record.exists() and record.read_text().split("\0")[:-1])

    return install


def test_osascript_gets_the_text_as_arguments_and_never_as_script(stand_in):
    arguments = stand_in("osascript")
    find_notifier(print).show(card())
    option, script, *rest = arguments()
    assert (option, rest) == ("-e", ["--", ONE_LINE, BODY])
    assert "everyone" not in script


def test_notify_send_gets_neither_markup_nor_options_from_a_card(stand_in):
    arguments = stand_in("notify-send")
    find_notifier(print).show(card(urgency="immediate"))
    assert arguments() == [
        *("--app-name=crosspoll", "--urgency=critical", "--", "crosspoll"),
        '--icon=x &lt;b&gt;Q&amp;A&lt;/b&gt; "quoted" @everyone end run\n'
        "-u &lt;a href='x'&gt;one&lt;/a&gt;\n\\\\074two",
    ]


def test_a_title_without_a_tag_is_the_summary(stand_in):
    arguments = stand_in("notify-send")
    find_notifier(print).show(card(title="-Q&A\0", body="Soon."))
    assert arguments()[-3:] == ["--", "-Q&A", "Soon."]


def test_a_button_answers_the_card(stand_in):
    arguments, answers = stand_in("notify-send", "--action", then="echo later"), queue.Queue()
    find_notifier(lambda *answer: answers.put(answer)).show(card())
    assert answers.get(timeout=60) == (card().card_id, "later")
    assert arguments()[2:5] == ["--action=accept=Yes, prepare", "--action=later=Later", "--"]


def test_a_withdrawal_takes_the_notification_down(stand_in, tmp_path):
    # A background job inherits it as ignored, and a shell cannot then trap it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    waits = f"trap ': > {tmp_path}/down; exit' INT; : > {tmp_path}/up"
    stand_in("notify-send", "--action", then=f"{waits}; while :; do /bin/sleep 0.05; done")
    with closing(find_notifier(print)) as notifier:
        notifier.show(card())
        wait_for((tmp_path / "up").exists)
        notifier.show(card(kind="withdraw"))
        wait_for((tmp_path / "down").exists)


@pytest.mark.parametrize("program", ["osascript", "notify-send"])
def test_a_notification_that_fails_is_not_passed_off_as_shown(stand_in, program):
    stand_in(program, then="echo no desktop >&2; exit 1")
    with pytest.raises(Problem, match="no desktop"):
        find_notifier(print).show(card())


def test_with_neither_program_it_says_what_to_install(stand_in):
    with pytest.raises(Problem, match="libnotify"):
        find_notifier(print)
