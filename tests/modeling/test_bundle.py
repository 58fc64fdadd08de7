import json
import shutil
import stat
import zipfile

import pytest
from transformers import AutoConfig, AutoModel

from modeling.bundle import VERSION, Bundle, save_bundle
from modeling.candidates.detection_settings import DetectionSettings
from modeling.card import Accuracy
from modeling.errors import InputError
from modeling.learning import train
from modeling.records import Document, labels_of, spans_of
from modeling.settings import Settings
from tests.modeling.sample import LABELLED, corpus_of, document
from tests.modeling.tiny_tagger import tiny_token_model

NEW = [
    document("n1", "The [Jaguar] was parked outside the [WHO] in [Zurich]."),
    document("n2", "No mentions here."),
    document("n3", "[Mercury] rose in the thermometer."),
]


@pytest.fixture(scope="module")
def corpus(embeddings):
    return corpus_of(LABELLED + NEW, embeddings)


@pytest.fixture(scope="module")
def linker(corpus):
    return train(corpus, labels_of(LABELLED), Settings())


@pytest.fixture(scope="module")
def whole(linker, embeddings, tmp_path_factory):
    path = tmp_path_factory.mktemp("bundles") / "new" / "whole"
    save_bundle(path, linker, embeddings)
    return path


@pytest.fixture
def light(linker, embeddings, tmp_path):
    """Saves a bundle without its encoder."""

    def light(name="light", **options):
        save_bundle(tmp_path / name, linker, embeddings, include_encoder=False, **options)
        return tmp_path / name

    return light


def predictions(bundle):
    return [prediction for _, found in bundle.link(NEW) for prediction in found]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_loaded_bundle_predicts_what_its_linker_did(whole, linker, corpus):
    """The encoder rounds differently in batches of other sizes, which moves a probability very slightly."""
    for found, expected in zip(
        predictions(Bundle(whole)), linker.predict(corpus, spans_of(NEW)), strict=True
    ):
        assert found.entity == expected.entity
        probabilities = {candidate.id: candidate.probability for candidate in expected.candidates}
        assert {c.id: c.probability for c in found.candidates} == pytest.approx(probabilities, abs=1e-3)


def test_a_folder_a_zip_and_a_folder_zipped_by_hand_predict_the_same(whole, light, tmp_path):
    shutil.make_archive(tmp_path / "by-hand", "zip", tmp_path, light().name)
    expected = predictions(Bundle(whole))
    assert predictions(Bundle(light("light.zip"))) == expected
    assert predictions(Bundle(tmp_path / "by-hand.zip", encoder=str(whole / "encoder"))) == expected


def test_it_holds_only_text_and_safetensors(whole):
    suffixes = {path.suffix for path in whole.rglob("*") if path.is_file()}
    assert suffixes <= {".json", ".jsonl", ".md", ".txt", ".safetensors"}
    manifest = json.loads((whole / "manifest.json").read_text())
    assert (manifest["version"], manifest["labels"]) == (VERSION, len(labels_of(LABELLED)))


@pytest.mark.parametrize("size", [384, 48])
def test_an_encoder_other_than_its_own_is_refused(whole, tmp_path, size):
    shutil.copytree(whole / "encoder", tmp_path / "other", ignore=shutil.ignore_patterns("*.safetensors"))
    config = AutoConfig.from_pretrained(tmp_path / "other", num_hidden_layers=1, hidden_size=size)
    AutoModel.from_config(config).save_pretrained(tmp_path / "other")
    with pytest.raises(InputError, match=r"was trained with the encoder .*MiniLM"):
        Bundle(whole, encoder=str(tmp_path / "other"))


@pytest.mark.parametrize("damage", ["missing", "empty", "cut short"])
@pytest.mark.parametrize(
    "name", ["manifest.json", "entities.jsonl", "detection.json", "vectors.safetensors", "model.safetensors"]
)
def test_a_damaged_bundle_is_called_so(light, name, damage):
    file = light() / name
    if damage == "missing":
        file.unlink()
    else:
        file.write_bytes(b"" if damage == "empty" else file.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"light is not a Tightlink bundle"):
        Bundle(file.parent)


def test_an_edited_kb_is_noticed(light):
    file = light() / "entities.jsonl"
    file.write_bytes(file.read_bytes() + b'{"id": "new", "name": "New"}\n')
    with pytest.raises(InputError, match="damaged"):
        Bundle(file.parent)


def test_a_zip_cut_short_is_called_damaged(light):
    path = light("light.zip")
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match="damaged"):
        Bundle(path)


def test_a_newer_format_asks_for_an_upgrade(light):
    file = light() / "manifest.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"version": VERSION + 1}))
    with pytest.raises(InputError, match=f"format version {VERSION + 1}; upgrade"):
        Bundle(file.parent)


def test_what_is_not_a_bundle_is_called_so(tmp_path):
    (tmp_path / "notes.txt").write_text("notes")
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        archive.writestr("manifest.json", "[]")
    for path in tmp_path, tmp_path / "notes.txt", tmp_path / "photos.zip":
        with pytest.raises(InputError, match="is not a Tightlink bundle"):
            Bundle(path)
    with pytest.raises(InputError, match="no such bundle"):
        Bundle(tmp_path / "missing")


@pytest.mark.parametrize("name", ["light", "light.zip"])
def test_saving_replaces_an_earlier_bundle_and_leaves_nothing_beside_it(light, tmp_path, name):
    light(name)
    assert list(tmp_path.iterdir()) == [light(name)]


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("thesis", ["thesis/chapter.txt"]),
        ("notes.txt", ["notes.txt"]),
        ("broken.zip", ["broken.zip"]),
        ("folder.zip", ["folder.zip/chapter.txt"]),
        ("light", ["light/my-notes.txt"]),
        ("another-tools", ["another-tools/manifest.json", "another-tools/model.safetensors"]),
    ],
)
def test_saving_never_overwrites_a_users_files(light, tmp_path, name, files):
    light()
    for file in files:
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text("{}")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="something other than a bundle"):
        light(name)
    assert contents(tmp_path) == before


def test_an_interrupted_save_leaves_the_earlier_bundle(light, linker, embeddings, tmp_path):
    def interrupt(step, share):
        raise KeyboardInterrupt

    path = light()
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        save_bundle(path, linker, embeddings, progress=interrupt)
    assert contents(tmp_path) == before


def detected(bundle, text):
    [(linked, _)] = bundle.link([Document("raw", text)])
    return linked.surfaces


def test_it_finds_the_strings_that_its_labels_linked(light):
    path = light(detection=DetectionSettings(linked=("IL-6 and TNF",)))
    assert detected(Bundle(path), "Who in Tbilisi measured IL-6 and TNF?") == ["IL-6 and TNF"]


def test_its_detection_settings_and_token_model_travel_with_it(light, tmp_path):
    model = tiny_token_model(tmp_path / "tagger")
    path = light("light.zip", detection=DetectionSettings(excluded=("Paris",), model=str(model)))
    shutil.rmtree(model)
    assert detected(Bundle(path), "Ada left Paris for Zurich") == ["Ada", "Zurich"]


def test_the_card_states_what_was_measured(light):
    accuracy = Accuracy(0.85, 0.79, 0.89, 200, "the audit")
    path = light(accuracy=accuracy, threshold=0.72)
    card, text = Bundle(path).card, (path / "README.md").read_text()
    assert (card.accuracy, card.threshold, card.labels) == (accuracy, 0.72, len(labels_of(LABELLED)))
    assert "85.0% (95% interval 79.0% to 89.0%), on 200 mentions from the audit" in text
    assert "| 0.72: " in text and "MiniLM" in text and "words from the labelled passages" in text


def test_the_card_says_what_was_not_measured_and_keeps_a_name_as_text(linker, embeddings, tmp_path):
    save_bundle(tmp_path, linker, embeddings, include_encoder=False, name="<b>A</b>\n# [b](c)")
    text = (tmp_path / "README.md").read_text()
    assert text.count("| not measured |") == 2
    assert text.splitlines()[0] == r"# \<b\>A\</b\> \# \[b\](c)"


def test_one_changed_byte_of_the_weights_is_noticed(light):
    file = light() / "vectors.safetensors"
    data = file.read_bytes()
    file.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    with pytest.raises(InputError, match=r"'vectors\.safetensors' has changed"):
        Bundle(file.parent)


def test_windows_line_ends_an_edited_card_and_a_removed_encoder_are_no_damage(whole, tmp_path):
    copy = shutil.copytree(whole, tmp_path / "copy", ignore=shutil.ignore_patterns("encoder"))
    for file in copy.glob("*.json*"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    (copy / "README.md").write_text("Ours.")
    assert predictions(Bundle(copy)) == predictions(Bundle(whole))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("encoder/pytorch_model.bin", ""),
        ("token-model/own.py", ""),
        ("encoder/config.json", '{"_attn_implementation_internal": "someone/kernel"}'),
    ],
)
def test_a_file_that_could_run_code_is_refused(light, name, content):
    file = light() / name
    file.parent.mkdir()
    file.write_text(content)
    with pytest.raises(InputError, match="may hold or name code"):
        Bundle(file.parent.parent)


def test_a_zip_writes_nothing_outside_its_own_folder(light, tmp_path, monkeypatch):
    path = light("light.zip")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("../escaped", "")
        archive.writestr(str(tmp_path / "escaped"), "")
        link = zipfile.ZipInfo("link")
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        archive.writestr(link, str(tmp_path))
        archive.writestr("linked/../../escaped", "")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    bundle = Bundle(path)
    assert {*tmp_path.iterdir()} == {path, bundle.folder}
    assert not any(file.is_symlink() for file in bundle.folder.rglob("*"))


@pytest.mark.parametrize(
    ("count", "size", "method", "cause"),
    [
        (1, 40 * 2**20, zipfile.ZIP_DEFLATED, "unpacks to far more"),
        (1001, 0, zipfile.ZIP_STORED, "unpacks to far more"),
        (1, 10, zipfile.ZIP_BZIP2, "unusual compression"),
    ],
)
def test_a_zip_that_could_fill_the_disk_or_the_memory_is_not_unpacked(light, count, size, method, cause):
    path = light("light.zip")
    with zipfile.ZipFile(path, "a", method) as archive:
        for number in range(count):
            archive.writestr(f"{number}.txt", bytes(size))
    with pytest.raises(InputError, match=cause):
        Bundle(path)


def test_opening_and_using_a_folder_writes_nothing(whole, tmp_path, monkeypatch):
    before = contents(whole.parent)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("TIGHTLINK_CACHE_DIR", str(tmp_path / "cache"))
    assert predictions(Bundle(whole))
    assert list(tmp_path.iterdir()) == [] and contents(whole.parent) == before
