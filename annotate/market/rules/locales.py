"""Countries and their regions, by ISO 3166 code. Their tables load on first use."""

import unicodedata
from functools import cache

from annotate.errors import MarketError
from annotate.messages import phrase


def parse_locale(locale: str) -> tuple[str, str | None]:
    """Read "US" or "US-CA" as a country and a subdivision."""
    country, hyphen, region = locale.strip().upper().partition("-")
    if country not in countries() or (hyphen and region not in regions(country)):
        raise MarketError(
            phrase(
                "{place} is not an ISO 3166 country or region. Write it like US, GB or US-CA.",
                place=repr(locale[:40]),
            )
        )
    return country, region or None


@cache
def countries() -> dict[str, str]:
    import pycountry

    listed = pycountry.countries
    return by_name({each.alpha_2: getattr(each, "common_name", each.name) for each in listed})


@cache
def regions(country: str) -> dict[str, str]:
    import pycountry

    listed = (each for each in pycountry.subdivisions if each.country_code == country)
    return by_name({each.code.partition("-")[2]: each.name for each in listed})


def by_name(names: dict[str, str]) -> dict[str, str]:
    return dict(sorted(names.items(), key=lambda entry: unicodedata.normalize("NFD", entry[1])))
