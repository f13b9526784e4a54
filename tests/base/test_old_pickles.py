"""A pickle from a release up to 0.2.0 says so, whatever has been renamed since."""

import pickle
import sys
from pathlib import Path

import pytest

import lmfit_r
from lmfit_r import LmfitError


@pytest.mark.parametrize(
    ("version", "saved"),
    [
        ("0.1.0", b"clmfit_r.api.fitting\nLm\n."),
        ("0.2.0", b"clmfit_r.base.version\nrestore\n(V0.2.0\nclmfit_r.models.gone\nLm\ntR."),
        ("0.2.0", b"\x80\x02clmfit_r.models.by_group\nLmList\n)\x81clmfit_r.gone\nGroups\nb."),
        ("0.2.0", b"clmfit_r.results.arrays\n_restored\n(NNtR."),
        ("0.2.0", b"clmfit_r.results.draws\nRowNumbers\n."),
        ("0.2.0", b"clmfit_r.results.numbers\nNamedNumber\n."),
        ("0.2.0", b"clmfit_r.values.matching\n_Mark\n."),
        ("0.2.0", b"clmfit_r.listings.coefficients\nanova_listing\n."),
        ("0.2.0", b"clmfit_r.solve.families\nFamily\n."),
        ("0.2.0", b"clmfit_r.verbs.resampling.intervals\nBootIntervals\n."),
        ("0.2.0", b"clmfit_r.verbs.selection.best_subsets\nSubsetsSummary\n."),
    ],
)
def test_pickles_of_earlier_releases(version, saved):
    with pytest.raises(LmfitError, match=f"from lmfit_r {version}.*same version only"):
        pickle.loads(saved)


def test_no_stand_in_hides_a_module_of_the_package():
    package = Path(lmfit_r.__file__).parent
    stand_ins = [
        name
        for name, module in sys.modules.items()
        if name.startswith("lmfit_r.") and module.__spec__ is None
    ]
    assert stand_ins
    for name in stand_ins:
        path = package.joinpath(*name.split(".")[1:])
        assert not path.with_suffix(".py").exists()
        assert not (path / "__init__.py").exists()
