"""A marketplace that speaks the MTurk requester API and hosts the worker site."""

from annotate.market.addresses import site_origin
from annotate.market.core import Market
from annotate.market.hosting import running_site, serve
from annotate.market.standalone import standalone_page

__all__ = ["Market", "running_site", "serve", "site_origin", "standalone_page"]
