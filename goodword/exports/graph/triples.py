"""The knowledge graph, derived from the stored mentions, so that whatever changes them changes it."""

import re
from collections.abc import Iterable, Iterator

from pyoxigraph import Literal, NamedNode, Triple

from goodword.analytics.history import History
from goodword.analytics.people import AdvocateRow, advocate_rows
from goodword.analytics.selection import Selection
from goodword.config import Config
from goodword.domain.identities import account
from goodword.domain.mentions import Entity, Mention
from goodword.domain.posts import Post, likeliest_parent
from goodword.domain.times import iso
from goodword.exports.graph.alignment import same_as
from goodword.exports.graph.terms import node, term
from goodword.nlp.own_opinions import complains, recommendation
from goodword.nlp.subjects import aligned, judgements

Value = NamedNode | Literal | str | int | float | None

# XML, and so GraphML, can't hold these in any form.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MAX_REMEMBERED = 200_000
_ENTITY_CLASSES = {
    "organization": "schema:Organization",
    "product": "schema:Product",
    "person": "schema:Person",
    "location": "schema:Place",
    "other": "schema:Thing",
}
_RELATIONS = {"advocate": "gw:advocates", "detractor": "gw:detractsFrom", "turning": "gw:turnsFrom"}


def _facts(subject: NamedNode, *pairs: tuple[str, Value]) -> Iterator[Triple]:
    for predicate, value in pairs:
        if isinstance(value, str):
            value = _UNWRITABLE.sub("\ufffd", value)
        if value is not None:
            yield Triple(
                subject, term(predicate), value if isinstance(value, NamedNode | Literal) else Literal(value)
            )


def _post_facts(post: Post, author: NamedNode | None) -> Iterator[Triple]:
    return _facts(
        node("post", post.key),
        ("rdf:type", term("schema:SocialMediaPosting")),
        ("schema:identifier", post.id),
        ("schema:text", post.text),
        ("schema:datePublished", Literal(iso(post.time_ms), datatype=term("xsd:dateTime"))),
        ("schema:url", post.url),
        ("schema:author", author),
    )


def _identity(network: str, author: str) -> str:
    return account(author) if network == "other" else f"{network}:{account(author)}"


class _Graph:
    def __init__(self, config: Config, selection: Selection) -> None:
        self._store, self._config, self._selection = selection.store, config, selection
        self._name = selection.view.brands.name
        # The watched brand or product that each spelling stands for.
        self._known: dict[str, NamedNode] = {}
        for brand in selection.brands:
            settings = config.brand(self._name(brand))
            self._known |= dict.fromkeys(
                map(aligned, (self._name(brand), *settings.terms)), node("brand", brand)
            )
            self._known |= {aligned(name): node("product", aligned(name)) for name in settings.products}
        self._synonyms = {expansion.key: expansion.synonyms for expansion in self._store.expansions.all()}
        self._described: set[NamedNode] = set()

    def __iter__(self) -> Iterator[Triple]:
        history = History(self._selection.unfiltered())
        for each in self._selection.each_brand():
            yield from self._brand(each.brand, history.image(each.brand, each.period.until_ms).score)
            for row in advocate_rows(each):
                yield from self._customer(each.brand, row)
        for mention in self._store.mentions(self._selection.filter):
            customer = node("customer", _identity(*mention.post.person)) if mention.post.author else None
            yield from self._mention(mention, customer)

    def _is_new(self, subject: NamedNode) -> bool:
        """A node that is forgotten is described again, which changes nothing in a graph."""
        if len(self._described) > _MAX_REMEMBERED:
            self._described.clear()
        is_new = subject not in self._described
        self._described.add(subject)
        return is_new

    def _links(self, name: str, context: tuple[str, ...]) -> list[tuple[str, Value]]:
        iris = (same_as(lookup, context) for lookup in self._store.lookups.named(name))
        return [("owl:sameAs", NamedNode(iri)) for iri in sorted(filter(None, iris))]

    def _brand(self, brand_id: str, score: int) -> Iterator[Triple]:
        subject, brand = node("brand", brand_id), self._name(brand_id)
        settings = self._config.brand(brand)
        yield from _facts(
            subject,
            ("rdf:type", term("schema:Brand")),
            ("schema:name", brand),
            *(("schema:alternateName", name) for name in settings.terms),
            ("gw:imageScore", score),
            *(
                [("owl:sameAs", NamedNode(iri)) for iri in settings.same_as]
                or self._links(brand, settings.context)
            ),
        )
        for name in settings.products:
            self._described.add(product := node("product", aligned(name)))
            yield from _facts(
                product,
                ("rdf:type", term("schema:Product")),
                ("schema:name", name),
                ("schema:brand", subject),
                *self._links(name, (brand, *settings.context)),
            )

    def _customer(self, brand_id: str, row: AdvocateRow) -> Iterator[Triple]:
        identity = _identity(row["source"], row["author"])
        subject, brand = node("customer", identity), node("brand", brand_id)
        if self._is_new(subject):
            yield from _facts(
                subject,
                ("rdf:type", term("schema:Person")),
                ("schema:alternateName", row["handle"]),
                ("schema:name", row["name"]),
                ("gw:followers", row["reach"]),
            )
        relation = _RELATIONS.get(row["standing"])
        yield from _facts(subject, *([(relation, brand)] if relation else []))
        yield from _facts(
            node("advocacy", f"{identity} {brand_id}"),
            ("rdf:type", term("schema:Rating")),
            ("schema:author", subject),
            ("schema:about", brand),
            ("schema:ratingValue", row["score"]),
            ("gw:posts", row["posts"]),
        )

    def _mention(self, mention: Mention, customer: NamedNode | None) -> Iterator[Triple]:
        post, brand = node("post", mention.post.key), node("brand", mention.brand)
        if not mention.other_names or self._is_new(post):
            yield from _post_facts(mention.post, customer)
            yield from _facts(post, ("gw:emotion", mention.emotion))
        targets = {brand: None}
        for entity in mention.entities:
            target, facts = self._entity(entity, mention)
            yield from facts
            if entity.text in mention.names:
                targets[target] = None
            elif target != brand:
                yield from _facts(post, ("schema:mentions", target))
        for target in targets:
            yield from _facts(
                post,
                ("schema:mentions", target),
                (f"gw:{mention.label}Toward", target if mention.label else None),
                ("gw:complainsAbout", target if complains(mention) else None),
                ("gw:recommends", target if recommendation(mention) > 0.5 else None),
            )
        yield from self._aspects(post, mention)
        yield from self._relations(mention)
        if mention.stance:
            yield from self._parent(post, mention)

    def _entity(self, entity: Entity, mention: Mention) -> tuple[NamedNode, Iterable[Triple]]:
        name = aligned(entity.text)
        if name in self._known:
            return self._known[name], ()
        is_own = entity.text in mention.names
        if is_own and entity.type != "product":
            return node("brand", mention.brand), ()
        if entity.text.startswith("@") and entity.text not in mention.other_names:
            return node("customer", _identity(mention.post.source, entity.text)), ()
        subject = node(entity.type, name)
        facts = _facts(
            subject,
            ("rdf:type", term(_ENTITY_CLASSES[entity.type])),
            ("schema:name", entity.text),
            ("schema:brand", node("brand", mention.brand) if is_own else None),
        )
        return subject, facts if self._is_new(subject) else ()

    def _relations(self, mention: Mention) -> Iterator[Triple]:
        entities = {entity.text: entity for entity in mention.entities}
        for found in mention.relations:
            ends = (entities.get(text, Entity(text, "other", 0, 0)) for text in (found.subject, found.object))
            (one, of_one), (other, of_other) = (self._entity(end, mention) for end in ends)
            yield from (*of_one, *of_other)
            if self._is_new(node("statement", f"{one} {found.relation} {other}")):
                yield Triple(one, node("relation", found.relation), other)

    def _aspects(self, post: NamedNode, mention: Mention) -> Iterator[Triple]:
        for kind, identity, wording, polarity in dict.fromkeys(judgements(mention)):
            subject = node("aspect" if kind == "term" else kind, identity)
            yield from _facts(post, ("gw:praises" if polarity == "positive" else "gw:criticises", subject))
            if self._is_new(subject):
                synonyms = self._synonyms.get(identity, ()) if kind == "term" else ()
                yield from _facts(
                    subject,
                    ("rdf:type", term("schema:DefinedTerm" if kind == "term" else "schema:CategoryCode")),
                    ("schema:name", wording),
                    *(("schema:alternateName", synonym) for synonym in synonyms),
                )

    def _parent(self, post: NamedNode, mention: Mention) -> Iterator[Triple]:
        premises = self._store.premises.at([mention.post.parent_address or ""])
        if parent := likeliest_parent(mention.post, premises):
            subject = node("post", parent.key)
            yield from _facts(post, ("gw:repliesTo", subject), ("gw:stance", mention.stance))
            if self._is_new(subject):
                yield from _post_facts(parent.post, node("brand", parent.brand))


def graph_triples(config: Config, selection: Selection) -> Iterator[Triple]:
    return iter(_Graph(config, selection))
