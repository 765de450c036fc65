"""The Faust app and its agents. Run a worker with `faust -A agents worker`."""


def __getattr__(name: str) -> object:
    """Make `app` when Faust first asks for it, since that reads the settings and contacts Kafka."""
    if name != "app":
        raise AttributeError(name)
    from agents.worker import configured_worker

    return globals().setdefault(name, configured_worker())
