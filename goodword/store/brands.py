"""Brands' ids and names. A brand's id is the name under which it was first stored, or its `id` setting."""

from functools import cached_property

from msgspec.structs import replace

from goodword.config import Config
from goodword.config.brands import Brand
from goodword.domain.clock import now_ms
from goodword.domain.errors import GoodwordError
from goodword.domain.identities import BrandIdentity
from goodword.store.base import Store


class BrandDirectory:
    """The store's brands, as of when this was made."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._names = {identity.id: identity.name for identity in store.brand_identities.all()}

    def name(self, brand_id: str) -> str:
        return self._names.get(brand_id, brand_id)

    @cached_property
    def stored(self) -> list[str]:
        """The ids of the brands that have a mention, in the order of their names."""
        return sorted(self._store.brands(), key=self.name)

    @cached_property
    def _ids(self) -> tuple[dict[str, str], dict[str, str]]:
        """By exact spelling, and by folded spelling. A name wins over another brand's id."""
        known = [*self._names, *self.stored]
        exact = {each: each for each in known} | {self.name(each): each for each in known}
        return exact, {spelling.casefold(): each for spelling, each in exact.items()}

    def find(self, name: str) -> str | None:
        """The id that a name or an id stands for, in any letter case."""
        exact, folded = self._ids
        return exact.get(name) or folded.get(name.casefold())

    def id_of(self, name: str, wanted_id: str | None = None) -> str | None:
        """The id of a brand in the settings, if the store knows it. An `id` setting means no brand's name."""
        if not wanted_id:
            return self.find(name)
        alike = [each for each in (*self._names, *self.stored) if each.casefold() == wanted_id.casefold()]
        return wanted_id if wanted_id in alike else next(iter(alike), None)

    def watched(self, config: Config) -> dict[str, Brand]:
        """The watched brands' settings, in order, by their ids, or by name where the store has none."""
        return {self.id_of(name, brand.id) or name: brand for name, brand in config.brands.items()}

    def register(self, name: str, wanted_id: str | None = None, renames: bool = False) -> str:
        """Give a brand's id, which is made if the brand is new. Of two processes, the first one's stands."""
        found = self.id_of(name, wanted_id)
        brand_id = found or wanted_id or name
        if found and (not renames or self._names.get(found) == name):
            return found

        def named(key: str, known: BrandIdentity | None) -> BrandIdentity | None:
            if known:
                return replace(known, name=name) if renames and known.id == brand_id else None
            return BrandIdentity(key=key, time_ms=now_ms(), id=brand_id, name=name)

        (identity,) = self._store.brand_identities.update([brand_id.casefold()], named).values()
        self._names[identity.id], self._ids[1][identity.key] = identity.name, identity.id
        return found or identity.id


def with_brand_ids(store: Store, config: Config) -> Config:
    """Register the watched brands under their present names, and give the settings with each one's id."""
    directory, names = BrandDirectory(store), dict[str, str]()
    for name, brand in config.brands.items():
        brand_id = directory.id_of(name, brand.id) or (brand.id or name).casefold()
        if (other := names.setdefault(brand_id, name)) != name:
            raise GoodwordError(f"{other} and {name} would be one brand in the store: give either an `id`")
    for brand_id, name in names.items():
        # Its history would be left behind under that id, or two brands would go by one name.
        for spelling in (name,) if directory.id_of(name, brand_id) else (name, brand_id):
            if (holder := directory.find(spelling)) and holder not in names:
                raise GoodwordError(
                    f'the store has {directory.name(holder)} under the id "{holder}": '
                    f"make that the `id` of {name}, or choose another name"
                )
    brands = {
        name: replace(brand, id=directory.register(name, brand.id, renames=True))
        for name, brand in config.brands.items()
    }
    return replace(config, brands=brands)
