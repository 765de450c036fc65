"""What people ask of the monitor. Applying a command twice is the same as applying it once."""

from msgspec import UNSET, Struct, UnsetType

from goodword.domain.mentions import Verdict


class Handle(Struct, frozen=True, tag="handle"):
    """Acknowledge or mute an incident, or undo that. None leaves a flag as it is."""

    alert_id: str
    acknowledged: bool | None = None
    muted: bool | None = None


class Amend(Struct, frozen=True, tag="amend"):
    """Correct a mention, where None undoes that, or mark it as handled. What is unset stays as it is."""

    mention_key: str
    correction: Verdict | UnsetType | None = UNSET
    handled: bool | UnsetType = UNSET


class Forget(Struct, frozen=True, tag="forget"):
    """Erase the person that NAME, NETWORK:NAME or *:NAME means."""

    author: str


Command = Handle | Amend | Forget
