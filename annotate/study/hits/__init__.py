"""Orders HITs from the market, and collects their answers."""
