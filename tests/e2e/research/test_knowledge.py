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
    (tmp_path / "deep/boiler.md").write_text("# Boiler\n\nIt is serviced in March.")
    (tmp_path / "new.txt").write_text("Bins go out on Friday.")
    again = stack.json("knowledge", "add", tmp_path, **me.env)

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


def test_a_removed_document_and_a_deleted_case_leave_the_log(stack, me):
    def log():
        return json.dumps(stack.events(user=me.name))

    added = me.client.add_document("boiler.md", b"The boiler is serviced by Quillfeather.")
    answer = stack.json("ask", "Who services the boiler?", **me.env)
    assert "Quillfeather" in answer["summary"]
    assert "Quillfeather" in log()

    me.client.remove_document(added.id)
    me.client.call("DELETE", f"/cases/{answer['caseId']}")

    assert not me.client.search_knowledge("boiler").evidence
    wait_for(lambda: "boiler" not in log())
    assert "Quillfeather" not in stack.run("events", "export").stdout
    stack.run("replay", "--verify")
