"""boto3 sessions that use our own service model, and ignore AWS settings unless asked."""

import os
from functools import cache
from typing import Any

import boto3
import botocore.session
from botocore.configprovider import BOTOCORE_DEFAUT_SESSION_VARIABLES
from botocore.credentials import CredentialResolver
from botocore.exceptions import BotoCoreError
from botocore.loaders import Loader
from botocore.utils import deep_merge

from annotate.errors import EndpointError
from annotate.mturk.model import Json, botocore_files, extension

REGION = "us-east-1"


def new_session(profile: str | None = None, *, ambient: bool = False) -> boto3.Session:
    """Return a session for `mturk` clients, each of which must be given an `endpoint_url`.

    With `ambient` it has the standard credential chain, and with `profile` that profile's keys.
    With neither it has no credentials, and reads no AWS file or variable.
    """
    try:
        core = _configured(profile, ambient) if ambient or profile else _isolated()
        core.register_component("data_loader", _loader())
        session = boto3.Session(botocore_session=core, region_name=REGION)
    except BotoCoreError as error:
        raise EndpointError(f"Cannot use the AWS settings: {error}. Check ~/.aws.") from error
    # boto3 appends its own folder to the shared loader for every session.
    _loader().search_paths[:] = dict.fromkeys(_loader().search_paths)
    return session


def service_model() -> Json:
    """Return the description of the requester API, with the extension merged in."""
    return _mturk_files()["service-2"]


@cache
def _mturk_files() -> dict[str, Json]:
    files = botocore_files()
    deep_merge(files["service-2"], extension())
    return files


class _Loader(Loader):  # type: ignore[misc]
    """Loads our `mturk`, and botocore's other services, which some credentials need."""

    def load_service_model(
        self, service_name: str, type_name: str, api_version: str | None = None
    ) -> Any:
        if service_name == "mturk" and type_name in _mturk_files():
            return _mturk_files()[type_name]
        return super().load_service_model(service_name, type_name, api_version)


@cache
def _loader() -> Loader:
    return _Loader([Loader.BUILTIN_DATA_PATH], include_default_search_paths=False)


def _configured(profile: str | None, ambient: bool) -> botocore.session.Session:
    core = botocore.session.Session(profile=profile)
    if not ambient:
        # A profile without keys must fail, not borrow this machine's.
        for provider in (
            "env",
            "ec2-credentials-file",
            "boto-config",
            "container-role",
            "iam-role",
        ):
            core.get_component("credential_provider").remove(provider)
    return core


def _isolated() -> botocore.session.Session:
    defaults = {name: spec[2] for name, spec in BOTOCORE_DEFAUT_SESSION_VARIABLES.items()}
    defaults |= {
        "config_file": os.devnull,
        "credentials_file": os.devnull,
        "ignore_configured_endpoint_urls": True,
    }
    core = botocore.session.Session(
        session_vars={name: (None, None, default, None) for name, default in defaults.items()}
    )
    core.register_component("credential_provider", CredentialResolver([]))
    return core
