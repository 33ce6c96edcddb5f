"""Inputs on which a released library is super-linear and a later release is not.

wild.json names the two releases and the public report. Libraries are imported inside
the functions, so the first call is slow, as it is in much real code.
"""

from __future__ import annotations

from typing import Any


def prep_markdown_rule(n: int) -> str:
    """Build a line of n underscores that a final letter stops from being a rule."""
    return "_" * n + " z"


def run_markdown_rule(x: str) -> object:
    """Convert the text with Python-Markdown."""
    import markdown

    return markdown.markdown(x)


def prep_markdown_links(n: int) -> str:
    """Build one paragraph holding n inline links."""
    return ", ".join(["[page](/p)"] * n)


def run_markdown_links(x: str) -> object:
    """Convert the text with Python-Markdown."""
    import markdown

    return markdown.markdown(x)


def prep_mdit_emphasis(n: int) -> str:
    """Build one word inside n levels of strong emphasis."""
    fence = "__" * n
    return f"{fence}word{fence}"


def run_mdit_emphasis(x: str) -> object:
    """Tokenise the text with markdown-it-py."""
    from markdown_it import MarkdownIt

    return MarkdownIt().parse(x)


def prep_mdit_ampersands(n: int) -> str:
    """Build one paragraph of n phrases joined by bare ampersands."""
    return "salt and pepper to taste & " * n


def run_mdit_ampersands(x: str) -> object:
    """Tokenise the text as inline content with markdown-it-py."""
    from markdown_it import MarkdownIt

    return MarkdownIt().parseInline(x)


def prep_jinja_urlize(n: int) -> str:
    """Build one word with n commas in the middle."""
    return "a" + "," * n + "b"


def run_jinja_urlize(x: str) -> object:
    """Turn addresses in the text into links with Jinja."""
    from jinja2.utils import urlize

    return urlize(x)


def prep_idna_joiners(n: int) -> str:
    """Build a label of n zero-width non-joiners between two Arabic letters."""
    letter = "\N{ARABIC LETTER BEH}"
    return letter + "\N{ZERO WIDTH NON-JOINER}" * n + letter


def run_idna_joiners(x: str) -> object:
    """Encode the label with idna; rejecting it is the normal result."""
    import idna

    try:
        return idna.encode(x)
    except idna.IDNAError:
        return None


def prep_falcon_decode(n: int) -> str:
    """Build a query value with n percent escapes."""
    return "k%2F" * n


def run_falcon_decode(x: str) -> object:
    """Percent-decode the value with Falcon."""
    from falcon.util import uri

    return uri.decode(x)


def prep_networkx_scc(n: int) -> Any:
    """Build a directed graph in which one hub points at n leaves."""
    import networkx

    return networkx.DiGraph([("hub", leaf) for leaf in range(n)])


def run_networkx_scc(x: Any) -> object:
    """Count the strongly connected components with NetworkX."""
    import networkx

    return networkx.number_strongly_connected_components(x)


def prep_tomlkit_dotted(n: int) -> str:
    """Build n dotted keys that share their first three parts."""
    return "".join(f"tool.app.flags.f{i:05d} = true\n" for i in range(n))


def run_tomlkit_dotted(x: str) -> object:
    """Parse the document with tomlkit."""
    import tomlkit

    return tomlkit.parse(x)


def prep_h2_receive(n: int) -> bytes:
    """Build the wire form of n HTTP/2 data frames of 32 bytes each."""
    body = b"d" * 32
    header = len(body).to_bytes(3, "big") + bytes(2) + (1).to_bytes(4, "big")
    return (header + body) * n


def run_h2_receive(x: bytes) -> object:
    """Split the bytes into frames with h2's frame buffer."""
    from h2.frame_buffer import FrameBuffer

    frames = FrameBuffer(server=False)
    frames.max_frame_size = 1 << 14
    frames.add_data(x)
    return sum(1 for _ in frames)
