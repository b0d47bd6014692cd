"""Takes the place of the costly jobs, so that the real schedule runs in seconds.

It notes each call in calls.jsonl, with the stores that are on disk once it has written its own.
"""

import json
import subprocess
import sys
from pathlib import Path

call = json.load(sys.stdin)
function, files = call["function"].partition(".")[2], call["files"]
label = " ".join([function, *call["wildcards"].values()])
if Path("fail").exists() and Path("fail").read_text() in label:
    sys.exit(1)
if function.startswith(("fresh.", "index.")):
    command = [sys.executable, *sys.argv[1:]]
    subprocess.run(command, input=json.dumps(call | {"worker": None}), text=True, check=True)
if function == "blocks.extract":
    Path(files["folder"]).mkdir()
outputs = {
    "download.model": ["record"],
    "words.tag": ["documents", "words", "accounting", "left_out"],
    "blocks.measure_block": ["geometry"],
}
for name in outputs.get(function, []):
    Path(files[name]).write_text(json.dumps({"layers": 6, "width": 32, "parameters": 1}))
stores = len(list(Path("results/small/activations").glob("*/*/*/*")))
with Path("calls.jsonl").open("a") as file:
    print(json.dumps({"function": function, "stores": stores}), file=file)
