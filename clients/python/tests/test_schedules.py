import pytest

import coppice

NEW_YEAR = "0 3 1 1 *"


@pytest.fixture
def schedule(client, dataset, name):
    job = {"dataset": dataset, "model": name, "label": "fare", "early_stopping_rounds": 5, "promote": "candidate"}
    schedule = client.set_schedule(name, NEW_YEAR, "train", time_zone="Europe/Paris", **job)
    schedule.pause()
    yield schedule
    schedule.delete()


def test_a_schedule_takes_a_jobs_arguments(client, dataset, schedule):
    (listed,) = client.schedules(type=["train", "tune"], dataset=dataset, search=schedule.name)

    assert (listed["cron"], listed["timeZone"]) == (NEW_YEAR, "Europe/Paris")
    assert listed["job"]["earlyStoppingRounds"] == 5
    assert listed["job"]["promote"] == {"alias": "candidate"}
    assert not list(client.schedules(type="score", search=schedule.name))


def test_a_schedule_stays_paused_until_it_is_resumed(client, dataset, schedule):
    client.set_schedule(schedule.name, NEW_YEAR, "profile", dataset=dataset)
    replaced = client.schedule(schedule.name).describe()

    assert (replaced["job"]["type"], replaced["timeZone"], replaced["paused"]) == ("profile", "UTC", True)
    assert schedule.resume()["paused"] is False
    assert schedule.pause()["paused"] is True


def test_a_schedule_that_was_refused_cannot_be_paused(client, dataset, name):
    with pytest.raises(coppice.CoppiceError, match="unknown_column"):
        client.set_schedule(name, NEW_YEAR, "train", dataset=dataset, model=name, label="fair")
    with pytest.raises(coppice.CoppiceError, match="not_found"):
        client.schedule(name).pause()
