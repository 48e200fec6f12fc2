"""All the start-up that the fork server does once for every command."""

import gc
import pkgutil
from importlib import import_module

from annotate import annotators, dashboard, market, reports, stats, study
from annotate.market.wire.in_process import in_process_client

for _package in (annotators, dashboard, market, reports, stats, study):
    for _module in pkgutil.walk_packages(_package.__path__, f"{_package.__name__}."):
        if "redirect" not in _module.name:
            import_module(_module.name)
for _name in (
    "analysis.faults.kills.commands",
    "analysis.faults.kills.flaws",
    "annotate.questions.choice.analysis",
    "markdown_it",
    "psycopg",
    "statsmodels.stats.inter_rater",
    "sqlalchemy.dialects.postgresql",
    "uvicorn.protocols.http.httptools_impl",
    "uvloop",
):
    import_module(_name)
# botocore reads its models for the first client.
in_process_client(lambda _target, _body: (200, b"{}"))
gc.freeze()
