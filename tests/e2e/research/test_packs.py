"""The packs, as the analyst reaches them."""


def test_a_finance_question_goes_deep_and_its_answer_carries_the_packs_reading(me, internet):
    internet.publish(
        "Nvidia raises its dividend",
        "Nvidia raised its dividend to 4 cents a share.",
        url="https://news.example/nvidia",  # Read only through the stand-in for Jina.
    )
    me.client.change_settings({"research.outside": "newsapi,jina"})
    case = me.client.ask("What is Nvidia's dividend?")
    answer = case.answer
    assert (case.route.domain_pack, case.route.execution_mode) == ("finance", "deep")
    assert "4 cents" in answer.summary
    assert "Events in those headlines: dividend (news.example)." in answer.notices
    assert "This is information, not investment advice." in answer.notices
