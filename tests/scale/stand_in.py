"""Takes the place of every job, so that the real schedule runs in seconds.

It notes each call in calls.jsonl, with the stores that are on disk once it has written its own.
"""

import json
import sys
from pathlib import Path

call = json.load(sys.stdin)
function, arguments = call["label"].split()[0], call["arguments"]
if Path("fail").exists() and Path("fail").read_text() in call["label"]:
    sys.exit(1)
if function == "extract.store":
    Path(arguments["folder"]).mkdir()
outputs = {
    "index.write": ["path"],
    "download.model": ["record"],
    "words.tag": ["documents", "words", "accounting", "left_out"],
    "measure.block": ["geometry"],
}
for name in outputs.get(function, []):
    Path(arguments[name]).write_text(json.dumps({"layers": 6, "width": 32, "parameters": 1}))
for path, receipt in call["outputs"].items():
    place = Path(path.replace("results/small/", "results/small/.receipts/") + ".json")
    place.parent.mkdir(parents=True, exist_ok=True)
    place.write_text(json.dumps(receipt))
stores = len(list(Path("results/small/activations").glob("*/*/*/*")))
with Path("calls.jsonl").open("a") as file:
    print(json.dumps({"label": call["label"], "function": function, "stores": stores}), file=file)
