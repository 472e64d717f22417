import json

import pytest

from crosspoll_client import ClientError
from tests.support.outside import Outside, Reply
from tests.support.pdfs import pdf
from tests.support.stack import wait_for


def page(text):
    html = f"<html><title>Tides</title><body><article><p>{text}</p></article></body></html>"
    return Reply(html.encode(), headers={"Content-Type": "text/html"})


def test_a_folder_is_added_past_its_bad_files_and_only_what_changed_is_read_again(
    stack, me, tmp_path
):
    files = {
        "deep/boiler.md": b"# Boiler\n\nIt is serviced in October.",
        "tides.pdf": pdf("High water is at noon.", Title="Microsoft Word - Document1"),
        "broken.pdf": b"%PDF-1.4",
        ".hidden/secret.md": b"Never read.",
        "photo.png": b"\x89PNG",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)

    first = stack.json("knowledge", "add", tmp_path, "--local-only", **me.env)
    [watched] = stack.json("knowledge", "folders", **me.env)
    me.client.unwatch_folder(watched["id"])
    (tmp_path / "deep/boiler.md").write_text("# Boiler\n\nIt is serviced in March.")
    (tmp_path / "new.txt").write_text("Bins go out on Friday.")
    again = stack.json("knowledge", "add", tmp_path, "--once", **me.env)

    assert (first["watched"], again["uploadedOnce"]) == ([str(tmp_path)], [str(tmp_path)])
    assert (watched["path"], watched["documents"], watched["localOnly"]) == (str(tmp_path), 2, True)
    assert me.client.watched_folders() == []
    assert ["broken" in failure["problem"] for failure in first["failed"]] == [True]
    assert first["skipped"] == [str(tmp_path / "photo.png")]
    outcomes = {d["title"]: (d["outcome"], d["localOnly"]) for d in again["documents"]}
    assert outcomes == {
        "tides": ("unchanged", True),
        "Boiler": ("updated", True),
        "new": ("added", True),
    }
    best, *others = me.client.search_knowledge("When is the boiler serviced?").evidence
    assert (best.text[-6:], best.url) == ("March.", (tmp_path / "deep/boiler.md").as_uri())
    assert {each.text for each in others} == {"High water is at noon.", "Bins go out on Friday."}


def test_a_watched_folder_is_followed_until_it_is_removed(stack, me, new_person, tmp_path):
    with pytest.raises(ClientError, match="may not add this server's folders"):
        new_person(operator=False).client.watch_folder(tmp_path.as_uri())
    with pytest.raises(ClientError, match="No such file"):
        me.client.watch_folder((tmp_path / "nowhere").as_uri())
    (tmp_path / "bins.md").write_text("Bins go out on Friday.")

    me.client.watch_folder(tmp_path.as_uri())
    wait_for(me.client.documents)
    said = stack.run("knowledge", "remove", tmp_path, **me.env).stdout

    assert said == f"Stopped watching {tmp_path}.\nRemoved bins.\n"
    assert (me.client.documents(), me.client.watched_folders()) == ([], [])


def test_a_page_is_replaced_when_it_changes_and_is_its_owners_alone(me, new_person):
    stranger = new_person(operator=False).client
    with Outside() as site:
        site.scripted += [page("At noon."), page("At noon."), page("At six.")]
        added = [me.client.add_page(f"{site.url}/tides") for _ in range(3)]
        with pytest.raises(ClientError, match="404"):
            me.client.add_page(f"{site.url}/tides")
        with pytest.raises(ClientError):
            stranger.add_page(f"{site.url}/tides")
        assert len(site.requests) == 4

    assert [each.outcome for each in added] == ["added", "unchanged", "updated"]
    assert me.client.document(added[0].id).text == "At six."
    with pytest.raises(ClientError, match="no such document"):
        stranger.remove_document(added[0].id)


def test_learned_documents_are_listed_apart_marked_and_cleared(stack, me):
    def said(*arguments):
        return stack.run("knowledge", *arguments, **me.env).stdout

    me.client.add_document("bins.md", b"Bins go out on Friday.")
    with Outside() as site:
        site.scripted += [page("High water at the harbour is at noon every day this week.")] * 2
        me.client.call("POST", "/learning/interests", json={"text": f"{site.url}/tides"})
        me.client.call("POST", "/learning/runs", json={"tasks": ["ingestion"]})
        [learned] = wait_for(lambda: me.client.learned_documents().documents)

    assert [each.title for each in me.client.documents()] == ["bins"]
    assert (learned.site, round(learned.freshness, 2), learned.stale) == ("127.0.0.1", 1, False)
    assert me.client.learned_documents(offset=1).documents == ()
    assert "freshness 100%" in said("show", "tides")
    assert f"({learned.id}, learned)" in said("search", "high water")
    insight = me.client.call("GET", "/learning/insights")["inForce"][0]
    assert "1 gathered page: 0.0" in insight["text"]
    assert said("remove", "--learned") == "Removed 1 learned document.\n"
    assert (me.client.learned_documents().total, len(me.client.documents())) == (0, 1)


def test_a_removed_document_and_a_deleted_case_leave_the_log(stack, me):
    def log():
        return json.dumps(stack.events(user=me.name))

    added = me.client.add_document("boiler.md", b"The boiler is serviced by Thornquist.")
    answer = stack.json("ask", "Who services the boiler?", **me.env)
    assert "Thornquist" in answer["summary"]
    assert "Thornquist" in log()

    me.client.remove_document(added.id)
    me.client.call("DELETE", f"/cases/{answer['caseId']}")

    assert not me.client.search_knowledge("boiler").evidence
    wait_for(lambda: "boiler" not in log())
    assert "Thornquist" not in stack.run("events", "export").stdout
    stack.run("replay", "--verify")
