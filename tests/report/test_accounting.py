"""What was left out is counted once, and the report names each reason in plain words."""

import html
import re
from dataclasses import replace

import pandas as pd
import reports

from grammetry.analyses.accounting.section import measurement_tables
from grammetry.analyses.curves.tally import Tally, as_table, count_values
from grammetry.cli.report import recorded
from grammetry.report.page import report_page, summary_text
from studies import ROOT


def test_a_cid_at_the_limit_is_kept_and_noted():
    missing = ["", "at_the_limit", "at_the_limit", "small_group"]
    tally = Tally()
    count_values(pd.DataFrame({"grouping": "upos", "measure": "cid", "missing": missing}), tally)
    table = as_table(tally).assign(corpus="c", selection="curves", model="m")
    (shown,) = measurement_tables(replace(reports.results(), tables={"accounting": table}))
    assert shown.cells.to_numpy().tolist() == [
        ["cID values", "kept", "3"],
        ["cID values", "under 10 words or distinct points in the group", "1"],
        [
            "Of the cID values that were kept",
            "the highest or lowest cID that so few words can show",
            "2",
        ],
    ]


def test_the_prose_of_the_demos_report_has_no_name_from_the_code():
    results = recorded(ROOT / "results" / "reference" / "demo")
    page = report_page(results).partition("<h3>Provenance")[0]
    page = re.sub(
        r'<(script|style)\b.*?</\1>|<span class="source">.*?</span>', "", page, flags=re.S
    )
    prose = html.unescape(re.sub(r"<[^>]*>", " ", page)) + summary_text(results)
    assert "the study had enough documents" in prose
    assert set(re.findall(r"\w+_\w+", prose)) == {"news_sections", "en_core_web_sm"}
