"""Keywords as the library's options."""

from collections.abc import Mapping
from numbers import Real
from typing import Literal, TypeAlias

import numpy as np

from lockon import _core

Preset: TypeAlias = Literal["robust", "classic", "fast"]

# The library's "window.padding" is the keyword window_padding.
_NAMES = {name.replace(".", "_"): name for name in _core.Options.names()}
_GIVE_UP = "give_up_after"  # The one option that may be unset.


def make_options(
    preset: str, device: object, threads: int | None, keywords: Mapping[str, float | None]
) -> _core.Options:
    options = _core.Options(preset, device_name(device), threads or 0)
    for keyword, value in keywords.items():
        name = _NAMES.get(keyword.replace(".", "_"))
        if name is None and keyword != _GIVE_UP:
            raise TypeError(f"there is no option named {keyword!r}: {_suggestion(keyword)}")
        if value is None:
            continue
        if not isinstance(value, Real | np.bool_):
            raise TypeError(f"{keyword} is {value!r}: expected a number")
        if name is None:
            options.give_up_after = float(value)
        else:
            options.set(name, float(value))
    return options


def device_name(device: object) -> str:
    """Takes a torch.device too."""
    return "auto" if device is None else str(device)


def _suggestion(keyword: str) -> str:
    import difflib

    close = [name for name in _NAMES if name.endswith(f"_{keyword}")]
    close = close or difflib.get_close_matches(
        keyword, [*_NAMES, _GIVE_UP, "preset", "device", "threads"], 1
    )
    return f"did you mean {' or '.join(close)}?" if close else "lockon.parameters() lists them"


def values_of(options: _core.Options) -> dict[str, float | None]:
    # The shortest decimal that gives the same float32: 0.02, not 0.019999999552965164.
    values = {key: float(str(np.float32(options.get(name)))) for key, name in _NAMES.items()}
    return {**values, _GIVE_UP: options.give_up_after}


def parameters(preset: Preset = "robust") -> dict[str, float | None]:
    """The parameters that `Tracker` and `track` take as keywords, with their values in `preset`."""
    return values_of(make_options(preset, None, None, {}))
