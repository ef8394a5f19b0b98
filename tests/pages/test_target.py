"""The target is preselected only where it is unmistakable."""


def test_without_an_evident_target_the_user_picks_one_before_any_run(dashboard, made_up):
    dashboard.upload(made_up(200).rename(columns={"outcome": "sold"}))
    box = dashboard.find("Target to predict")
    assert (box.value, box.options[0]) == (None, "sold")
    assert dashboard.button("Run the study").disabled and not dashboard.app.error
    assert "Choose the target" in dashboard.go_to("answer").words and not dashboard.button("Run the study")
    assert not dashboard.go_to("data").set("Target to predict", "sold").button("Run the study").disabled


def test_a_guess_is_not_carried_to_a_new_version_but_a_choice_is(dashboard, made_up):
    frame = made_up(200).rename(columns={"outcome": "class"})
    assert dashboard.upload(frame).find("Target to predict").value == "class"
    assert "the target" not in dashboard.upload(frame[:150]).words
    wider = frame.assign(sold=frame["a"] > frame["b"])
    assert dashboard.upload(wider).find("Target to predict").value is None
    assert "Set aside" not in dashboard.words
    assert 'In force: the target "sold"' in dashboard.set("Target to predict", "sold").upload(wider[:150]).words
