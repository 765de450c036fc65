"""The `[brands.NAME]` tables, and the `--brand` option."""

from typing import Annotated

from msgspec import Meta

from goodword.config.section import Section
from goodword.domain.errors import GoodwordError
from goodword.domain.identities import qualified_name

Term = Annotated[str, Meta(pattern=r"\w", max_length=200)]
Account = Annotated[str, Meta(pattern=r"^[^\s:]+:\S", max_length=200)]
Iri = Annotated[str, Meta(pattern=r"(?a)^https?://[\w.-]+(/([\w./:=?&()~,-]|%[0-9A-F]{2})*)?\Z")]


class Brand(Section, frozen=True, kw_only=True):
    # What the store knows it by. To rename a brand, set this to its first name.
    id: Term | None = None
    # The name is always a term. One that starts with @ is also the brand's account, where @ addresses people.
    terms: tuple[Term, ...] = ()
    # Its own accounts, as NETWORK:NAME. On those networks they stand in place of the terms.
    accounts: tuple[Account, ...] = ()
    products: tuple[Term, ...] = ()
    # Terms that are also ordinary words, or true for the name. Alone, they need context or the model's word.
    ambiguous: bool | tuple[Term, ...] = False
    context: tuple[Term, ...] = ()
    exclude: tuple[Term, ...] = ()
    watchwords: tuple[Term, ...] = ()
    sensitivity: Annotated[float, Meta(ge=0.25, le=4)] = 1.0
    competitor: bool = False
    # Its entities elsewhere, in place of those that `goodword link` would find.
    same_as: tuple[Iri, ...] = ()

    def __post_init__(self) -> None:
        if self.context and not self.ambiguous:
            raise ValueError("`context` only counts for a brand that is marked `ambiguous`")

    def handles_on(self, network: str) -> list[str]:
        """Its `accounts` on one network, each with an @ as a term would have."""
        people = (qualified_name(each).partition(":") for each in self.accounts)
        return [f"@{name}" for site, _, name in people if site == network]


def parse_brand_option(option: str) -> tuple[str, tuple[str, ...]]:
    name, _, listed = (part.strip() for part in option.partition("="))
    terms = tuple(term.strip() for term in listed.split(",") if term.strip())
    if not all(any(map(str.isalnum, term)) for term in (name, *terms)):
        raise GoodwordError(
            f"--brand {option!r} should be NAME or NAME=TERM,TERM, each with a letter or digit"
        )
    return name, terms
