"""What every page must be, in a browser."""

# The lowest contrast of any text with what is behind it, as WCAG defines it.
LOWEST_CONTRAST = """() => {
  const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (const colour of ["#fff", ...colours]) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data]
      .map((v) => (v /= 255) <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node) => node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [];
  const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
  return Math.min(...[...document.querySelectorAll("main *:not(svg *)")].filter(hasText).map((node) => {
    const [back, text] = [luminance(behind(node)), luminance([getComputedStyle(node).color])];
    return Math.max(back / text, text / back);
  }));
}"""


def assert_sound(page, origin):
    assert page.complaints == []
    assert [url for url in page.requested if not url.startswith(origin)] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "it scrolls sideways"
    assert page.evaluate("getComputedStyle(document.body).margin") == "0px", "the style was not applied"
    assert page.locator("script:not([src*='static/']), img").count() == 0
    assert page.evaluate(LOWEST_CONTRAST) >= 4.5
