"""Which watched brands a post is about: by their terms, products, exclusions and context, or as a reply."""

from collections.abc import Mapping
from functools import lru_cache

from goodword.config.brands import Brand
from goodword.domain.identities import account, qualified_name
from goodword.domain.posts import Post
from goodword.nlp.cleaning import Span, overlaps
from goodword.nlp.folding import fold
from goodword.nlp.model import Request
from goodword.watchlist.matching import Matcher

# Nobody is addressed by @ on these, so a user with the name of a brand's handle is somebody else.
_WITHOUT_HANDLES = frozenset(
    ("reddit", "rss", "hackernews", "amazon", "appstore", "googleplay", "trustpilot", "tripadvisor", "yelp")
)


def _spans(matcher: Matcher, text: str) -> list[Span]:
    return [span for spans in matcher.find(text).values() for span in spans]


@lru_cache(maxsize=1000)
def _matcher_of(*terms: str) -> Matcher:
    return Matcher(dict.fromkeys(terms, ()))


class _Conditions:
    """What a brand's settings ask of a text, beyond holding one of its terms."""

    def __init__(self, name: str, brand: Brand) -> None:
        ambiguous = (name,) if brand.ambiguous is True else brand.ambiguous or ()
        self._ambiguous, self._context = _matcher_of(*ambiguous), _matcher_of(*brand.context)
        self._products = _matcher_of(*brand.products)
        own_terms = _matcher_of(name, *brand.terms, *brand.products)
        other_senses = [phrase for phrase in brand.exclude if own_terms.find(phrase)]
        self._other_senses = _matcher_of(*other_senses)
        self._other_subjects = _matcher_of(
            *(phrase for phrase in brand.exclude if phrase not in other_senses)
        )

    def not_excluded(self, text: str, spans: list[Span]) -> list[Span]:
        if self._other_subjects.find(text):
            return [span for span in spans if text[span[0]] == "@"]
        taken = _spans(self._other_senses, text)
        return [span for span in spans if not overlaps(span, taken)]

    def leave_doubt(self, text: str, spans: list[Span]) -> bool:
        words = _spans(self._ambiguous, text)
        return all(span in words and text[span[0]] != "@" for span in spans) and not self._context.find(text)

    def products(self, text: str, spans: list[Span]) -> list[Span]:
        return [span for span in _spans(self._products, text) if span in spans]


class Watchlist:
    """With `any_declared`, a post's `brand` field counts even where that brand is not watched."""

    def __init__(self, brands: Mapping[str, Brand], any_declared: bool = False) -> None:
        self._any_declared = any_declared
        self._matcher = Matcher({name: (*brand.terms, *brand.products) for name, brand in brands.items()})
        self._brand_by_account = {
            account(term): name
            for name, brand in brands.items()
            for term in (name, *brand.terms)
            if term.startswith("@")
        }
        self._brand_by_person = {
            qualified_name(each): name for name, brand in brands.items() for each in brand.accounts
        }
        self._listed_networks = {
            (name, person.partition(":")[0]) for person, name in self._brand_by_person.items()
        }
        self._conditions = {
            name: _Conditions(name, brand)
            for name, brand in brands.items()
            if brand.ambiguous or brand.exclude or brand.products
        }

    def owner(self, author: str | None, network: str | None) -> str | None:
        """The name of the brand whose own account this is."""
        if not author:
            return None
        name, network = account(author), network or "other"
        brand, site = self._brand_by_account.get(name), network.partition(":")[0]
        is_handle = site not in _WITHOUT_HANDLES and (brand, site) not in self._listed_networks
        return self._brand_by_person.get(f"{network}:{name}") or (brand if is_handle else None)

    def request(self, post: Post, parent: Post | None = None) -> Request:
        """What to ask the model of the brands that a post names, answers or declares."""
        text, brands = post.text, self._matcher.find(post.text)
        declared = self._declare(post, brands)
        addressees = [
            declared,
            *(
                self.owner(each, post.network)
                for each in (parent.author if parent else None, post.reply_to_author, *post.accounts_named)
            ),
        ]
        doubtful, products = [], list[Span]()
        for name in [name for name in brands if name in self._conditions]:
            conditions = self._conditions[name]
            brands[name] = conditions.not_excluded(text, brands[name])
            products += conditions.products(text, brands[name])
            if not brands[name]:
                del brands[name]
            elif name not in addressees and conditions.leave_doubt(text, brands[name]):
                doubtful.append(name)
        for name in filter(None, addressees):
            brands.setdefault(name, [])
        return Request(text, brands, parent.text if parent else None, tuple(doubtful), tuple(products))

    def _declare(self, post: Post, brands: dict[str, list[Span]]) -> str | None:
        """The brand in the post's `brand` field. One that is not watched has its spans added to `brands`."""
        if not post.brand:
            return None
        watched = self._matcher.called(post.brand)
        if watched or not (self._any_declared and fold(post.brand).strip()):
            return watched
        named = [span for spans in brands.values() for span in spans]
        found = _spans(_matcher_of(post.brand), post.text)
        brands[post.brand] = [span for span in found if not overlaps(span, named)]
        return post.brand
