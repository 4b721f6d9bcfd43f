"""The values that templates build from those of an item's own page."""

from collections.abc import Mapping

from feedscrape.config.places import DESCRIPTION, place_of
from feedscrape.config.recipe import Recipe
from feedscrape.dates.resolving import DateReader
from feedscrape.documents.fragment import Text
from feedscrape.documents.html import Markup
from feedscrape.drafts import Body, Draft, Value, texts_of
from feedscrape.extract.converting import Converter
from feedscrape.extract.fields import FieldReader
from feedscrape.run import Run
from feedscrape.urls import Base

_ADDRESS_KINDS = ("link", "image", "enclosure")


def completed(
    draft: Draft, linked: Mapping[str, Value], linked_base: str, dates: DateReader, recipe: Recipe, run: Run
) -> Draft:
    """The draft with its linked values, and with the templates that use them filled in."""
    whole = draft.with_values({name: linked[name] for name in recipe.linked_names if name in linked})
    for name in recipe.value_names:
        place_id = place_of(name)
        if place_id in recipe.late and place_id not in recipe.linked:
            # An address that is made of a linked page's value is relative to that page.
            base = linked_base if linked_base and recipe.places[place_id].kind in _ADDRESS_KINDS else draft.base
            reader = FieldReader(recipe, run, Converter(Base(base), dates, recipe.settings))
            as_fragment = Markup if place_id == DESCRIPTION else Text
            listed = [as_fragment(text) for text in texts_of(draft.value(name)) if text]
            value = reader.reading(name, recipe.rule_of(name))(draft.row, listed, whole.value)
            whole = whole.with_values({name: Body(str(value)) if name == DESCRIPTION else value})
    return whole
