"""Posts, mentions, identities, commands, errors and time: what every other package speaks of."""
