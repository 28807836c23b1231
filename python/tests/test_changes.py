"""A stored study refuses a function that measures something else, and no other."""

import os
import subprocess
import sys

import pytest
import robust_doe as doe

HELPERS = """
OFFSET = 3
UNUSED = 4
def shift(x):
    return x + OFFSET
"""
SCRIPT = """
import argparse, dataclasses, enum, functools, logging, threading
import numpy as np
import pandas as pd
import robust_doe

SCALE = 2.0
WEIGHTS = {"a": [1, 2], "names": {"p", "q", "r", "s"}}
DATA = np.arange(6.0)
FRAME = pd.DataFrame({"kind": ["u", "v"], "size": [7, 8]})
args = argparse.Namespace(rate=0.5, seeds=2)
log, lock, marker, draws = logging.getLogger(__name__), threading.Lock(), object(), np.random.default_rng()
calls, cache, history = 0, {}, []

class Mode(enum.Enum):
    FAST = 1
    SLOW = 2
MODE = Mode.FAST

@dataclasses.dataclass
class Model:
    depth: int
    fits: int = 0
    def fit(self):
        self.fits += 1
        return self.depth * 11
model = Model(depth=5)

@functools.cache
def penalty(x, power=2, *, floor=0):
    return max(x**power, floor) + 13

def scaler(factor):
    count = 0
    def scale(x):
        nonlocal count
        count += 1
        return factor * x
    return scale
scale = scaler(17)

def loss(config, seed, extra):
    global calls
    from helpers import shift
    with lock:
        calls += 1
    history.append((marker, draws.random()))
    log.debug("%s %s %s", MODE, config["x"] in {"k", "l", "m"}, config["link"](1))
    x = cache.setdefault(config["x"], scale(config["x"]))
    return SCALE * penalty(x) + shift(x) + model.fit() + DATA.sum() + len(FRAME) + len(WEIGHTS) + args.rate + extra

def link(x):
    return x - 19

def tune(**options):
    factors = {"x": [1, 2], "link": link}
    return robust_doe.run(functools.partial(loss, extra=23), factors, seeds=args.seeds, path="study", **options)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "helpers.py").write_text(HELPERS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return tmp_path


def start(script):
    """Runs a script up to its study, as a new interpreter would."""
    sys.modules.pop("helpers", None)
    namespace = {"__name__": "__main__"}
    exec(script, namespace)  # noqa: S102
    return namespace["tune"]


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("+ extra", "- extra", "the function"),
        ("+ 13", "+ 14", "`penalty`"),
        ("power=2", "power=3", "the default `power` of `penalty`"),
        ("floor=0", "floor=1", "the default `floor` of `penalty`"),
        ("SCALE = 2.0", "SCALE = 2.5", "`SCALE`"),
        ('[1, 2], "names"', '[2, 1], "names"', "`WEIGHTS`"),
        ("arange(6.0)", "arange(1.0, 7.0)", "`DATA`"),
        ('"v"]', '"w"]', "`FRAME`"),
        ("rate=0.5", "rate=0.6", "`rate` of `args`"),
        ("MODE = Mode.FAST", "MODE = Mode.SLOW", "`MODE`"),
        ("depth=5", "depth=6", "`depth` of `model`"),
        ("* 11", "* 12", "`fit` of `Model`"),
        ("scaler(17)", "scaler(18)", "`factor` of `scaler.<locals>.scale`"),
        ("extra=23", "extra=24", "the argument `extra` of the function"),
        ("- 19", "- 20", "the level `link` of `link`"),
        ("OFFSET = 3", "OFFSET = 4", "`helpers.OFFSET`"),
        ("x + OFFSET", "x - OFFSET", "`shift` of `helpers`"),
    ],
)
def test_a_change_is_refused_by_name(folder, old, new, named):
    start(SCRIPT)()
    (folder / "helpers.py").write_text(HELPERS.replace(old, new))
    changed = start(SCRIPT.replace(old, new))
    with pytest.raises(ValueError, match=f"^{named} changed after 4 trials(?s:.*)`fresh=True`"):
        changed()
    assert len(changed(keep_results=True).trials) == len(changed().trials) == 4


def test_a_notebook_goes_on_with_its_counters_and_caches(folder):
    tune = start(SCRIPT)
    assert len(tune().trials) == len(tune().trials) == 4
    (folder / "helpers.py").write_text(HELPERS.replace("UNUSED = 4", "UNUSED = 5"))
    tune = start("# A comment moves every line.\n" + SCRIPT.replace("seeds=2", "seeds=3"))
    assert len(tune().trials) == len(tune().trials) == 6
    assert tune.__globals__["calls"] == 2


def test_addresses_and_the_order_of_sets_are_no_change(folder):
    (folder / "train.py").write_text(SCRIPT + "tune()\nprint(calls)")
    runs = [os.environ | {"PYTHONHASHSEED": seed} for seed in "12"]
    assert [int(subprocess.check_output([sys.executable, "train.py"], env=env)) for env in runs] == [4, 0]


def test_a_study_in_memory_notices_too():
    class Objective:
        def __init__(self, sign):
            self.sign = sign

        def __call__(self, config, seed):
            return self.sign * config["x"]

    study = doe.Study({"x": [1, 2]}, seeds=2)
    assert study.run(Objective(1)).best == study.run(Objective(1)).best == {"x": 1}
    with pytest.raises(ValueError, match="`sign` of the function changed"):
        study.run(Objective(-1))
    assert study.run(Objective(-1), fresh=True).best == {"x": 2}
