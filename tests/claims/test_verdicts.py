"""Every claim holds on curves built to its wording, and fails when any one part is spoilt."""

import numpy as np
import pytest
from planted import bumps, by_class, differences, evidence, judged, predictions

from grammetry.analyses.claims.scorecard import CLAIMS, WORDING

STATE = np.arange(25)
RISE = 0.01 + STATE / 30
FAST = 0.01 + 0.8 * (1 - np.exp(-STATE / 2))
HILL, ZIGZAG = bumps(24, 12, width=4), 8 + STATE % 2 * 1.0


def every(curve):
    return by_class(curve, curve)


def step(layer, before, after, depth=24):
    return np.where(np.arange(depth + 1) < layer, before, after) * 1.0


def det(fall=16, jump=16, dip=19):
    cid = step(fall, 10, 7, 22) + 0.1 * np.arange(23) * (np.arange(23) >= fall)
    cid -= np.arange(23) == dip
    return evidence("modernbert", cid=every(cid), to_first=every(step(jump, 0.1, 0.5, 22)))


def bigbird(slope=-0.1, peak=13):
    falling = bumps(24, peak) + slope * STATE
    return evidence("bigbird", cid=by_class(falling, bumps(24, peak), falling))


def gemma(first=6, second=12, late=17):
    cid = every(bumps(26, first, second)) | dict.fromkeys(["NOUN", "ADJ"], bumps(26, late))
    return evidence("gemma", cid=cid)


def llama(shift=0):
    peaks = {"ADP": (4,), "ADV": (9,), "PRON": (9, 19), "DET": (9, 19)}
    cid = {tag: bumps(28, *np.add((15, *peaks.get(tag, ())), shift)) for tag in every(0)}
    return evidence("llama", cid=cid)


def role(task, shuffled=0.2, majority=0.1):
    rows = differences(task, shuffled=shuffled, majority=majority)
    return evidence("decoder", classification=rows)


def topic(kind, function, **curves):
    accuracy = {"function": function, "content": np.full(len(function), 0.8)}
    return evidence(kind, topic=predictions(accuracy), **curves)


def compression(function, content):
    accuracy = by_class(function, content)
    return evidence("encoder", cid=every(HILL), topic=predictions(accuracy))


LATE = step(19, 0.2, 0.75)
FALLS_WITH_HILL = 1.6 - HILL / 8

CASES = {
    "expand-earlier": (
        lambda: evidence("encoder", cid=by_class(bumps(24, 11), bumps(24, 12))),
        lambda: evidence("encoder", cid=every(bumps(24, 12))),
        lambda: evidence("encoder", cid=by_class(bumps(24, 14), bumps(24, 12))),
    ),
    "collapse-sooner": (
        lambda: evidence("decoder", cid=by_class(bumps(24, 12), HILL)),
        lambda: evidence("decoder", cid=by_class(HILL, bumps(24, 12))),
        lambda: evidence("decoder", cid=by_class(RISE, HILL)),
    ),
    "spread-narrows": (
        lambda: evidence("encoder", cid=by_class(HILL, np.full(25, 7.0))),
        lambda: evidence("encoder", cid=by_class(HILL, HILL + 2)),
    ),
    "coupling/encoder": (
        lambda: evidence("encoder", cid=by_class(HILL, ZIGZAG), to_last=every(1 / HILL)),
        lambda: evidence("encoder", cid=by_class(ZIGZAG, HILL), to_last=every(1 / HILL)),
        lambda: evidence("encoder", every(HILL), to_first=every(HILL), to_last=every(RISE)),
    ),
    "coupling/decoder": (
        lambda: evidence("decoder", every(HILL), to_first=every(HILL), to_last=every(RISE)),
        lambda: evidence("decoder", every(HILL), to_first=every(RISE), to_last=every(HILL)),
    ),
    "saturation/encoder": (
        lambda: evidence("encoder", to_first=every(FAST)),
        lambda: evidence("encoder", to_first=every(RISE)),
    ),
    "saturation/decoder": (
        lambda: evidence("decoder", to_first=every(RISE)),
        lambda: evidence("decoder", to_first=every(FAST)),
    ),
    "encoder-function-stable": (
        lambda: evidence("encoder", to_first=by_class(0.9 * RISE, RISE)),
        lambda: evidence("encoder", to_first=by_class(0.98 * RISE, RISE)),
    ),
    "decoder-function-detach": (
        lambda: evidence("decoder", to_first=by_class(RISE + (HILL > 10) / 5, RISE)),
        lambda: evidence("decoder", to_first=by_class(RISE + (STATE > 16) / 5, RISE)),
    ),
    "propn-stable": (
        lambda: evidence("decoder", to_first=by_class(RISE, RISE, RISE / 2)),
        lambda: evidence("decoder", to_first=by_class(RISE, RISE, RISE * step(17, 0.1, 1))),
    ),
    "modernbert-det-16": (
        lambda: det(fall=15, jump=17, dip=20),
        lambda: det(fall=14),
        lambda: det(jump=18),
        lambda: det(dip=21),
    ),
    "bigbird-peak-13": (
        lambda: bigbird(peak=14),
        lambda: bigbird(slope=0.1),
        lambda: bigbird(peak=15),
    ),
    "gemma-peaks": (
        lambda: gemma(first=5, second=14),
        lambda: gemma(first=4),
        lambda: gemma(second=15),
    ),
    "llama-peaks": (lambda: llama(shift=-1), lambda: llama(shift=2)),
    "role-binary": (
        lambda: role("binary"),
        lambda: role("binary", shuffled=0.02),
        lambda: role("binary", majority=0.02),
    ),
    "role-tag": (lambda: role("pos"), lambda: role("pos", majority=-0.1)),
    "absorption/paper": (
        lambda: topic("bigbird", LATE),
        lambda: topic("bigbird", step(19, 0.2, 0.4)),
        lambda: topic("bigbird", step(23, 0.2, 0.75)),
        lambda: topic("bigbird", np.linspace(0.1, 0.85, 25)),
    ),
    "absorption/other": (
        lambda: topic("encoder", step(10, 0.2, 0.75, depth=12)),
        lambda: topic("encoder", step(5, 0.2, 0.75, depth=12)),
    ),
    "absorption-coincides/modernbert": (
        lambda: topic("modernbert", LATE, to_first=every(LATE)),
        lambda: topic("modernbert", LATE, to_first=every(1 - LATE)),
    ),
    "absorption-coincides/bigbird": (
        lambda: topic("bigbird", LATE, to_last=every(1 - LATE)),
        lambda: topic("bigbird", LATE, to_last=every(ZIGZAG / 10)),
    ),
    "compression-informative": (
        lambda: compression(FALLS_WITH_HILL, RISE),
        lambda: compression(RISE, 1 - FALLS_WITH_HILL),
        lambda: compression(FALLS_WITH_HILL + STATE % 2 / 5, FALLS_WITH_HILL),
    ),
}


def test_all_seventeen_claims_have_planted_cases():
    assert {name.split("/")[0] for name in CASES} == set(WORDING)
    assert len(WORDING) == 17


def test_no_model_gets_two_readings_of_a_claim():
    readings = [(claim.id, model) for claim in CLAIMS for model in claim.models]
    assert len(readings) == len(set(readings))


@pytest.mark.parametrize("name", CASES)
def test_the_verdict_comes_out_both_ways(name):
    verdicts = [judged(name.split("/")[0], build())[0].verdict for build in CASES[name]]
    assert verdicts == ["holds"] + ["does not hold"] * (len(verdicts) - 1)


@pytest.mark.parametrize(
    ("claim", "case", "expected"),
    [
        ("expand-earlier", lambda: evidence("encoder", by_class(bumps(24, 7), bumps(24, 12))), 5),
        ("collapse-sooner", lambda: evidence("encoder", by_class(bumps(24, 12), RISE)), 25 - 14),
        ("saturation", lambda: evidence("decoder", to_first=every(RISE)), 0.25),
        ("gemma-peaks", lambda: gemma(late=13), 10 / 12),
        ("modernbert-det-16", lambda: det(jump=9), 7),
        ("absorption", lambda: topic("bigbird", step(19, 0.2, 0.4)), 1 / 3),
    ],
)
def test_the_statistic_is_the_planted_value(claim, case, expected):
    assert judged(claim, case())[0].statistic == pytest.approx(expected, abs=0.005)
