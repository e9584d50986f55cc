"""The same rows get the same prediction from a file, from pandas and from the exported script, or are refused."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import bpviz
from tests.harness import ROOT


def script_of(run):
    exec(bpviz.prediction_script(run, run.epochs), script := {"__name__": "script"})
    return script["outputs"]


def outputs(run, rows):
    return bpviz.predict(run.network_at(run.epochs), run.data, rows).outputs


def trained(path, **keywords):
    return bpviz.train(bpviz.read_table(path, test_share=0, **keywords), bpviz.Config(epochs=3))


@pytest.mark.parametrize(("low", "high"), [(-0.2, 1.3), (0, 1), (0.001, 0.008), (-3, -1), (2, 40)])
def test_percentages_that_pandas_made_fractions_are_refused(tmp_path, low, high):
    book = openpyxl.Workbook()
    book.active.append(["growth", "invest"])
    for number, growth in enumerate(np.linspace(low, high, 40).round(5).tolist()):
        book.active.append([growth, "yes" if number > 15 else "no"])
        book.active.cell(number + 2, 1).number_format = "0.0%"
    book.save(path := tmp_path / "growth.xlsx")
    run, frame = trained(path), pd.read_excel(path)[["growth"]]
    frame.to_csv(tmp_path / "fractions.csv", index=False)
    for rows in (frame, frame.tail(1), frame.astype(str), frame.to_dict("records"), tmp_path / "fractions.csv"):
        with pytest.raises(bpviz.InputError, match=r"“growth” was in percent.*pandas"):
            outputs(run, rows)
    with pytest.raises(ValueError, match="growth was learned in percent"):
        script_of(run)(frame.to_numpy())
    for mended in (frame.map("{:%}".format), frame * 100):
        assert outputs(run, mended) == pytest.approx(outputs(run, path))
        assert script_of(run)(mended.to_numpy()) == pytest.approx(outputs(run, path))


def test_a_saved_run_keeps_its_percentages_and_merged_spellings():
    """Commit 36d96a6 wrote the file, from a workbook with -20% to 130%, and gave these outputs."""
    run = bpviz.load(ROOT / "tests/saved/v2-percentages.npz")
    for row, output in (([90, "basic"], 0.9547304638194783), (["10%", "Pro"], 0.07678557483098825)):
        assert outputs(run, [row]).item() == pytest.approx(output, rel=1e-12)
        assert script_of(run)([row]).item() == pytest.approx(output, rel=1e-12)
    with pytest.raises(bpviz.InputError, match=r"could mean 0\.9% or 90%"):
        outputs(run, [[0.9, "Pro"]])


@pytest.mark.parametrize("name", ["NA", "None"])
def test_a_category_that_pandas_made_nan_is_refused(tmp_path, name):
    (path := tmp_path / "t.csv").write_text("region,buys\n" + f"EU,no\nEU,no\n{name},yes\n" * 4)
    run = trained(path, na="category")
    with pytest.raises(bpviz.InputError, match=f"category “{name}”.*keep_default_na=False"):
        outputs(run, pd.read_csv(path))
    with pytest.raises(ValueError, match="keep_default_na=False"):
        script_of(run)(pd.read_csv(path)[["region"]].to_numpy())
    assert np.array_equal(outputs(run, pd.read_csv(path, keep_default_na=False)), outputs(run, path))
    assert script_of(run)([[name]]) == pytest.approx(outputs(run, path)[[2]])


@pytest.mark.parametrize(
    ("categories", "given", "meant"),
    [("1 2 3+", 2.0, "2"), ("007 012 A1", 12, "012"), ("7% 20% full", 0.07, "7%"), ("AA Aa aa", " aa", "aa")],
)
def test_a_category_is_found_as_pandas_holds_it(tmp_path, categories, given, meant):
    (path := tmp_path / "t.csv").write_text("a,b\n" + "".join(f"{a},{b}\n" for a in categories.split() for b in "yn"))
    run = trained(path, match_case=True, stray="category", header=True)
    expected = run.network_at(3).predict(run.data.x[[2 * categories.split().index(meant)]])
    assert outputs(run, [[given]]) == pytest.approx(expected)
    assert script_of(run)([[given]]) == pytest.approx(expected)


def test_a_spelling_that_fits_several_categories_is_a_new_one(tmp_path):
    (path := tmp_path / "t.csv").write_text("gene,label\n" + "AA,y\nAa,n\n" * 4)
    run = trained(path, match_case=True)
    assert "no training row has, such as “aa”" in bpviz.predict(run.network_at(3), run.data, [["aa"]]).notes[0]


GAPS = [None, "", "?", "NA", "null", np.nan, pd.NA, pd.NaT]
# For each kind of column: the cells of a table, and the further values that a new row may have.
KINDS = [
    (["1.5", "-2", "30", "0.125", ""], [7, 1.234, np.float32(0.5), " 1e2", "inf", "NAN", "many"]),
    (["5%", "90%", "130%", "-20%"], [90, 0.9, 0, "0.5%", "45"]),
    (["EU", "NA", "AS"], ["eu", "na", "AF", b"EU"]),
    (["1", "2", "3+"], [2, 2.0, "2.0", "02", 3]),
    (["AA", "Aa", "aa"], ["aA", "Aa.", " aa "]),
    (["dark red", "None", "Köln", "TRUE"], [" Dark  RED.", "none", "KÖLN", True, "green"]),
    (["x", "", ""], ["X", "y"]),
]


@pytest.mark.parametrize("seed", range(25))
def test_the_script_and_predict_agree_on_random_tables(tmp_path, seed):
    random = np.random.default_rng(seed)
    kinds = [KINDS[index] for index in random.choice(len(KINDS), 3)]
    columns = [random.permutation(np.resize(cells, 24)) for cells in [*(cells for cells, _ in kinds), list("pqr")]]
    (path := tmp_path / "t.csv").write_text(
        "\n".join(["a,b,c,label", *map(",".join, zip(*columns, strict=True))]), "utf-8"
    )
    run = trained(path, na="category", match_case=True, header=True)
    script, pools, answered = script_of(run), [[*cells * 4, *more * 2, *GAPS] for cells, more in kinds], 0
    for _ in range(20):
        row = [pool[random.integers(len(pool))] for pool in pools]
        try:
            expected = outputs(run, [row])
        except bpviz.InputError:
            with pytest.raises(ValueError, match=r"NaN may be|fractions|finite|convert"):
                script([row])
        else:
            assert script([row]) == pytest.approx(expected, abs=1e-12), row
            answered += 1
    assert answered >= 5
