"""The files that `deploy` writes, tried with real Caddy, and read by systemd and Compose."""

import os
import re
import shlex
import shutil
import socket
import ssl
import stat
import subprocess
from contextlib import ExitStack, suppress

import httpx
import pytest
import yaml

from annotate import Study
from tests.support.browsing import hidden
from tests.support.dashboard import Person, links, until
from tests.support.lab import annotate

ODD = 'the "lab" 100% $HOME'


def deploy(folder, *flags, cwd):
    done = annotate("deploy", folder, "--domain", "label.example.org", *flags, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return cwd / "deploy"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.mark.slow
def test_from_an_empty_folder_to_the_first_answer_through_caddy(tmp_path, require):
    require(shutil.which("caddy"), "needs Caddy on PATH")
    inner, outer = free_port(), free_port()
    annotate("deploy", "lab", "--domain", "localhost", "--port", inner, cwd=tmp_path)
    site = f"https://localhost:{outer}"
    unit = (tmp_path / "deploy/annotate.service").read_text()
    command = shlex.split(re.search("ExecStart=(.*)", unit)[1].replace("https://localhost", site))
    # All that differs from a real server: its port, on loopback, with a certificate of Caddy's own.
    local = f"{{\nadmin off\nskip_install_trust\nauto_https disable_redirects\nhttps_port {outer}\n"
    caddyfile = local + (tmp_path / "deploy/Caddyfile").read_text()[1:]
    (tmp_path / "Caddyfile").write_text(
        caddyfile.replace("localhost {", "localhost {\nbind 127.0.0.1")
    )
    home = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
    root = tmp_path / "caddy/pki/authorities/local/root.crt"

    with ExitStack() as stack:
        log = stack.enter_context((tmp_path / "log").open("w"))

        def start(*words):
            process = subprocess.Popen(
                words, cwd=tmp_path, env=os.environ | home, stdout=log, stderr=log
            )
            stack.callback(lambda: (process.terminate(), process.wait()))

        def client():
            trust = ssl.create_default_context(cafile=root)
            return stack.enter_context(
                httpx.Client(verify=trust, follow_redirects=True, timeout=60)
            )

        def health():
            with suppress(httpx.TransportError, OSError):
                return client().get(f"{site}/health").status_code

        start("caddy", "run")
        until(lambda: health() == 502)
        done = annotate(
            "invite", "lab", "Olga", "--role", "owner", "--base-url", site, cwd=tmp_path
        )
        link = done.stdout.split()[-1]
        assert client().get(link).status_code == 502
        start(*command)
        until(lambda: health() == 200)

        head = Person(client(), f"{site}/dashboard/studies/-/")
        joined = head.client.get(link)
        assert "Secure" in joined.history[0].headers["set-cookie"]
        assert "max-age" in joined.headers["strict-transport-security"]
        head.ask(
            "create",
            {"items": ("a.csv", "text\nHello\n")},
            name="s",
            task="classify",
            options="a\nb",
        )
        owner, worker = head.at("s"), client()
        owner.do("publish")
        (invitation,) = links(owner.ask("invite", names="Ana"))
        assert invitation.startswith(f"{site}/join/")
        work = worker.post(f"{site}/start", data=hidden(worker.get(invitation)))
        answer = {"assignmentId": work.url.path.rpartition("/")[2], "label_1": "b"}
        worker.post(f"{site}/mturk/externalSubmit", data=answer).raise_for_status()

        owner.sees("1 of 5 good votes")
    assert Study(tmp_path / "lab/s").votes()["label"].tolist() == ["b"]
    logs = (tmp_path / "log").read_text()
    assert "502" in logs
    assert not re.search(r"/join/\w{20}", logs)
    until(lambda: not (tmp_path / "lab/s/.annotate/cache").exists(), "the clerk's end")


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--postgres"]])
def test_systemd_accepts_the_unit(tmp_path, require, flags):
    require(shutil.which("systemd-analyze"), "needs systemd-analyze on PATH")
    unit = deploy(ODD, *flags, cwd=tmp_path) / "annotate.service"

    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)

    assert (done.returncode, "annotate.service" in done.stderr) == (0, False), done.stderr
    assert (
        r'the \"lab\" 100%% $$HOME" --port 8000 --base-url https://label.example.org'
        in unit.read_text()
    )
    assert ("ANNOTATE_DATABASE_URL" in unit.read_text()) == bool(flags)


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--postgres"]])
def test_compose_accepts_its_file_which_opens_only_caddys_ports(tmp_path, require, flags):
    require(shutil.which("docker-compose"), "needs docker-compose on PATH")
    files = deploy(ODD, "--compose", *flags, cwd=tmp_path)

    read = subprocess.run(["docker-compose", "config"], cwd=files, capture_output=True, text=True)

    assert read.returncode == 0, read.stderr
    services = yaml.safe_load(read.stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["caddy"]
    assert services["annotate"]["volumes"][0]["source"].replace("$$", "$") == str(tmp_path / ODD)
    assert "reverse_proxy annotate:8000" in (files / "Caddyfile").read_text()
    assert ("postgres" in services) == bool(flags)


def test_the_databases_password_is_private_and_is_kept(tmp_path):
    files = deploy("lab", "--compose", "--postgres", cwd=tmp_path)
    secrets = (files / ".env").read_text()

    deploy("lab", "--compose", "--postgres", cwd=tmp_path)

    assert (files / ".env").read_text() == secrets
    assert stat.S_IMODE((files / ".env").stat().st_mode) == 0o600
    assert (
        re.match("POSTGRES_PASSWORD=(.{48})", secrets)[1]
        not in (files / "compose.yaml").read_text()
    )


@pytest.mark.parametrize("domain", ["https://a.org", "a.org {\n}", "a.org:8443", "10.0.0.1", ""])
def test_what_is_no_domain_is_refused(tmp_path, domain):
    done = annotate("deploy", "lab", "--domain", domain, cwd=tmp_path)

    assert (done.returncode, "is not a domain" in done.stderr) == (1, True)
    assert list(tmp_path.iterdir()) == []


def test_an_edited_file_is_not_overwritten(tmp_path):
    caddyfile = deploy("lab", cwd=tmp_path) / "Caddyfile"
    caddyfile.write_text("Mine.")

    assert annotate("deploy", "lab", "--domain", "b.org", cwd=tmp_path).returncode == 1
    assert caddyfile.read_text() == "Mine."
