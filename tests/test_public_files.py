"""Every public instance file is read, or refused by name."""

import pytest

import prsolve

OPTIONS = {
    "facility": {"problem": "facility"},
    "graphs": {"problem": "maxcut"},
    "kmeans": {"problem": "kmeans", "k": 3},
    "kmedian": {"problem": "kmedian"},
}
REFUSED = {"br17.atsp": "asymmetric", "ftv33.atsp": "asymmetric", "Segmentation_11.uai": "not a Potts model"}
PROBLEMS = {"maxcut": "maxcut", "multiway": "multiway", "potts": "multiway", "tsp": "tsp"}


@pytest.mark.parametrize("folder", [*OPTIONS, *PROBLEMS])
def test_folder(folder, instances):
    paths = [path for path in (instances / folder).iterdir() if path.suffix not in (".opt", ".tour")]
    assert paths
    for path in paths:
        if path.name in REFUSED:
            with pytest.raises(prsolve.InputError, match=REFUSED[path.name]):
                prsolve.read(path)
        else:
            instance = prsolve.read(path, **OPTIONS.get(folder, {}))
            assert instance.size > 10 and instance.problem == PROBLEMS.get(folder, instance.problem), path
