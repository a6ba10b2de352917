from trainer.datasets import Dataset, Frame
from trainer.qin.fitting import split_by_palm


def frames(palms, visits):
    return tuple(
        Frame(f"{palm}/{shot}", str(palm), visit, b"")
        for palm in palms
        for shot, visit in enumerate(visits)
    )


def test_no_palm_is_shared_and_one_with_a_single_visit_only_trains():
    dataset = Dataset("mixed", frames(range(12), [1, 2]) + frames(range(12, 20), [1]))
    parts = split_by_palm(dataset, seed=3)
    assert sorted(palm for part in parts for palm in part.palms) == sorted(dataset.palms)
    assert [len(part.palms) for part in parts] == [14, 3, 3]
    assert set(map(str, range(12, 20))) <= set(parts[0].palms)


def test_held_out_sets_do_not_grow_with_the_data():
    parts = split_by_palm(Dataset("large", frames(range(400), [1] * 12 + [2] * 30)), seed=0)
    assert [(len(part.palms), len(part.frames)) for part in parts] == [
        (300, 300 * 42),
        (50, 50 * 12),
        (50, 50 * 12),
    ]
