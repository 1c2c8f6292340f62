"""What surrounds the prose of web pages and e-mail: tags, entities, headers and line ends."""

import html
import re

import polars as pl

NAME = r"[a-z][\w:-]{0,40}"
HAS_MARKUP = rf"(?i)</|/>|<!|<(?:br|p|hr|li)>|<{NAME}\s[^<>]*=|&#?\w+;|#\d+;|quot;|\[/\w+\]"
TAG = re.compile(rf"<(/?)({NAME})((?:\s[^<>]*)?/?)>", re.IGNORECASE)
ATTRIBUTES = re.compile(rf"""\s+{NAME}=[^\s=]|(?:\s+{NAME}){{1,4}}\s*=\s*["']""", re.IGNORECASE)
CLOSING = re.compile(r"[<\[]/([\w:-]+)\s*[>\]]")
BBCODE = re.compile(r"\[/?(\w+)(?:=[^\[\]]*)?\]")
ENTITY = re.compile(
    r"&(?:amp;)*(#?\w{1,32};)|(?<!\w)(#\d{2,4};|quot;)"
)  # Feeds often lose the "&".
UNSEEN = r"<style\b.*?</style>", r"<script\b.*?</script>", "<!--.*?-->", "<[!?](?:doctype|xml).*?>"
NEVER_CLOSED = {"br", "p", "hr", "li"}
BLOCKS = {*NEVER_CLOSED, "div", "tr", "td", "th", "title", "blockquote", "h1", "h2", "h3", "h4"}
WITHIN_A_WORD = {"sub", "sup", "inf", "wbr"}

QUOTED = r"(?m)^[ \t>|]*"
IS_MAIL = rf"{QUOTED}From:(?:.*@|.*\n(?:.*\n){{0,8}}[ \t>|]*Subject:)"
FIELDS = "From|To|Cc|CC|Bcc|Date|Sent|Sender|Received|Organi[sz]ation|Lines|Newsgroups|Path|Xref"
MORE_FIELDS = "References|Distribution|Originator|Expires|Supersedes|Importance"
HYPHENATED_FIELDS = r"(?:(?:X|Content|Message|Reply|Return|Nntp)-|[A-Z]\w*-[A-Z])[\w.-]+"
MAIL_PARTS = (
    rf"{QUOTED}(?:(?:{FIELDS}|{MORE_FIELDS}|{HYPHENATED_FIELDS}):[ \t].*(?:\n\t\S.*)*"
    r"|(?:Subject|Keywords|Summary):(?:[ \t]*(?i:re|fwd?):)*"  # What follows these is content.
    r"|In article\b.*|.*\b(?:writes|wrote):[ \t\r]*$|-+ ?(?:Original|Forwarded) [Mm]essage.*)"
)

BROKEN_WORD = r"(\p{Ll})[-\u00ad][ \t\r]*\n[ \t]*(\p{Ll})"  # At the end of a printed line.


def plain_text(texts: pl.Series) -> pl.Series:
    """The texts as a reader sees them. Each is cleaned without regard to the others.

    >>> plain_text(pl.Series(["<b>R&amp;D</b>", "if a<b and c>d: List<int>"])).to_list()
    [' R&D ', 'if a<b and c>d: List<int>']
    """
    if len(rows := texts.str.contains(HAS_MARKUP).arg_true()):
        seen = texts[rows]
        for pattern in UNSEEN:  # As one pattern, an unclosed tag would take quadratic time.
            seen = seen.str.replace_all(f"(?is){pattern}", " ")
        texts = texts.clone().scatter(rows, [_without_markup(text) for text in seen])
    if len(rows := texts.str.contains("From:", literal=True).arg_true()):
        rows = rows.filter(texts[rows].str.contains(IS_MAIL))
        texts = texts.clone().scatter(rows, texts[rows].str.replace_all(MAIL_PARTS, ""))
    if len(rows := texts.str.contains(r"[-\u00ad][ \t\r]*\n").arg_true()):
        texts = texts.clone().scatter(rows, texts[rows].str.replace_all(BROKEN_WORD, "$1$2"))
    return texts


def _without_markup(text: str) -> str:
    shows_code = "</code>" in text or "</pre>" in text
    text, n_entities = ENTITY.subn(lambda x: html.unescape(f"&{x[1] or x[2]}"), _without_tags(text))
    # A feed escapes its tags, but those in a block of code are what the text is about.
    return _without_tags(text) if n_entities and not shows_code else text


def _without_tags(text: str) -> str:
    """A tag is closed or has attributes, which `a<b and c>d` and `List<int>` do not."""
    closed = {name.lower() for name in CLOSING.findall(text)}

    def replacement(tag: re.Match[str]) -> str:
        name, rest = tag[2].lower(), tag[3]
        is_bare_tag = (name in closed or name in NEVER_CLOSED) and len(rest.split()) < 2
        if is_bare_tag or rest.endswith("/") or ATTRIBUTES.match(rest):
            return "\n" if name in BLOCKS else "" if name in WITHIN_A_WORD else " "
        return tag[0]

    if "[/" in text:
        text = BBCODE.sub(lambda tag: " " if tag[1].lower() in closed else tag[0], text)
    return TAG.sub(replacement, text)
