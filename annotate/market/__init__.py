"""A marketplace that speaks the MTurk requester API and hosts the worker site."""

from annotate.market.core import Market, site_origin
from annotate.market.hosting import running_site, serve
from annotate.market.site.assets import standalone_page

__all__ = ["Market", "running_site", "serve", "site_origin", "standalone_page"]
