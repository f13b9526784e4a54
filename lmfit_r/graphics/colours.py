"""R's colours: the palette's numbers, X11's names, and factors."""

import re

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.values.vectors import Factor, Value, array_of

PALETTE = ("#000000", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "#9E9E9E")
# matplotlib has the web's names. These are X11's where the web differs or has none.
_NAMES = {
    "gray": "#BEBEBE",
    "green": "#00FF00",
    "grey": "#BEBEBE",
    "lightgoldenrod": "#EEDD82",
    "lightslateblue": "#8470FF",
    "maroon": "#B03060",
    "navyblue": "#000080",
    "purple": "#A020F0",
    "violetred": "#D02090",
    "transparent": "none",
    "na": "none",
}
# X11's shades 1 to 4 of each colour, as in "red3": six hexadecimal digits each.
_SHADES = """
antiquewhite:FFEFDBEEDFCCCDC0B08B8378 aquamarine:7FFFD476EEC666CDAA458B74
azure:F0FFFFE0EEEEC1CDCD838B8B bisque:FFE4C4EED5B7CDB79E8B7D6B blue:0000FF0000EE0000CD00008B
brown:FF4040EE3B3BCD33338B2323 burlywood:FFD39BEEC591CDAA7D8B7355
cadetblue:98F5FF8EE5EE7AC5CD53868B chartreuse:7FFF0076EE0066CD00458B00
chocolate:FF7F24EE7621CD661D8B4513 coral:FF7256EE6A50CD5B458B3E2F cornsilk:FFF8DCEEE8CDCDC8B18B8878
cyan:00FFFF00EEEE00CDCD008B8B darkgoldenrod:FFB90FEEAD0ECD950C8B6508
darkolivegreen:CAFF70BCEE68A2CD5A6E8B3D darkorange:FF7F00EE7600CD66008B4500
darkorchid:BF3EFFB23AEE9A32CD68228B darkseagreen:C1FFC1B4EEB49BCD9B698B69
darkslategray:97FFFF8DEEEE79CDCD528B8B deeppink:FF1493EE1289CD10768B0A50
deepskyblue:00BFFF00B2EE009ACD00688B dodgerblue:1E90FF1C86EE1874CD104E8B
firebrick:FF3030EE2C2CCD26268B1A1A gold:FFD700EEC900CDAD008B7500 goldenrod:FFC125EEB422CD9B1D8B6914
green:00FF0000EE0000CD00008B00 honeydew:F0FFF0E0EEE0C1CDC1838B83 hotpink:FF6EB4EE6AA7CD60908B3A62
indianred:FF6A6AEE6363CD55558B3A3A ivory:FFFFF0EEEEE0CDCDC18B8B83 khaki:FFF68FEEE685CDC6738B864E
lavenderblush:FFF0F5EEE0E5CDC1C58B8386 lemonchiffon:FFFACDEEE9BFCDC9A58B8970
lightblue:BFEFFFB2DFEE9AC0CD68838B lightcyan:E0FFFFD1EEEEB4CDCD7A8B8B
lightgoldenrod:FFEC8BEEDC82CDBE708B814C lightpink:FFAEB9EEA2ADCD8C958B5F65
lightsalmon:FFA07AEE9572CD81628B5742 lightskyblue:B0E2FFA4D3EE8DB6CD607B8B
lightsteelblue:CAE1FFBCD2EEA2B5CD6E7B8B lightyellow:FFFFE0EEEED1CDCDB48B8B7A
magenta:FF00FFEE00EECD00CD8B008B maroon:FF34B3EE30A7CD29908B1C62
mediumorchid:E066FFD15FEEB452CD7A378B mediumpurple:AB82FF9F79EE8968CD5D478B
mistyrose:FFE4E1EED5D2CDB7B58B7D7B navajowhite:FFDEADEECFA1CDB38B8B795E
olivedrab:C0FF3EB3EE3A9ACD32698B22 orange:FFA500EE9A00CD85008B5A00
orangered:FF4500EE4000CD37008B2500 orchid:FF83FAEE7AE9CD69C98B4789
palegreen:9AFF9A90EE907CCD7C548B54 paleturquoise:BBFFFFAEEEEE96CDCD668B8B
palevioletred:FF82ABEE799FCD68898B475D peachpuff:FFDAB9EECBADCDAF958B7765
pink:FFB5C5EEA9B8CD919E8B636C plum:FFBBFFEEAEEECD96CD8B668B purple:9B30FF912CEE7D26CD551A8B
red:FF0000EE0000CD00008B0000 rosybrown:FFC1C1EEB4B4CD9B9B8B6969 royalblue:4876FF436EEE3A5FCD27408B
salmon:FF8C69EE8262CD70548B4C39 seagreen:54FF9F4EEE9443CD802E8B57 seashell:FFF5EEEEE5DECDC5BF8B8682
sienna:FF8247EE7942CD68398B4726 skyblue:87CEFF7EC0EE6CA6CD4A708B slateblue:836FFF7A67EE6959CD473C8B
slategray:C6E2FFB9D3EE9FB6CD6C7B8B snow:FFFAFAEEE9E9CDC9C98B8989
springgreen:00FF7F00EE7600CD66008B45 steelblue:63B8FF5CACEE4F94CD36648B
tan:FFA54FEE9A49CD853F8B5A2B thistle:FFE1FFEED2EECDB5CD8B7B8B tomato:FF6347EE5C42CD4F398B3626
turquoise:00F5FF00E5EE00C5CD00868B violetred:FF3E96EE3A8CCD32788B2252
wheat:FFE7BAEED8AECDBA968B7E66 yellow:FFFF00EEEE00CDCD008B8B00
"""


def _numbered_shade(family: str, number: int) -> str | None:
    """The code of a colour such as "grey50" or "red3", or None if X11 has no such shade."""
    if family in ("gray", "grey") and number <= 100:
        return "#" + f"{int(number * 2.55 + 0.5):02X}" * 3
    shades = re.search(rf"\s{family}:(\w+)", _SHADES)
    if shades and 1 <= number <= 4:
        return "#" + shades[1][6 * (number - 1) : 6 * number]
    return None


def matplotlib_colour(name: str) -> str:
    """matplotlib's spelling of a colour. Its own, such as "C1" and "tab:blue", pass through."""
    plain = name.replace(" ", "").lower()
    if plain.isdecimal():
        return PALETTE[(int(plain) - 1) % len(PALETTE)] if int(plain) else "none"
    numbered = re.fullmatch(r"([a-z]+)([0-9]{1,3})", plain)
    if numbered and (shade := _numbered_shade(numbered[1], int(numbered[2]))):
        return shade
    return _NAMES.get(plain, plain if plain.isalpha() else name)


def is_colour(name: str) -> bool:
    """Whether some text names a colour."""
    from matplotlib.colors import is_color_like

    return is_color_like(matplotlib_colour(name))


def colours(value: Value, argument: str = "col") -> Array:
    """A row of red, green, blue and opacity for each element. 0 and NA are transparent."""
    from matplotlib.colors import to_rgba_array

    names = list(PALETTE)
    if isinstance(value, Factor) and value.text:
        for name in value.levels:
            if not is_colour(name):
                raise LmfitError(
                    f"`{argument}` has {name!r}, which is not a colour; to colour by group, "
                    f"write `{argument}=factor(...)`"
                )
        names = [matplotlib_colour(name) for name in value.levels]
        places = value.codes
    else:
        numbers = value.codes + 1.0 if isinstance(value, Factor) else array_of(value).ravel()
        if (numbers < 0).any():
            raise LmfitError(f"the numbers in `{argument}` can't be negative")
        whole = np.nan_to_num(numbers, posinf=0).astype(np.intp)
        places = np.where(whole > 0, (whole - 1) % len(PALETTE), -1)
    # The place -1 picks the last colour, which is transparent.
    return to_rgba_array([*names, "none"])[places]


def greys(count: int) -> Array:
    """R's `gray.colors`: from dark to light, evenly spaced to the eye."""
    levels = np.linspace(0.3**2.2, 0.9**2.2, count) ** (1 / 2.2)
    return np.column_stack([levels, levels, levels, np.ones(count)])
