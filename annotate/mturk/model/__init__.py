"""Our own description of the requester API, because botocore deletes a service that has closed."""

import tomllib
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# Where botocore looks for a service's files, below a folder on its search path.
SERVICE_FOLDER = Path("mturk", "2017-01-17")

_ERRORS: Json = {"ServiceFault": {"fault": True}, "RequestError": {}}
_PAGING = {"input_token": "NextToken", "output_token": "NextToken", "limit_key": "MaxResults"}


def botocore_files(url: str | None = None) -> dict[str, Json]:
    """Return what botocore loads for `mturk`, by file name. The extension is not included.

    Requests go to `url` whatever a client asks for, or without one to the client's `endpoint_url`.
    """
    api = _read("requester.toml")
    paginators = {
        name: _PAGING | {"result_key": operation["pages"]}
        for name, operation in api["operations"].items()
        if "pages" in operation
    }
    return {
        "service-2": {"version": "2.0", "metadata": api["metadata"], **_service(api)},
        "paginators-1": {"pagination": paginators},
        "endpoint-rule-set-1": _endpoint_rules(url),
    }


def extension() -> Json:
    """Return our market's further operations and shapes, to merge into `service-2`."""
    return _service(_read("extension.toml"))


def _read(name: str) -> Json:
    return tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))


def _service(api: Json) -> Json:
    return {"operations": {n: _operation(n) for n in api["operations"]}, "shapes": _shapes(api)}


def _operation(name: str) -> Json:
    return {
        "name": name,
        "http": {"method": "POST", "requestUri": "/"},
        "input": {"shape": f"{name}Request"},
        "output": {"shape": f"{name}Response"},
        "errors": [{"shape": error} for error in _ERRORS],
    }


def _shapes(api: Json) -> Json:
    structures = {name: _structure(members) for name, members in api["structures"].items()}
    for name, marks in _ERRORS.items():
        error = _structure("Message:ExceptionMessage TurkErrorCode:TurkErrorCode")
        structures[name] = marks | error | {"exception": True}
    for name, operation in api["operations"].items():
        structures[f"{name}Request"] = _structure(operation.get("takes", ""))
        structures[f"{name}Response"] = _structure(operation.get("gives", ""))
    used = [member["shape"] for each in structures.values() for member in each["members"].values()]
    lists = {
        name: {"type": "list", "member": {"shape": name.removesuffix("List")}}
        for name in used
        if name.endswith("List")
    }
    enums = {name: {"type": "string", "enum": text.split()} for name, text in api["enums"].items()}
    return {**lists, **api["scalars"], **enums, **structures}


def _structure(members: str) -> Json:
    structure: Json = {"type": "structure", "members": {}}
    for member in members.split():
        name, _, shape = member.removeprefix("*").partition(":")
        structure["members"][name] = {"shape": shape or "String"}
        if member.startswith("*"):
            structure.setdefault("required", []).append(name)
    return structure


def _endpoint_rules(url: str | None) -> Json:
    parameters: Json = {}
    if url:
        # A rule set that takes no parameters outranks even an explicit `endpoint_url`.
        signing = {"name": "sigv4", "signingName": "mturk-requester", "signingRegion": "us-east-1"}
        endpoint = {"url": url, "properties": {"authSchemes": [signing]}}
    else:
        parameters["Endpoint"] = {"type": "string", "builtIn": "SDK::Endpoint", "required": True}
        endpoint = {"url": {"ref": "Endpoint"}}
    rules = [{"type": "endpoint", "conditions": [], "endpoint": endpoint}]
    return {"version": "1.0", "parameters": parameters, "rules": rules}
