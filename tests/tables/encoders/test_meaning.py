import hashlib
import json
import os
import shutil
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from sta_explorer.api import InputError, explore, load_map, train, use_text_model
from sta_explorer.api.kernel import kernel_server
from sta_explorer.service.results.search import search_by_meaning
from sta_explorer.service.runs import Runs
from sta_explorer.service.settings import RunSettings
from sta_explorer.tables.encoders.meaning import columns, models
from sta_explorer.tables.encoders.meaning.encoder import Encoder, current_encoder
from sta_explorer.tables.encoders.meaning.encoding import MeaningEncoding
from sta_explorer.tables.formats import read_table
from sta_explorer.tables.progress import reporting_to
from sta_explorer.tables.suggest import build_dataset

from commands import sta
from servers import wait_until

TEXTS = ["This is an example sentence", "Hi", "Each sentence is converted", "a b c d e " * 60]
QUICK = {"text": "meaning", "grid": "5x7", "epochs": 60}


@pytest.fixture(scope="module")
def result(text_model, remarks):
    return train(remarks, **QUICK)


@pytest.fixture
def embedded_texts(monkeypatch):
    current_encoder()
    seen, embed = [], Encoder.embed
    monkeypatch.setattr(Encoder, "embed", lambda self, t: seen.extend(t) or embed(self, t))
    return seen


def copy_of(model, folder, **pooling):
    (folder / "1_Pooling").mkdir(parents=True)
    (folder / "model.onnx").symlink_to(model / "onnx/model.onnx")
    shutil.copy(model / "tokenizer.json", folder)
    (folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
    return folder


def test_vectors_are_the_documented_mean_over_the_mask_at_length_one(text_model):
    encoder = current_encoder()
    import onnxruntime  # After the encoder, which turns its telemetry off.
    from tokenizers import Padding, Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(text_model / "tokenizer.json").compile()
    padded = tokenizer.encode_batch(TEXTS, padding=Padding(), truncation=Truncation(256))
    ids, mask = np.array([e.ids for e in padded]), np.array([e.attention_mask for e in padded])
    inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
    states = onnxruntime.InferenceSession(text_model / "onnx/model.onnx").run(None, inputs)[0]
    means = (states * mask[..., None]).sum(axis=1) / mask.sum(axis=1, keepdims=True)
    expected = means / np.linalg.norm(means, axis=1, keepdims=True)
    assert encoder.embed(TEXTS) == pytest.approx(expected, abs=1e-5)
    assert np.array_equal(encoder.embed(TEXTS)[1], encoder.embed(["Hi", "Ho"])[0])


def test_new_wordings_land_with_their_topic_and_cut_texts_are_counted(result, tmp_path):
    result.save(tmp_path / "map.sta")
    texts = ["A pickpocket ran off", "Drizzle and fog", "Boil pasta", None, "snow " * 300]
    saved, table = load_map(tmp_path / "map.sta"), pd.DataFrame({"text": texts})
    rows = saved.apply(table)
    assert list(rows["predicted"][:3]) == ["theft", "weather", "cooking"]
    assert rows["unfamiliar_because"][3] == "most of its values are missing"
    (note,) = saved.pipeline.preprocessor.remarks(table)
    assert "1 text cut at the model's 256 tokens; 1 row with no text" in note


def test_a_saved_map_takes_a_copy_of_its_model_and_no_other(result, text_model, remarks, tmp_path):
    result.save(path := tmp_path / "map.sta")
    same = copy_of(text_model, tmp_path / "same", pooling_mode_mean_tokens=True)
    assert sta("apply", path, remarks, "--text-model", same).exit_code == 0
    other = copy_of(text_model, tmp_path / "other", pooling_mode_cls_token=True)
    refused = sta("apply", path, remarks, "--text-model", other)
    assert refused.exit_code == 2
    assert f"{models.USUAL_MODEL}@{models.USUAL_REVISION}, and cannot use other" in refused.output


def test_search_finds_a_topic_by_meaning_and_names_it(result):
    def found(query):
        return search_by_meaning(result.dataset, result.pipeline.preprocessor.by_model, query)

    table = result.dataset.table
    assert set(table["class"][found("someone took my wallet")]) == {"theft"}
    assert not len(found("quantum chromodynamics"))
    assert [found(q) for q in ("storm", "class = theft", "row 3", '"a b c"')] == [None] * 4
    assert result.describer.telling_words(table["text"].str.contains("onions").to_numpy()) in (
        "fry, onions",
        "onions, fry",
    )


def test_stopped_work_goes_on_and_finished_work_is_kept(
    text_model, remarks, tmp_path, monkeypatch, embedded_texts
):
    def stop(_task, done, _total):
        if done:
            raise InterruptedError

    monkeypatch.setattr(columns, "TEXTS_A_STEP", 25)
    dataset = replace(build_dataset(read_table(remarks)), cache_dir=tmp_path)
    with pytest.raises(InterruptedError), reporting_to(stop):
        columns.embed_column(dataset, "text")
    assert len(embedded_texts) == 25
    columns.embed_column(dataset, "text")
    columns.embed_column(replace(dataset), "text")
    assert len(embedded_texts) == 60
    next(tmp_path.iterdir()).write_bytes(b"damaged")
    columns.embed_column(replace(dataset), "text")
    assert len(embedded_texts) == 120


def test_kept_vectors_stay_within_their_room(text_model, remarks, tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "MOST_KEPT_BYTES", 250_000)
    for used in (1, 2):
        (old := tmp_path / f"meanings-{used}.npz").write_bytes(bytes(100_000))
        os.utime(old, (used, used))
    columns.embed_column(replace(build_dataset(read_table(remarks)), cache_dir=tmp_path), "text")
    kept = {file.name for file in tmp_path.iterdir()}
    assert len(kept) == 2
    assert "meanings-2.npz" in kept


def test_a_server_embeds_aside_and_gives_the_same_map(result, remarks, tmp_path, monkeypatch):
    held, step = [True], columns.Meanings._step
    monkeypatch.setattr(
        columns.Meanings, "_step", lambda self: wait_until(lambda: not held) and step(self)
    )
    with closing(Runs(tmp_path)) as runs, remarks.open("rb") as file:
        data = runs.datasets.uploads.receive("ann", remarks.name, file).id
        run = runs.start("ann", RunSettings.parse({"data": data, **QUICK})).id
        wait_until(lambda: runs.report("ann", run)["reading"] == "Embedding texts: 0 of 60")
        other = runs.start("bob", RunSettings(epochs=1)).id
        wait_until(lambda: runs.report("bob", other)["status"] == "done")
        held.clear()
        wait_until(lambda: runs.report("ann", run)["status"] == "done")
        assert np.array_equal(runs.result(run).placement.unit, result.placement.unit)
        assert list((tmp_path / "uploads" / data).rglob("meanings-*.npz"))


def test_nothing_is_fetched_unasked_and_failures_are_explained(remarks, tmp_path, monkeypatch):
    def train_with(*options):
        found = sta("train", remarks, "--text", "meaning", *options)
        assert found.exit_code == 2
        return found.output

    def offline(*_, **__):
        asked.append(True)
        raise ConnectionError

    asked = []
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.model_info", offline)
    assert "(91 MB), which is not on this machine" in train_with()
    assert not asked
    assert "Could not download" in train_with("--download")
    assert "needs the files tokenizer.json" in train_with("--text-model", tmp_path)
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("{}")
    assert "is damaged" in train_with("--text-model", tmp_path)
    assert "neither a folder nor a name" in train_with("--text-model", tmp_path / "absent")
    monkeypatch.setattr("sta_explorer.tables.errors.find_spec", lambda _: None)
    assert 'pip install ".[text]"' in train_with()
    with pytest.raises(InputError, match="no setting called text_model"):
        RunSettings.parse({"text_model": str(tmp_path)})


LOST_CARD = {
    "thai": "บัตรของฉันหาย ขอบัตรใหม่",
    "khmer": "ខ្ញុំបានបាត់កាតឥណទាន",
    "telugu": "నా క్రెడిట్ కార్డు పోయింది",
    "chinese": "我昨天丢了信用卡",
    "japanese": "昨日クレジットカードをなくしたので新しいカードが必要です",
    "korean": "어제 신용카드를 잃어버려서 새 카드가 필요합니다",
    "russian": "Я вчера потерял кредитную карту",
    "arabic": "فقدت بطاقتي الائتمانية أمس",
}


def test_a_model_reads_only_what_it_has_words_for(text_model):
    known = [
        "Lost it 😍😍",
        "Où est ma carte volée ?",
        "ERR 0x3f2a: /dev/sda1 at 93%",
        "5",
        "a b c",
    ]
    assert list(filter(current_encoder().can_read, [*known, *LOST_CARD.values(), "😍"])) == known


def test_no_map_is_drawn_from_text_that_the_model_cannot_read(result, remarks):
    table = pd.read_csv(remarks)
    table.loc[::3, "text"] = [f"{LOST_CARD['thai']} {number}" for number in range(20)]
    with pytest.raises(InputError, match=r"cannot read 3\d% of the texts in 'text'.*their words"):
        train(table, **QUICK)
    assert result.saved_map().apply(table[:1])["unfamiliar"].all()
    assert "1 text that the model cannot read" in MeaningEncoding.note_ahead(table["text"][:2])


def test_a_folder_s_length_and_prompt_are_honoured(
    result, text_model, remarks, tmp_path, monkeypatch
):
    folder = copy_of(text_model, tmp_path / "model", pooling_mode="mean", include_prompt=True)
    prompts = {"prompts": {"topic": "Topic: ", "query": "Find: "}, "default_prompt_name": "topic"}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    (folder / "tokenizer_config.json").write_text('{"model_max_length": 7}')
    expected = current_encoder().embed(["Topic: it rains hard", "Find: snow"])
    placed = result.saved_map().apply(pd.read_csv(remarks))
    monkeypatch.setenv(models.VARIABLE, str(folder))
    encoder = current_encoder()
    assert encoder.embed(["it rains hard on Monday"])[0] == pytest.approx(expected[0], abs=1e-5)
    assert encoder.embed(["snow"], is_search=True)[0] == pytest.approx(expected[1], abs=1e-5)
    # A map that was trained on this folder when neither was honoured keeps its vectors.
    assert encoder.identity.checksum != encoder.in_version_2.identity.checksum
    assert result.saved_map().apply(pd.read_csv(remarks)).equals(placed)


def test_the_checksum_is_the_released_one_until_there_are_more_weights(text_model, tmp_path):
    folder = copy_of(text_model, tmp_path)
    files = [(folder / name).read_bytes() for name in ("model.onnx", "tokenizer.json")]
    released = hashlib.sha256(b"256 mean" + b"".join(hashlib.sha256(f).digest() for f in files))
    assert current_encoder().identity.checksum == released.hexdigest()
    (folder / "model.onnx_data").write_bytes(b"more weights")
    assert Encoder(folder, "large", None).identity.checksum != released.hexdigest()


def test_a_download_takes_every_file_that_decides_the_vectors(tmp_path, monkeypatch):
    wanted = ["tokenizer_config.json", "config_sentence_transformers.json", "tokenizer.json"]
    wanted += ["onnx/model.onnx_data", "onnx/model.onnx"]
    files = [SimpleNamespace(rfilename=name) for name in [*wanted, "onnx/model_q4.onnx_data"]]
    fetched = []
    monkeypatch.setenv(models.VARIABLE, "lab/large")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(
        "huggingface_hub.model_info", lambda *_, **__: SimpleNamespace(siblings=files)
    )
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, f, **__: fetched.append(f))
    models.download_model()
    assert fetched == wanted


def test_a_later_view_takes_the_model_that_is_chosen_by_then(remarks, tmp_path, monkeypatch):
    monkeypatch.setenv(models.VARIABLE, models.USUAL_MODEL)
    first = explore("iris", epochs=1)
    use_text_model(tmp_path)
    try:
        with pytest.raises(InputError, match=f"The model {tmp_path.name} needs the files"):
            explore(remarks, **QUICK).rows()
    finally:
        kernel_server().stop()
    assert first.selection.empty
    first.close()
