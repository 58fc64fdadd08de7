"""Writes what this release stores into tests/releases/VERSION, for every later release to open.

    python manage.py shell --settings tests.settings -c "from tests.releases.make import main; main()"

A released version's folder is never written again.
"""

import json
import secrets
import shutil
import subprocess
import tempfile
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import torch
from transformers import BertConfig, BertModel, BertTokenizer

import tightlink
from tests.app.sample import CONTEXTS, ENTITIES, documents, json_lines, truth
from tests.live import TIGHTLINK, serve, wait_until
from tests.servers import EMBEDDED
from tests.team import export, insist, labels_learnt

TEXT = "A Typhoon took off from Paris, and another Typhoon dived under the ice."
ODD = {"id": "odd", "text": "👩‍🔬 a\r\nParis", "mentions": [{"start": 7, "end": 12, "entity": "007"}]}
READ_BACK = ("", "curve/", "labels/", "members/", "proposals/", "reviews/", "entities/?q=tyfoon")


def links(bundle):
    return json.loads(json.dumps([asdict(link) for link in tightlink.load(bundle).link(TEXT)]))


def label(site, path, expert):
    """With a correction, a skip, a flag and a proposed entity."""
    for number in range(9):
        assignment = site.next_assignment(1, expert)
        answers = {
            1: [{"kind": "nil"}, truth(assignment)],
            2: [{"kind": "skip"}],
            3: [truth(assignment) | {"flagged": True, "note": "Or a storm?"}],
        }
        for answer in answers.get(number, [truth(assignment)]):
            insist(expert, "PUT", f"assignments/{assignment['id']}/answer/", json=answer)
    insist(expert, "POST", f"{path}proposals/", json={"name": "Typhoon Tip"})


def write_site(folder, scratch):
    password = secrets.token_hex(8)
    with serve(scratch / "data", env=EMBEDDED) as site:
        settings = {"name": "Typhoons", "budget": 8, "audit_share": 0.25, "guidelines": "# Be *sure*"}
        path = f"projects/{insist(site.api, 'POST', 'projects/', json=settings)['id']}/"
        for what, rows in {"kb": ENTITIES, "documents": [ODD, *documents(24)]}.items():
            (scratch / f"{what}.jsonl").write_bytes(json_lines(rows))
            site.wait_for_job(site.upload(1, what, scratch / f"{what}.jsonl"))
        insist(site.api, "POST", f"{path}members/", json={"username": "expert", "password": password})
        wait_until(lambda: labels_learnt(site, 1) >= 0)
        label(site, path, site.client("expert"))

        (folder / "linker.zip").write_bytes(export(site, 1, "linker", include_encoder=False))
        (folder / "project.zip").write_bytes(export(site, 1, "project"))
        labels = [json.loads(line) for line in export(site, 1, "labels").splitlines()]
        wait_until(lambda: not site.sql("SELECT id FROM jobs_job WHERE state IN ('queued', 'running')"))
        replies = {call: insist(site.api, "GET", path + call) for call in READ_BACK}
        site.command("backup", folder / "backup.zip").check_returncode()
    (site.data_dir / "secret-key").unlink()
    shutil.make_archive(folder / "data", "zip", site.data_dir)
    authorization = site.api.headers["Authorization"]
    return {"authorization": authorization, "password": password, "replies": replies, "labels": labels}


def write_fine_tuned(folder, scratch):
    """It holds its encoder, which is untrained and knows a few words."""
    words = sorted({*" ".join(["the typhoon paris", *CONTEXTS.values()]).split()})
    vocabulary = {w: n for n, w in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(scratch / "tiny")
    BertTokenizer(vocabulary).save_pretrained(scratch / "tiny")
    (scratch / "labelled.jsonl").write_bytes(json_lines(documents(24, labelled=True)))
    options = "--kb kb.jsonl --documents labelled.jsonl --model combined --encoder tiny --out"
    subprocess.run([*TIGHTLINK, "train", *options.split(), folder / "combined.zip"], cwd=scratch, check=True)


def main():
    folder = Path(__file__).with_name(version("tightlink"))
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        expected = write_site(folder, Path(scratch))
        write_fine_tuned(folder, Path(scratch))
    expected |= {
        "text": TEXT,
        "links": {name: links(folder / name) for name in ("linker.zip", "combined.zip")},
    }
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
