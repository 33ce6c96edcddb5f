"""A link finder with a hidden quadratic, for `leanbench explore`."""

import re


def links(text):
    return re.findall(r"\[([^\]]*)\]\((\S*?)\)", text)
