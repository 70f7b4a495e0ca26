import pytest

from slo_operator.phrases import markdown_text

KEPT = {
    "an emoji with a joiner": "\U0001f469\u200d\U0001f4bb",
    "a variation selector": "\u2764\ufe0f \u845b\U000e0100",
    "a flag of tags": "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    "an emoji newer than Python 3.11": "\U0001fae8",
    "Persian with a non-joiner": "\u0645\u06cc\u200c\u0631\u0648\u0645",
    "Mongolian separators": "\u182c\u180e\u1820\u202f\u1822",
    "Thai with a word break": "\u0e44\u0e1b\u200b\u0e21\u0e32",
    "a soft hyphen": "Zah\xadlung",
}


@pytest.mark.parametrize("kind", KEPT)
def test_markdown_keeps_the_unseen_characters_that_emoji_and_scripts_need(kind):
    assert markdown_text(KEPT[kind]) == KEPT[kind]


@pytest.mark.parametrize(
    "control", "\0\t\n\r\x1b\x85\x9b\u061c\u200f\u2028\u2029\u202a\u202e\u2066\u2069\ud800", ids=ascii
)
def test_markdown_shows_a_control_or_a_change_of_direction_as_one_space(control):
    assert markdown_text(f"{control}- a{control} b{control}") == r"\- a b"
