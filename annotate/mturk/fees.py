"""What Amazon adds to a reward."""

SURCHARGE_FROM = 10
"""HITs with this many places pay a second fee, and a smaller HIT can never grow to this size."""


def amazon_fee(reward: int, places: int) -> int:
    """Return the fee in cents for one approved assignment of a HIT with `places` assignments."""
    fifth = (reward * 20 + 50) // 100
    return max(fifth, 1) + (fifth if places >= SURCHARGE_FROM else 0)
