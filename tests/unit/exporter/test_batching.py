"""When batches are cut."""

from crosspoll_common.testing import given
from crosspoll_dpo_exporter.batches import batch_of
from crosspoll_dpo_exporter.batching import Batching, Prompting
from crosspoll_dpo_exporter.examples import Part, examples_of
from crosspoll_dpo_exporter.rules import RULES
from crosspoll_events.refinement import BatchCut, BatchRequested, BatchWritten, PromptKept
from crosspoll_events.sources import SourceAdded, SourceSharingChanged
from tests.support.predictions import NOON, noon_plus, settings, suggestion
from tests.unit.exporter.samples import example, feedback, prompt

BY_TWO = settings(feedback={"dpo_export_threshold": 2})


def jobs(exporter, kind):
    return [job.request for job in exporter.jobs if isinstance(job.request, kind)]


def keep_prompts(exporter):
    for job in jobs(exporter, Prompting):
        exporter.when(
            PromptKept(feedback_id=job.feedback_id, number=job.number, prompt=prompt("a"))
        )
    return exporter


def result_of(job):
    return BatchWritten(manifest=batch_of(job, [])[0], document="hash")


def test_the_fiftieth_feedback_cuts_a_batch():
    exporter = given(RULES, *(feedback(str(n)) for n in range(49)), now=NOON)
    exporter.then_nothing()
    cut = exporter.when(feedback("last", "dismiss", rejection_reason="bad_timing")).then(BatchCut)
    assert (cut.after, cut.through, exporter.due) == (0, 49, None)


def test_a_batch_waits_for_the_last_part_of_a_merged_card():
    exporter = given(RULES, BY_TWO, feedback("a"), feedback("b", parts_to_come=1), now=NOON)
    exporter.then(BatchCut)
    assert jobs(keep_prompts(exporter), Batching) == []
    exporter.when(feedback("b", card=suggestion("c")))
    assert [job.through for job in jobs(keep_prompts(exporter), Batching)] == [2]


def test_answers_that_rest_on_the_demo_day_make_no_data():
    parts = [
        Part(1, NOON, feedback("a"), prompt("a")),
        Part(1, NOON, feedback("a", card=suggestion("b", title="[Demo] Dentist")), prompt("a")),
        Part(2, NOON, feedback("c"), prompt("c", doing="[Demo] Dentist")),
        Part(3, NOON, feedback("d"), prompt("d")),
    ]
    assert [each.card_id for each in examples_of(parts, {})] == ["d"]


def test_a_batch_is_cut_a_day_after_an_answer_and_never_for_nothing():
    exporter = given(RULES, feedback("a", "dismiss", evidence="none"), now=NOON)
    assert exporter.due is None
    exporter.after(hours=3).when(feedback("b"))
    assert exporter.due == noon_plus(hours=27)
    exporter.when_due().then(BatchCut)


def test_zero_turns_either_schedule_off():
    never = settings(feedback={"dpo_export_threshold": 0, "dpo_export_interval_hours": 0})
    exporter = given(RULES, never, feedback("a"), now=NOON)
    assert (exporter.decisions, exporter.due) == ([], None)


def test_a_batch_waits_for_its_prompts_and_the_next_starts_where_it_ends():
    exporter = given(RULES, BY_TWO, feedback("a"), feedback("b"), now=NOON)
    assert jobs(exporter, Batching) == []
    [first] = jobs(keep_prompts(exporter), Batching)

    exporter.when(feedback("c"), feedback("d"), feedback("e")).then_nothing()
    assert jobs(exporter, Batching) == [first]
    second = exporter.when(result_of(first)).then(BatchCut)
    assert (first.through, second.after, second.through) == (2, 2, 5)
    exporter.when(result_of(first)).then_nothing()


def test_a_batch_that_is_written_again_after_a_crash_is_the_same():
    exporter = keep_prompts(given(RULES, BY_TWO, feedback("a"), feedback("b"), now=NOON))
    [before], [after] = jobs(exporter, Batching), jobs(exporter.after(hours=1), Batching)
    assert batch_of(before, [example(1, "Edit")]) == batch_of(after, [example(1, "Edit")])


def test_a_batch_on_demand_takes_nothing_from_the_schedule():
    exporter = given(RULES, BY_TWO, feedback("a"), BatchRequested(batch_id="now"), now=NOON)
    [asked] = jobs(keep_prompts(exporter), Batching)
    cut = exporter.when(result_of(asked), feedback("b")).then(BatchCut)
    assert (asked.through, cut.after, cut.through) == (1, 0, 2)


def test_the_parts_of_a_merged_card_share_a_number():
    parts = (feedback("a", card=suggestion(name)) for name in "ab")
    exporter = given(RULES, *parts, feedback("c"), now=NOON)
    assert [job.number for job in jobs(exporter, Prompting)] == [1, 1, 2]


def test_adding_a_source_again_does_not_undo_local_only():
    added = SourceAdded(source_id="s", label="s", via="push", sealed_location="")
    exporter = given(RULES, added, now=NOON).after(days=1)
    exporter.when(SourceSharingChanged(source_id="s", local_only=True), added)
    assert exporter.state.sharing.local_only == {"s": NOON}
    exporter.when(SourceSharingChanged(source_id="s", local_only=False))
    assert exporter.state.sharing.local_only == {}
