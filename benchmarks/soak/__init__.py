"""A long run of `goodword watch` on live stand-in sources, with kills."""
