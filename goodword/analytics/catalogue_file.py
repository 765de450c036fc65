"""A CSV of the user's products."""

from pathlib import Path

from goodword.analytics.formulas.catalogue import Catalogue, Product
from goodword.domain.errors import GoodwordError
from goodword.sources.files.tables import find_columns, read_table
from goodword.sources.files.text import read_lines

MAX_PRODUCTS = 200_000
_HEADINGS = {
    "name": ("name", "productname", "product", "title"),
    "id": ("id", "productid", "sku", "asin"),
    "url": ("url", "link"),
}


def read_catalogue(path: str | None, encoding: str | None = None) -> Catalogue:
    """Every column but the name, id and link describes the product."""
    if not path:
        raise GoodwordError("no catalogue is set: pass --catalogue FILE, or set `catalogue` in the settings")
    table = read_table(
        read_lines(Path(path), encoding), lambda names: "name" in find_columns(names, _HEADINGS)
    )
    if not table:
        raise GoodwordError(f"{path} needs a header with a `name` column, and others such as `description`")
    columns = list(map(find_columns(table.header, _HEADINGS).get, _HEADINGS))
    products = []
    for row in table.rows:
        cells = dict(enumerate(" ".join(cell.split()) for cell in row.cells))
        name, id_, url = (None if column is None else cells.pop(column, None) or None for column in columns)
        if not name:
            raise GoodwordError(f"{path}, line {row.line}: the product has no name")
        products.append(Product(name, ". ".join(cells.values()), id_, url))
        if len(products) > MAX_PRODUCTS:
            raise GoodwordError(f"{path} has more than {MAX_PRODUCTS:,} products")
    if not products:
        raise GoodwordError(f"{path} has no products under its header")
    return Catalogue(list(dict.fromkeys(products)))
