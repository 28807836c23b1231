import json
import random
import signal
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import polars as pl
import pytest
import robust_doe as doe
from scipy import stats


def steady_or_lucky(config, seed):
    spread = {"steady": 0.01, "lucky": 1.0}[config["kind"]]
    return (config["x"] - 2) ** 2 + random.Random(seed).gauss(0, spread) - 0.1 * (config["kind"] == "lucky")


def test_tune_finds_the_repeatable_optimum_and_confirms_it():
    result = doe.tune(steady_or_lucky, {"x": [0, 1, 2, 3], "kind": ["steady", "lucky"]}, budget=70)
    assert result.best == {"x": 2, "kind": "steady"}
    assert result.confirmation["n"] == 10
    trials = result.trials.to_pandas()
    assert len(trials) == 70
    assert set(trials[trials.confirms].seed).isdisjoint(trials[~trials.confirms].seed)
    assert result.to_pandas().x[0] == result.to_polars()["x"][0] == 2
    assert "steady" in str(result)
    assert result._repr_html_().startswith("<iframe srcdoc=")


def test_levels_reach_the_function_as_they_were_given():
    seen = []
    levels = [None, (64, 32), len, "None", 1, 1.0]
    factors = {"a": levels, "b": np.array([0.5, 2.0]), "c": {"levels": [7], "when": "b > 1"}}
    result = doe.run(lambda config, _: seen.append(config) or float(config["a"] != (64, 32)), factors, seeds=[5])
    assert {repr(config["a"]) for config in seen} == set(map(repr, levels))
    assert all(("c" in config) == (config["b"] > 1) for config in seen)
    assert result.best["a"] == (64, 32)


@pytest.mark.parametrize(
    ("factor", "levels"),
    [
        ((0.0, 1.0), [0.0, 0.5, 1.0]),
        ((1e-4, 1e-2, "log"), [1e-4, 1e-3, 1e-2]),
        (stats.uniform(1, 4), [1.0, 3.0, 5.0]),
        (stats.loguniform(1e-4, 1e-2), [1e-4, 1e-3, 1e-2]),
        (stats.randint(2, 9), [2, 5, 8]),
        (stats.randint(0, 2), [0, 1]),
        (range(3, 5), [3, 4]),
    ],
)
def test_intervals_and_distributions_keep_their_range_and_type(factor, levels):
    assert repr(sorted(doe.design({"x": factor}, seeds=1)["x"])) == repr(levels)


def test_design_matches_the_command(tmp_path):
    study = "[factors]\na = [1, 2, 3]\nb = ['x', 'y', 'z']\nc = [0.1, 0.2, 0.3]\n[design]\nkind = 'taguchi'"
    (tmp_path / "s.toml").write_text(study)
    subprocess.run([sys.executable, "-m", "robust_doe", "design", "s.toml", "-o", "s.csv"], cwd=tmp_path, check=True)
    rows = doe.design({"a": [1, 2, 3], "b": ["x", "y", "z"], "c": [0.1, 0.2, 0.3]}, "taguchi")
    assert len(rows) == 45
    assert list(rows) == pd.read_csv(tmp_path / "s.csv").to_dict("records") == pd.DataFrame(rows).to_dict("records")


@pytest.mark.parametrize(
    "frame", [dict, pd.DataFrame, pl.DataFrame, lambda columns: pd.DataFrame(columns).convert_dtypes()]
)
def test_analyze_takes_data_frames(frame):
    columns = {
        "model": list("PPPQQQR"),
        "seed": [1, 2, 3, 1, 2, 3, 1],
        "accuracy": [0.99, 0.5, 0.61, 0.79, 0.8, 0.81, None],
    }
    result = doe.analyze(frame(columns), "accuracy", outer="seed")
    assert result.configurations["model"] == ["Q", "P", "R"]
    assert result.configurations[1]["std"] == pytest.approx(np.std([0.99, 0.5, 0.61], ddof=1))


def test_analyze_takes_the_flags_for_a_file_and_says_how_it_was_read(tmp_path):
    path = tmp_path / "results.csv"
    path.write_text("glue;seed;y\nold;1;1,250\nOld;2;1,750\nnew;1;2,250\nnew;2;2,750\n")
    result = doe.analyze(path, "y", outer="seed", decimal="comma")
    assert result.configurations["mean"] == [1.5, 2.5]
    assert any("Old" in note and note in str(result) for note in result.notes)
    assert len(doe.analyze(path, "y", outer="seed", decimal="comma", keep_case=True).configurations) == 3


def test_an_exception_is_a_failed_trial_with_its_traceback():
    def fragile(config, seed):
        return 1 / config["x"]

    result = doe.run(fragile, {"x": [0, 1, 2]}, seeds=2)
    failures = [row["failure"] for row in result.trials if row["failure"]]
    assert result.best == {"x": 2}
    assert len(failures) == 2
    assert "ZeroDivisionError" in failures[0] and "in fragile" in failures[0]
    with pytest.raises(RuntimeError, match="not NoneType"):
        doe.tune(lambda config, seed: None, {"x": [1, 2]}, budget=40)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_a_study_and_its_path_resumes_it(tmp_path, n_jobs):
    # A test run that was started in the background inherits an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    calls = []

    def slow(config, seed):
        calls.append((config["x"], seed))
        if len(calls) == 6:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        threading.Event().wait(0.01)
        return config["x"]

    options = {"budget": 30, "n_jobs": n_jobs, "path": tmp_path / "runs" / "study"}
    with pytest.raises(KeyboardInterrupt):
        doe.tune(slow, {"x": (0.0, 1.0)}, **options)
    assert len(calls) < 30
    assert len(doe.tune(slow, {"x": (0.0, 1.0)}, **options).trials) == 30
    assert len(set(calls)) == 30 and len(calls) <= 30 + n_jobs
    status = [sys.executable, "-m", "robust_doe", "status", tmp_path / "runs/study.toml", "--json"]
    assert json.loads(subprocess.check_output(status))["done"] == 30


def test_a_changed_function_is_noticed_and_a_hand_written_study_is_kept(tmp_path):
    options = {"factors": {"x": [1, 2]}, "seeds": 2, "path": tmp_path / "study.toml"}
    assert doe.run(lambda config, seed: config["x"], **options).best == {"x": 1}
    with pytest.raises(ValueError, match="the function changed"):
        doe.run(lambda config, seed: -config["x"], **options)
    assert doe.run(lambda config, seed: -config["x"], fresh=True, **options).best == {"x": 2}
    assert doe.analyze(options["path"]).best == {"x": 2}
    options["path"].write_text("[factors]\nx = 1")
    with pytest.raises(ValueError, match="would be lost"):
        doe.Study(**options)


def test_ask_and_tell():
    study = doe.Study({"x": [1, 2, 3]}, budget=20, confirm=3, metric="accuracy")
    while trial := study.ask():
        assert study.pending() == [trial]
        study.tell(trial, MemoryError() if trial.config["x"] == 3 else {"accuracy": trial.config["x"] / 4})
    assert study.result().best == {"x": 2}
    assert study.result().confirmation["n"] == 3


def test_mistakes_name_their_cause():
    with pytest.raises(TypeError, match="Did you mean 'direction'"):
        doe.Study({"x": [1, 2]}, directon="maximize")
    with pytest.raises(ValueError, match="list of levels is empty"):
        doe.Study({"x": []})
    with pytest.raises(ValueError, match="when to stop"):
        doe.tune(steady_or_lucky, {"x": [1, 2]})


def test_a_design_has_its_blocks_its_objects_and_its_inactive_factors():
    factors = {"net": [None, (8, 4)], "rate": {"levels": [0.1, 0.2], "when": "net != 'None'"}, "depth": [1, 2, 2]}
    rows = doe.design(factors, seeds=[7], blocks=2, replicates=2)
    frame = rows.to_pandas()
    assert len(rows) == 12 and rows["block"] == [1] * 6 + [2] * 6
    assert set(zip(rows["net"], rows["rate"], strict=True)) == {(None, None), ((8, 4), 0.1), ((8, 4), 0.2)}
    pd.testing.assert_frame_equal(frame, pd.DataFrame(rows.columns))


def test_a_level_keeps_its_type_and_a_distribution_its_values():
    assert {type(level) for level in doe.design({"x": list(signal.Signals)[:2]})["x"]} == {signal.Signals}
    assert set(doe.design({"x": stats.rv_discrete(values=([4, 16, 64], [0.2, 0.3, 0.5]))})["x"]) == {4, 16, 64}
    assert all(0 < x < 1 for x in doe.design({"x": stats.uniform(0, 1)})["x"])


def test_every_kind_of_column_gives_the_same_analysis():
    columns = {
        "rate": [0.1, 0.1, 0.3, 0.3] * 2,
        "depth": [2] * 4 + [None] * 4,
        "net": ["a", "a", None, None] * 2,
        "early": [True] * 4 + [False] * 4,
        "seed": [1, 2] * 4,
        "y": [0.5, 0.25, 1.5, 2.0, 3.0, 3.5, 4.0, 8.0],
    }
    in_pandas = {"rate": "float32", "depth": "Int16", "net": "category", "early": "boolean", "seed": "uint8"}
    in_polars = {"rate": pl.Float32, "depth": pl.Int16, "net": pl.Categorical, "seed": pl.UInt8}
    frames = [
        pd.DataFrame(columns).astype(in_pandas),
        pd.DataFrame(columns).convert_dtypes(dtype_backend="pyarrow"),
        pl.DataFrame(columns, schema_overrides=in_polars),
        {name: np.array(cells) for name, cells in columns.items()},
        columns | {"rate": list(np.float32(columns["rate"])), "seed": list(np.array(columns["seed"]))},
    ]
    expected = repr(list(doe.analyze(columns, "y", outer="seed").configurations))
    assert [repr(list(doe.analyze(frame, "y", outer="seed").configurations)) for frame in frames] == [expected] * 5


def test_a_cell_that_runs_again_takes_over_its_study(tmp_path):
    first = doe.Study({"x": [1, 2]}, path=tmp_path / "study")
    trial = first.ask()
    assert doe.Study({"x": [1, 2]}, path=tmp_path / "study").pending() == [trial]
    with pytest.raises(RuntimeError, match="closed"):
        first.ask()


def test_a_trial_that_asks_its_own_study_fails_and_does_not_hang():
    study = doe.Study({"x": [1, 2]}, seeds=1)
    with pytest.raises(RuntimeError, match="running its trials"):
        study.run(lambda config, seed: len(study.pending()))
