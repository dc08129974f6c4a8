"""Spectra, and template matching.

A spectrum is float32 with two channels, real and imaginary. That of a real image has its first
width // 2 + 1 columns, as from numpy.fft.rfft2. The channels of features are images of a batch.
"""

from typing import Literal

from lockon._arrays import Array
from lockon._operands import AnyStream, native


def dft(
    image: Array, window: Array = None, *, out: Array = None, stream: AnyStream = None
) -> Array:
    """The 2D transform of a real image of one channel, or a complex one of two, times `window`."""
    return native.dft(stream, image, window, out)


def inverse_dft(spectrum: Array, *, out: Array = None, stream: AnyStream = None) -> Array:
    """Undoes `dft` of a complex image."""
    return native.inverse_dft(stream, spectrum, out)


def inverse_real_dft(
    spectrum: Array, width: int, *, out: Array = None, stream: AnyStream = None
) -> Array:
    """Undoes `dft` of a real image of `width`."""
    return native.inverse_real_dft(stream, spectrum, out, width)


def fast_dft_size(size: int) -> int:
    """The smallest size from `size` that transforms quickly."""
    return int(native.fast_dft_size(size))


def multiply_spectra(
    a: Array,
    b: Array,
    *,
    conjugate: bool = False,
    scale: float = 1,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """a * b * scale, where `conjugate` applies to `b`."""
    return native.multiply_spectra(stream, a, b, out, conjugate, scale)


def divide_spectra(
    a: Array, b: Array, offset: float = 0, *, out: Array = None, stream: AnyStream = None
) -> Array:
    """a / (b + offset), and 0 where that divisor is 0."""
    return native.divide_spectra(stream, a, b, out, offset)


def squared_magnitude(spectrum: Array, *, out: Array = None, stream: AnyStream = None) -> Array:
    """One channel, with the sum of the squares of the two."""
    return native.squared_magnitude(stream, spectrum, out)


def squared_norm(
    spectrum: Array, width: int, *, out: Array = None, stream: AnyStream = None
) -> Array:
    """The sum of the squares of each real image of `width`, as one float64 pixel."""
    return native.squared_norm(stream, spectrum, out, width)


def sum_channels(
    images: Array, channels: int = 0, *, out: Array = None, stream: AnyStream = None
) -> Array:
    """Adds up each `channels` consecutive images of a float32 batch. 0 means all."""
    return native.sum_channels(stream, images, out, channels)


def gaussian_correlation(
    x: Array,
    z: Array,
    width: int,
    sigma: float,
    channels: int = 0,
    *,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """The spectrum of exp(-|x - z|^2 / (sigma^2 n)) over all cyclic shifts, from the spectra of
    features with n values. Each `channels` consecutive spectra make one result; 0 means all."""
    return native.gaussian_correlation(stream, x, z, out, width, sigma, channels)


def convolve(
    image: Array,
    kernel: Array,
    *,
    correlate: bool = False,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """Convolves one channel through the DFT, wherever the whole kernel lies on the image."""
    return native.convolve(stream, image, kernel, out, correlate)


def match_template(
    image: Array,
    template: Array,
    method: Literal[
        "sqdiff", "sqdiff_normed", "ccorr", "ccorr_normed", "ccoeff", "ccoeff_normed"
    ] = "ccoeff_normed",
    *,
    algorithm: Literal["auto", "direct", "dft"] = "auto",
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """A float32 score for each place where `template` lies wholly on `image`."""
    return native.match_template(stream, image, template, out, method, algorithm)
