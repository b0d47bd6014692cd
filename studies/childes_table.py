"""Write utterances.csv for studies/childes.yaml, from a clone of UD_English-CHILDES beside it.

It keeps the recordings in which the child says at least 400 words and punctuation marks.
"""

import re
from pathlib import Path

import pandas as pd

rows = []
for path in Path("UD_English-CHILDES/not-to-release/CHILDES_gold").glob("*.conllu"):
    for sentence in path.read_text(encoding="utf-8").strip().split("\n\n"):
        about = dict(re.findall(r"^# (\w+) = (.*)$", sentence, re.MULTILINE))
        rows.append(
            {
                "child": path.name.partition("_")[0],
                "sid": int(about["sent_id"]),
                "age": round(float(about.get("speaker_age", "nan")), 2),
                "role": about["speaker_role"],
                "text": about["text"],
                "n": len(re.findall(r"^\d+\t", sentence, re.MULTILINE)),
            }
        )
said = pd.DataFrame(rows).query("role == 'Target_Child'").sort_values(["child", "age", "sid"])
enough = said.groupby(["child", "age"])["n"].transform("sum") >= 400
said[enough].to_csv("utterances.csv", index=False)
