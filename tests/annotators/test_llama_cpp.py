"""A real llama.cpp server, with a model far too small to label well."""

import shutil
import socket
import subprocess
from contextlib import suppress

import httpx
import pandas as pd
import pytest

from annotate import EndpointError, Study, label_with_model
from tests.support.dashboard import until
from tests.support.kinds import source_for

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def url(pytestconfig, require):
    model = pytestconfig.getoption("--gguf")
    require(model and shutil.which("llama-server"), "needs llama-server and --gguf: see .ci/run")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -c 2048 -np 1 -t 1 --alias smol --offline"

    def is_up():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health").status_code == 200

    command = ["llama-server", "-m", model, *options.split()]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            until(is_up, "llama-server")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_a_choice_comes_with_its_confidence_and_the_servers_faults_are_no_labels(url, tmp_path):
    texts = pd.DataFrame({"text": ["I love it.", "It broke at once.", "word " * 3000]})
    gold = pd.DataFrame({"text": ["Wonderful!", "Awful!"], "label": ["très bon", "très mauvais"]})
    options = ["très bon", "très mauvais", "neutre"]
    study = Study.create(tmp_path / "s", texts, task="classify", options=options, gold=gold)

    cut = label_with_model(study.folder, "any", base_url=url, max_tokens=2)
    assert cut.unlabelled == {"cut off": 2, "prompt too long": 1}
    assert cut.notes == ["The server calls the model smol."]

    run = label_with_model(study.folder, "any", base_url=url, retry=True)
    assert (run.labelled, run.controls, run.unlabelled) == (2, 2, {"prompt too long": 1})
    answers = study.predictions()
    assert set(answers["answer"]) <= set(options)
    assert answers["confidence"].between(0.2, 1, inclusive="left").all()
    assert label_with_model(study.folder, "any", base_url=url).requests == 0

    source, create = source_for("boxes", tmp_path)
    images = Study.create(tmp_path / "images", source, **create)
    with pytest.raises(EndpointError, match=r"answered 500.*image"):
        label_with_model(images.folder, "smol", base_url=url)

    # Only a grammar gets these shapes out of so small a model.
    for task in ("tags", "rating", "compare", "rank", "best-worst"):
        source, create = source_for(task, tmp_path)
        folder = Study.create(tmp_path / task, source, **create).folder
        run = label_with_model(folder, "smol", base_url=url, limit=1, max_tokens=60)
        assert run.requests >= 1, task
        if task in ("rating", "compare"):
            assert "invalid" not in run.unlabelled, task
