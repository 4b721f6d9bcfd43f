"""Links that only say "Read more" or "PDF, 2 MB", and so name no item."""

from feedscrape.text import lazy_regex


def _set_of(phrases: str) -> frozenset[str]:
    return frozenset(phrases.split("/"))


# In English, one of these verbs and any run of these words: "View the full story".
_VERBS = _set_of("read/see/view/learn/show/find out/continue/keep/click/go to/open/more/full/download/watch/listen")
_OBJECTS = _set_of(
    "more/on/reading/here/now/full/the/this/all/article/post/story/entry/detail/details/info/information"
    "/page/event/job/product/pdf/video/rest/of/about/it"
)
_PHRASES = _set_of(
    "detail/details/link/permalink/here/info/apply/apply now/pdf/html/doc/docx/xls/xlsx/zip"
    "/weiter/weiterlesen/mehr/mehr lesen/mehr erfahren/mehr dazu/mehr info/mehr infos/zum artikel/zum beitrag"
    "/herunterladen/lire/lire la suite/lire plus/lire l'article/voir/voir la suite/voir plus/voir l'article"
    "/en savoir/en savoir plus/télécharger/seguir leyendo/continuar leyendo/leer más/leer mas/ver más/ver mas"
    "/saber más/saber mas/descargar/leia mais/ler mais/saiba mais/ver mais/continue lendo/leggi/leggi tutto"
    "/leggi di più/continua/continua a leggere/lees meer/lees verder/läs mer/læs mer/læs mere/les mer/lue lisää"
    "/czytaj więcej/czytaj dalej/více/devamını oku/devamini oku/selengkapnya/baca selengkapnya/xem thêm/đọc tiếp"
    "/читать/читать далее/читать дальше/читать полностью/подробнее/далее/докладніше"
    "/阅读全文/阅读更多/阅读原文/继续阅读/查看全文/查看更多/查看详情/更多/详情/閱讀全文/閱讀更多/閱讀原文/繼續閱讀"
    "/続きを読む/続きを見る/もっと読む/もっと見る/詳細/詳しく見る/詳しくはこちら/더보기/더 보기/자세히보기/자세히 보기"
)
_OPENING = lazy_regex(r"(?:read more|continue reading)\b")  # the title may follow
_LONGEST = 60
_WITHIN_PUNCTUATION = lazy_regex(r"(?s)[^\W_](?:.*[^\W_])?")
_FILE_SIZE = lazy_regex(r"\W*(?:pdf\W*)?\d[\d.,]* ?[km]i?[bo]$")


def is_read_more(text: str) -> bool:
    """So is a text with no letter or figure, such as an arrow."""
    if not (inner := _WITHIN_PUNCTUATION.search(text)):
        return True
    phrase = inner[0].lower().replace("’", "'")
    if _OPENING.match(phrase):
        return True
    if len(phrase) > _LONGEST:
        return False
    if phrase.endswith(("b", "o")):
        phrase = _FILE_SIZE.sub("", phrase)
    return not phrase or phrase in _PHRASES or _is_english(phrase.split(" "))


def _is_english(words: list[str]) -> bool:
    return any(" ".join(words[:length]) in _VERBS and _OBJECTS.issuperset(words[length:]) for length in (1, 2))
