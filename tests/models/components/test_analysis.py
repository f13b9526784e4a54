import numpy as np
import pytest

from lmfit_r import LmfitError, biplot, data, plot, prcomp, predict, tidy


def test_scores_keep_the_rows_labels_and_the_caller_s_data():
    rows = data("USArrests").reset_index(drop=True).sample(frac=1, random_state=1)
    fit = prcomp(rows, scale=True)
    scores = fit.x
    assert scores.index.equals(rows.index)
    assert np.allclose(predict(fit, rows.iloc[:, ::-1]), scores)
    rows.iloc[0] = 0
    assert fit.x.equals(scores)


def test_an_array_gives_arrays():
    values = data("USArrests").to_numpy()
    fit = prcomp(values)
    assert np.allclose(np.asarray(fit.x) @ np.asarray(fit.rotation).T + values.mean(axis=0), values)
    assert np.allclose(predict(fit, values[:2]), np.asarray(fit.x)[:2])


def test_plots_and_tidy_tables_hold_the_variances_and_loadings():
    fit = prcomp(data("USArrests"), scale=True)
    assert np.allclose([bar.get_height() for bar in plot(fit).patches], np.square(fit.sdev))
    places = {label.get_text(): label.get_position() for label in biplot(fit, scale=0).texts}
    assert np.allclose(places["Alaska"], fit.x.loc["Alaska"].iloc[:2])
    assert np.allclose(tidy(fit, "pcs").percent, [0.62006, 0.24744, 0.08914, 0.04336])
    assert np.allclose(tidy(fit, "loadings").value[:4], fit.rotation.loc["Murder"])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: prcomp(data("airquality")), "missing or infinite values in rows 5, 6"),
        (lambda: prcomp(data("iris")), "Species"),
        (lambda: prcomp("~ .", data("iris")), "Species"),
        (lambda: prcomp(data("cars").assign(k=0.1), scale=True), "leave out `k`"),
        (lambda: predict(prcomp(data("cars")), {"speed": [1]}), "no column `dist`"),
        (lambda: biplot(prcomp(data("cars")), (1, 2)), "by name"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(LmfitError, match=words):
        call()
