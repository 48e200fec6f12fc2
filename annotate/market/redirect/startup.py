"""Runs as `sitecustomize` in every Python that a redirected command starts.

That may be any Python from 2.7 on, without annotate installed. So this file imports only the
standard library, has its types in comments, and does nothing when imported under its own name.
"""

# ruff: noqa: PTH100, PTH120, UP004, UP032

import json
import os
import re
import sys

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401

MTURK_HOST = re.compile(r"(mturk-requester(-sandbox)?(-fips)?|mechanicalturk)\.", re.IGNORECASE)
_CLIENT_ARGUMENTS = (
    "service_name",
    "region_name",
    "api_version",
    "use_ssl",
    "verify",
    "endpoint_url",
    "aws_access_key_id",
    "aws_secret_access_key",
    "aws_session_token",
    "config",
    "aws_account_id",
)


def is_mturk_host(host):
    # type: (str) -> bool
    """Return whether this is one of Amazon's requester APIs: live or sandbox, in any region."""
    return bool(MTURK_HOST.match(host))


def _stop(problem):
    # type: (str) -> None
    """End the process, because an old script's retry loop would swallow an exception."""
    sys.stdout.flush()
    sys.stderr.write("annotate exec: {}\n".format(problem))
    sys.stderr.flush()
    os._exit(1)


def _mturk_arguments(arguments, market):
    # type: (dict[str, Any], Any) -> dict[str, Any]
    from botocore.config import Config

    config = arguments.get("config") or Config()
    overrides = {"signature_version": "v4"}  # type: dict[str, Any]
    if market["is_loopback"] and hasattr(config, "proxies"):
        overrides["proxies"] = {}
    return dict(
        arguments,
        # This also redirects a botocore before 1.29, which ignores the endpoint rule set.
        endpoint_url=market["url"],
        region_name="us-east-1",
        aws_access_key_id=market["access_key_id"],
        aws_secret_access_key=market["secret_access_key"],
        aws_session_token=None,
        config=config.merge(type(config)(**overrides)),
    )


def _patch_botocore(module, market):
    # type: (Any, Any) -> None
    from botocore.credentials import Credentials
    from botocore.exceptions import BotoCoreError, ProfileNotFound

    create_loader = module.create_loader
    session_class = module.Session
    create_client = session_class.create_client
    get_credentials = session_class.get_credentials
    get_scoped_config = session_class.get_scoped_config

    def loader_of_our_model(search_path=None):
        # type: (str | None) -> Any
        # A script may have replaced AWS_DATA_PATH.
        return create_loader(os.pathsep.join(filter(None, [market["data_path"], search_path])))

    def scoped_config_of_any_profile(session):
        # type: (Any) -> Any
        try:
            return get_scoped_config(session)
        except ProfileNotFound:
            return {"region": "us-east-1"}

    def credentials_of_any_profile(session):
        # type: (Any) -> Any
        if session._credentials is None:
            try:
                get_scoped_config(session)
            except ProfileNotFound:
                return Credentials(market["access_key_id"], market["secret_access_key"])
        return get_credentials(session)

    def users_credentials(profile):
        # type: (str | None) -> Any
        session = session_class()
        session.set_config_variable("config_file", market["config_file"])
        session.set_config_variable("credentials_file", market["credentials_file"])
        try:
            if profile:
                session.set_config_variable("profile", profile)
            get_scoped_config(session)
            providers = session.get_component("credential_provider")
            providers.remove("env")
            return providers.load_credentials()
        except BotoCoreError:
            return None

    def address_to_market(params, **_details):
        # type: (Any, **Any) -> None
        params["url"] = market["url"] + "/"

    def create_redirected_client(session, *positional, **named):
        # type: (Any, *Any, **Any) -> Any
        arguments = dict(zip(_CLIENT_ARGUMENTS, positional), **named)  # noqa: B905
        if arguments.get("service_name") == "mturk":
            client = create_client(session, **_mturk_arguments(arguments, market))
            # Scripts read this back to learn whether they chose the sandbox. So does botocore
            # 1.28, to address its requests, which is why each is addressed again.
            client.meta.events.register_first("before-call", address_to_market)
            client.meta._endpoint_url = arguments.get("endpoint_url") or market["url"]
            return client
        client = create_client(session, **arguments)
        # The market's key means nothing to S3 and the rest: they get the user's own, or none.
        signer = client._request_signer
        in_use = signer._credentials
        # Only plain credentials can be ours; reading any other kind would fetch them.
        if type(in_use) is Credentials and in_use.access_key == market["access_key_id"]:
            signer._credentials = users_credentials(session.get_config_variable("profile"))
        return client

    module.create_loader = loader_of_our_model
    session_class.get_scoped_config = scoped_config_of_any_profile
    session_class.get_credentials = credentials_of_any_profile
    session_class.create_client = create_redirected_client


def _patch_aiobotocore(module, market):
    # type: (Any, Any) -> None
    create_client = module.AioSession.create_client

    def create_redirected_client(session, *positional, **named):
        # type: (Any, *Any, **Any) -> Any
        arguments = dict(zip(_CLIENT_ARGUMENTS, positional), **named)  # noqa: B905
        if arguments.get("service_name") == "mturk":
            arguments = _mturk_arguments(arguments, market)
        return create_client(session, **arguments)

    module.AioSession.create_client = create_redirected_client


def _patch_boto2(module, _market):
    # type: (Any, Any) -> None
    def refuse(*_positional, **_named):
        # type: (*Any, **Any) -> None
        _stop(
            "this script uses boto 2, which speaks MTurk's API of 2014. The market speaks the one "
            "of 2017. Nothing was sent. Port the script to boto3."
        )

    module.MTurkConnection.__init__ = refuse


def _patch_socket(module, market):
    # type: (Any, Any) -> None
    """Refuse Amazon's MTurk hosts at the socket, for a script that signs its own requests."""
    getaddrinfo = module.getaddrinfo

    def getaddrinfo_but_for_mturk(host, *positional, **named):
        # type: (str | bytes | None, *Any, **Any) -> Any
        name = host.decode("ascii", "replace") if isinstance(host, bytes) else host or ""
        if is_mturk_host(name) and name.lower() != market["host"]:
            _stop(
                "this script connects to {} without boto3, so it cannot be redirected. Nothing "
                "was sent. Make it use the URL in AWS_ENDPOINT_URL_MTURK.".format(name)
            )
        return getaddrinfo(host, *positional, **named)

    module.getaddrinfo = getaddrinfo_but_for_mturk


_PATCHES = {
    "aiobotocore.session": _patch_aiobotocore,
    "boto.mturk.connection": _patch_boto2,
    "botocore.session": _patch_botocore,
    "socket": _patch_socket,
}


class _PatchOnImport(object):
    """An import hook, so that a module is patched whichever copy of it the script finds."""

    module = None  # type: Any

    def __init__(self, market):
        # type: (Any) -> None
        self._market = market
        self._finding = set()  # type: set[str]

    def patch(self, name, module):
        # type: (str, Any) -> None
        try:
            _PATCHES[name](module, self._market)
        except Exception as error:
            _stop(
                "cannot redirect this version of {} ({!r}). Nothing was sent. Install botocore "
                "1.29 or later for {}.".format(name, error, sys.executable)
            )

    def find_spec(self, name, path=None, target=None):
        # type: (str, Any, Any) -> Any
        if name not in _PATCHES:
            return None
        finders = (f for f in sys.meta_path if f is not self and hasattr(f, "find_spec"))
        specs = (finder.find_spec(name, path, target) for finder in finders)
        spec = next((each for each in specs if each), None)  # type: Any
        if spec is not None and spec.loader is not None:
            spec.loader = _PatchingLoader(spec.loader, lambda module: self.patch(name, module))
        return spec

    if sys.version_info[0] == 2:  # noqa: UP036

        def find_module(self, name, _path=None):
            # type: (str, Any) -> Any
            return self if name in _PATCHES and name not in self._finding else None

        def load_module(self, name):
            # type: (str) -> Any
            self._finding.add(name)
            try:
                __import__(name)
            finally:
                self._finding.remove(name)
            self.patch(name, sys.modules[name])
            return sys.modules[name]


class _PatchingLoader(object):
    def __init__(self, loader, patch):
        # type: (Any, Any) -> None
        self._loader = loader
        self._patch = patch

    def __getattr__(self, name):
        # type: (str) -> Any
        return getattr(self._loader, name)

    def exec_module(self, module):
        # type: (Any) -> None
        self._loader.exec_module(module)
        self._patch(module)


def _run_shadowed_sitecustomize():
    # type: () -> None
    here = os.path.dirname(os.path.abspath(__file__))
    position = [os.path.abspath(entry) for entry in sys.path].index(here)
    entry = sys.path.pop(position)
    ours = sys.modules.pop("sitecustomize")
    # Python 2 empties a module that nothing refers to.
    _PatchOnImport.module = ours
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if "sitecustomize" not in str(error):
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)
        sys.path.insert(position, entry)


def _install():
    # type: () -> None
    hook = _PatchOnImport(json.loads(os.environ["ANNOTATE_REDIRECT"]))
    sys.meta_path.insert(0, hook)
    for name in _PATCHES:
        if name in sys.modules:  # Imported by a .pth file, which runs before this one.
            hook.patch(name, sys.modules[name])


if __name__ == "sitecustomize":
    try:
        _install()
    except Exception as error:
        # Python would only warn of this, and run the script unguarded.
        _stop("cannot redirect {} ({!r}). Nothing was sent.".format(sys.executable, error))
    _run_shadowed_sitecustomize()
