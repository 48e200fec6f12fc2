"""The variables and files that point AWS's tools at the market, with its keys."""

import configparser
import json
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from annotate.errors import MarketError
from annotate.market.redirect.startup import MTURK_HOST
from annotate.mturk.model import SERVICE_FOLDER, botocore_files
from annotate.network import is_loopback

# Every way in which an AWS SDK finds a user's keys without their being named.
_CREDENTIAL_VARIABLES = (
    "AMAZON_ACCESS_KEY_ID",
    "AMAZON_SECRET_ACCESS_KEY",
    "AMAZON_SESSION_TOKEN",
    "AWS_ACCESS_KEY",
    "AWS_ACCOUNT_ID",
    "AWS_CONTAINER_",
    "AWS_CREDENTIAL_",
    "AWS_DEFAULT_PROFILE",
    "AWS_PROFILE",
    "AWS_ROLE_",
    "AWS_SECRET_",
    "AWS_SECURITY_TOKEN",
    "AWS_SESSION_TOKEN",
    "AWS_WEB_IDENTITY_",
)
_CREDENTIAL_SETTINGS = (
    "aws_",
    "credential_",
    "external_id",
    "login_",
    "mfa_",
    "role_",
    "source_profile",
    "sso_",
    "web_identity_",
)
_SETTINGS = "ANNOTATE_REDIRECT"


@dataclass(frozen=True)
class Target:
    """Where MTurk requests go, and the key that signs them."""

    url: str
    access_key_id: str
    secret_access_key: str = field(repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.url)


def redirected_environment(user: Mapping[str, str], target: Target, folder: Path) -> dict[str, str]:
    """Write the redirect's files in `folder`, and return the command's whole environment."""
    if _SETTINGS in user:
        raise MarketError("This already runs under `annotate exec`. Run the command directly.")
    home = Path("~", ".aws")
    own_config = os.path.expanduser(user.get("AWS_CONFIG_FILE", home / "config"))  # noqa: PTH111
    own_keys = os.path.expanduser(  # noqa: PTH111
        user.get("AWS_SHARED_CREDENTIALS_FILE", home / "credentials")
    )
    own_profile = user.get("AWS_DEFAULT_PROFILE") or user.get("AWS_PROFILE")
    _write_profiles(folder, target, _read_ini(own_config), _read_ini(own_keys), own_profile)
    _write_model(folder / "data", target.url)
    (folder / "python").mkdir()
    shutil.copyfile(Path(__file__).with_name("startup.py"), folder / "python" / "sitecustomize.py")
    node_guard = shutil.copyfile(Path(__file__).with_name("startup.cjs"), folder / "startup.cjs")
    node_options = f"--require {json.dumps(str(node_guard), ensure_ascii=False)}"
    settings = {
        "mturk_host": MTURK_HOST.pattern,
        "url": target.url,
        "host": target.host,
        "is_loopback": target.is_loopback,
        "access_key_id": target.access_key_id,
        "secret_access_key": target.secret_access_key,
        "data_path": str(folder / "data"),
        "config_file": own_config,
        "credentials_file": own_keys,
    }
    variables = {
        name: value for name, value in user.items() if not name.startswith(_CREDENTIAL_VARIABLES)
    }
    if own_profile:
        variables["AWS_PROFILE"] = own_profile
    for name, first in (("AWS_DATA_PATH", folder / "data"), ("PYTHONPATH", folder / "python")):
        variables[name] = os.pathsep.join(filter(None, [str(first), user.get(name)]))
    return variables | {
        _SETTINGS: json.dumps(settings),
        "NODE_OPTIONS": f"{node_options} {user.get('NODE_OPTIONS', '')}".strip(),
        "AWS_ENDPOINT_URL_MTURK": target.url,
        "AWS_ACCESS_KEY_ID": target.access_key_id,
        "AWS_SECRET_ACCESS_KEY": target.secret_access_key,
        "AWS_CONFIG_FILE": str(folder / "config"),
        "AWS_SHARED_CREDENTIALS_FILE": str(folder / "credentials"),
    }


def _write_model(folder: Path, url: str) -> None:
    """Describe the API, which the command's botocore may lack, with `url` as its only endpoint."""
    (folder / SERVICE_FOLDER).mkdir(parents=True)
    for name, content in botocore_files(url).items():
        (folder / SERVICE_FOLDER / f"{name}.json").write_text(json.dumps(content), "utf-8")


def _read_ini(path: str) -> dict[str, dict[str, str]]:
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read(os.path.expandvars(path), encoding="utf-8-sig")
    except (configparser.Error, UnicodeError):
        # The user's own keys are not needed, so a broken file of them stops nothing.
        return {}
    return {section: dict(parser[section]) for section in parser.sections()}


def _write_profiles(
    folder: Path,
    target: Target,
    own_config: Mapping[str, Mapping[str, str]],
    own_keys: Mapping[str, Mapping[str, str]],
    own_profile: str | None,
) -> None:
    """Copy each of the user's profiles with its settings, but with the market's key."""
    names = {"default", own_profile or "default", *own_keys}
    names |= {name.split(maxsplit=1)[-1] for name in own_config if name.startswith("profile ")}
    config = {section: dict(settings) for section, settings in own_config.items()}
    credentials = {}
    for name in sorted(names):
        section = name if name == "default" else f"profile {name}"
        config[section] = {"region": "us-east-1", **config.get(section, {})}
        config[section] |= own_keys.get(name, {})
        credentials[name.strip("\"'")] = {
            "aws_access_key_id": target.access_key_id,
            "aws_secret_access_key": target.secret_access_key,
        }
    for section, settings in config.items():
        config[section] = {
            name: value
            for name, value in settings.items()
            if not name.startswith(_CREDENTIAL_SETTINGS)
        }
    for name, sections in (("config", config), ("credentials", credentials)):
        parser = configparser.RawConfigParser()
        parser.read_dict(sections)
        with (folder / name).open("w", encoding="utf-8") as file:
            parser.write(file)
