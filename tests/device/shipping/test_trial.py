from dataclasses import replace

import numpy as np
import pytest

from device.errors import PalmlatchError
from device.model_files import load_model
from device.recognition.calibration import REFERENCE, Calibration
from device.recognition.crop import crop_from_roi
from device.shipping import trial_process
from device.shipping.cohorts import EnrolledPalms, Strangers, closest_strangers, score_population
from device.shipping.judgement import Judge, measured_calibration
from device.shipping.network_checks import check_network
from device.storage.palms import Frame
from tests.device.shipping import networks
from tests.device.shipping.networks import good
from tests.device.shipping.shipments import cached_models, install
from tests.device.storage.readers import admitted, enrol, roi, tamper


def file_under(store, name, *rois):
    """Past the checks of enrolment."""
    frames = [Frame(crop_from_roi(each).to_bytes()) for each in rois]
    store.palms.add(store.people.find(name) or store.people.add(name), None, frames)


def scored(store, candidate=None):
    candidate, population = candidate or good(), EnrolledPalms(store)
    scores = score_population(population, candidate, lambda done, total: None)
    return Judge(candidate, load_model(), 1e-5, len(population.palms)), population, scores


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (networks.blank, "is blank"),
        (lambda: networks.random(1), "is random"),
        (lambda: networks.far_slower(384), "far slower"),
        (lambda: networks.far_slower(2048), "far slower.*stopped"),
        (lambda: replace(good(), weights=b"not a network"), "does not load"),
        (lambda: replace(good(), calibration=Calibration(2, 0)), "lock out owners.*built-in"),
    ],
)
def test_a_signed_but_useless_model_is_refused_with_nobody_enrolled(store, door, make, cause):
    for person in store.people.all():
        store.people.remove(person)
    with pytest.raises(PalmlatchError, match=cause):
        install(store, make())
    assert store.models.installed() == []


def test_random_and_inverted_networks_are_refused_and_trained_ones_are_not():
    for model in [*map(networks.random, range(15)), good(gain=-1.0)]:
        with pytest.raises(PalmlatchError, match="is random"):
            check_network(model, [model])
    check_network(load_model(), [load_model()])


def test_a_lax_calibration_does_not_weaken_the_door(store, door):
    strict_enough, lines = door.threshold_among(2), []
    install(store, replace(good(), calibration=Calibration(-1, 0)), report=lines.append)
    assert [admitted(door, identity) for identity in range(1, 9)] == ["Ada", "Bo", *[None] * 6]
    assert door.model.id == good().id
    assert REFERENCE.threshold(1e-5, 2, 3) <= door.threshold < 1.25 * strict_enough
    assert any("raised from the bundle's -1.000" in line for line in lines)
    assert not any("Ada" in line or "Bo" in line for line in lines)


def test_a_strict_calibration_is_kept(store, door):
    strict = Calibration(REFERENCE.tail_start * 1.2, REFERENCE.tail_scale * 1.2)
    judge, population, scores = scored(store, replace(good(), calibration=strict))
    judge.calibrate(population, scores)
    assert judge.calibration == strict


def test_strangers_who_score_high_here_raise_the_threshold(store, door):
    judge, population, scores = scored(store)
    wide = REFERENCE.tail_start + np.random.default_rng(0).exponential(
        2 * REFERENCE.tail_scale, 20_000
    )
    scores.strangers = [Strangers(score, *population.palms) for score in wide]
    judge.calibrate(population, scores)
    assert judge.calibration.tail_start == pytest.approx(np.quantile(wide, 0.99), rel=0.01)
    assert judge.calibration.tail_scale == pytest.approx(2 * REFERENCE.tail_scale, rel=0.2)


def test_few_scores_seldom_overstate_the_tail():
    rng = np.random.default_rng(0)
    scales = [measured_calibration(rng.exponential(1, 400)).tail_scale for _ in range(200)]
    assert np.quantile(scales, 0.95) < 1.4


def test_a_model_that_confuses_two_people_is_refused(store, door):
    judge, population, scores = scored(store)
    scores.strangers[0] = scores.strangers[0]._replace(score=max(scores.owners.values()))
    with pytest.raises(PalmlatchError, match="one person for another among the enrolled"):
        judge.weigh_strangers(population, scores.strangers)


def test_a_model_that_loses_one_owner_is_refused(store, door):
    file_under(store, "Twice the same", roi(3, 0), roi(3, 0))
    store.people.remove(store.people.named("Ada"))
    judge, population, scores = scored(store)
    judge.calibration = Calibration(sum(scores.owners.values()) / 2, 0)  # above Bo's score alone
    with pytest.raises(PalmlatchError, match=r"lock out owners.*1 of the enrolled"):
        judge.weigh_owners(population, scores)
    (event,) = store.log.events(last=1)
    assert event.person == "Bo" and "fresh frames" in event.detail


def test_faults_that_the_current_model_shares_do_not_block_an_update(store, door):
    file_under(store, "Ada again", roi(1, 5), roi(1, 6))
    file_under(store, "Mixed", roi(3, 0), roi(4, 0))
    file_under(store, "One frame", roi(5, 0))
    enrol(door, "Damaged", 6)
    tamper(
        store.state, "UPDATE frames SET crop = x'00' WHERE rowid = (SELECT max(rowid) FROM frames)"
    )
    install(store, good())
    assert admitted(door, 2) == "Bo" and door.model.id == good().id


def test_every_palm_of_a_large_reader_is_derived_and_scored(store, door, monkeypatch):
    monkeypatch.setattr("device.shipping.cohorts.COHORT_PALMS", 3)
    for identity in range(3, 8):
        enrol(door, f"Person {identity}", identity)
    _, population, scores = scored(store)
    assert set(scores.owners) == set(population.palms)
    assert len(scores.strangers) == 2 + 2 + 6
    assert good().id in cached_models(store)


def test_the_search_finds_confused_people_in_any_cohort(store, door):
    file_under(store, "Ada again", roi(1, 5))
    door.refresh()
    closest = max(closest_strangers(door))
    people = {store.people.get(palm.person_id).name for palm in (closest.probe, closest.enrolled)}
    assert people == {"Ada", "Ada again"} and closest.score > door.threshold


def test_a_stuck_trial_is_given_up(store, door, monkeypatch):
    monkeypatch.setattr(trial_process, "LONGEST_SILENCE_S", 0)
    with pytest.raises(PalmlatchError, match="trial hung"):
        install(store, good())
