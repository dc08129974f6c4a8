"""What NPP, PyTorch and CuPy offer for the cases of bench/operator_cases.py.

Where a peer lacks the operator, its nearest cheaper one stands in: NPP's filters replicate the
border, say. PyTorch and CuPy take their results from their own memory pools.
"""

import ctypes
from collections.abc import Callable
from ctypes import Structure, c_double, c_float, c_int, c_size_t, c_void_p
from functools import cache
from typing import Any

import cupy
import torch

Call = Callable[[], Any]
REPLICATE, MASK_3X3 = 2, 200
NEAREST, LINEAR, SUPERSAMPLE = 1, 2, 8


class Pair(Structure):
    _fields_ = (("a", c_int), ("b", c_int))


class Rectangle(Structure):
    _fields_ = (("corner", Pair), ("size", Pair))


class StreamContext(Structure):
    _fields_ = (
        ("stream", c_void_p),
        ("device", c_int),
        ("multiprocessors", c_int),
        ("threads_a_multiprocessor", c_int),
        ("threads_a_block", c_int),
        ("shared_bytes", c_size_t),
        ("major", c_int),
        ("minor", c_int),
        ("flags", c_int),
        ("reserved", c_int),
    )


@cache
def npp_libraries() -> list[ctypes.CDLL]:
    parts = ["c", "ial", "icc", "idei", "if", "ig", "ist", "itc"]
    return [ctypes.CDLL(f"libnpp{part}.so.13") for part in parts]


def npp(name: str, *given: Any) -> Call:
    """A call of nppi`name` on the default stream. A tensor stands for its address and pitch."""
    symbol = f"nppi{name}_Ctx"
    function = next(getattr(each, symbol) for each in npp_libraries() if hasattr(each, symbol))
    arguments: list[Any] = []
    for value in given:
        arguments += [address(value), pitch(value)] if torch.is_tensor(value) else [value]
    gpu = torch.cuda.get_device_properties(0)
    counts = gpu.multi_processor_count, gpu.max_threads_per_multi_processor, 1024
    arguments.append(StreamContext(None, 0, *counts, 48 << 10, gpu.major, gpu.minor))
    if (status := function(*arguments)) < 0:
        raise RuntimeError(f"{symbol} failed with status {status}")
    return lambda: function(*arguments)


def address(tensor: Any) -> c_void_p:
    return c_void_p(tensor.data_ptr())


def addresses(*tensors: Any) -> Any:
    return (c_void_p * len(tensors))(*map(address, tensors))


def pitch(tensor: Any) -> int:
    return int(tensor.stride(0) * tensor.element_size())


def size(tensor: Any) -> Pair:
    return Pair(tensor.shape[1], tensor.shape[0])


def whole(tensor: Any) -> Rectangle:
    return Rectangle(Pair(), size(tensor))


@cache
def workspace() -> Any:
    return torch.zeros(1 << 30, dtype=torch.uint8, device="cuda")


def npp_peer(name: str, i: Any, out: Any) -> Call | None:
    """`i` holds the inputs, and `out` has the shape of the result."""
    full = size(i.gray)
    work, numbers = address(workspace()), [address(workspace()[-64 * n :]) for n in range(1, 5)]

    def pixels(function: str, *images: Any, then: tuple[Any, ...] = ()) -> Call:
        return npp(function, *images, out, full, *then)

    def window(function: str, image: Any, *then: Any) -> Call:
        return npp(function, image, full, Pair(), out, full, *then)

    def gaussian(kind: str, image: Any, taps: int) -> Call:
        return window(f"FilterGaussAdvancedBorder_{kind}R", image, taps, work, REPLICATE)

    def box(side: int) -> Call:
        shape = Pair(side, side), Pair(side // 2, side // 2)
        return window("FilterBoxBorder_8u_C1R", i.gray, *shape, REPLICATE)

    def harris(block: int) -> Call:
        options = 0, MASK_3X3, block, c_float(0.04), c_float(1), REPLICATE, work
        return window("FilterHarrisCornersBorder_8u32f_C1R", i.gray, *options)

    def resize(channels: int, image: Any, mode: int) -> Call:
        areas = image, full, whole(image), out, size(out), whole(out)
        return npp(f"Resize_8u_C{channels}R", *areas, mode)

    def template(function: str, image: Any, pattern: Any, *then: Any) -> Call:
        return npp(function, image, full, pattern, size(pattern), out, *then)

    def from_nv12() -> Call:
        planes = addresses(i.yuv, i.yuv[out.shape[0] :])
        area = Pair(out.shape[1] // 4 * 4, out.shape[0])  # NPP refuses other widths.
        return npp("NV12ToBGR_8u_P2C3R", planes, pitch(i.yuv), out, area)

    def to_i420() -> Call:
        height, width = i.even.shape[:2]
        planes = addresses(out, out[height:], out[height + height // 4 :])
        pitches = (c_int * 3)(width, width // 2, width // 2)
        return npp("BGRToYCbCr420_8u_C3P3R", i.even, planes, pitches, size(i.even))

    def remap() -> Call:
        source = address(i.gray), full, pitch(i.gray), whole(i.gray)
        return npp("Remap_8u_C1R", *source, i.map_x, i.map_y, out, full, LINEAR)

    def warp() -> Call:
        source = address(i.bgr), full, pitch(i.bgr), whole(i.bgr)
        matrix = (c_double * 6)(*i.turn.ravel())
        return npp("WarpAffine_8u_C3R", *source, out, whole(out), matrix, LINEAR)

    order = (c_int * 4)(2, 1, 0, 3)
    makers: dict[str, Callable[[], Call]] = {
        "copy bgr": lambda: pixels("Copy_8u_C3R", i.bgr),
        "copy masked bgr": lambda: pixels("Copy_8u_C3MR", i.bgr, then=(i.mask,)),
        "convert to f32": lambda: pixels("Convert_8u32f_C1R", i.gray),
        "convert to u8": lambda: pixels("Convert_32f8u_C1R", i.real, then=(0,)),
        "add": lambda: pixels("Add_8u_C1RSfs", i.gray, i.other, then=(0,)),
        "add scalar bgr": lambda: pixels("AddC_8u_C3RSfs", i.bgr, b"\1\2\3", then=(0,)),
        "multiply": lambda: pixels("Mul_8u_C1RSfs", i.gray, i.other, then=(7,)),
        "divide f32": lambda: pixels("Div_32f_C1R", i.real, i.real2),
        "absdiff": lambda: pixels("AbsDiff_8u_C1R", i.gray, i.other),
        "compare": lambda: pixels("Compare_8u_C1R", i.gray, i.other, then=(0,)),
        "xor": lambda: pixels("Xor_8u_C1R", i.gray, i.other),
        "threshold": lambda: pixels("CompareC_8u_C1R", i.gray, 100, then=(4,)),
        "split": lambda: npp("Copy_8u_C3P3R", i.bgr, addresses(*out), pitch(i.gray), full),
        "merge": lambda: pixels("Copy_8u_P3C3R", addresses(i.gray, i.other, i.mask), pitch(i.gray)),
        "bgr to rgba": lambda: pixels("SwapChannels_8u_C3C4R", i.bgr, then=(order, 255)),
        "bgr to gray": lambda: pixels("RGBToGray_8u_C3C1R", i.bgr),
        "bgr to ycrcb": lambda: pixels("RGBToYCbCr_8u_C3R", i.bgr),
        "bgr to xyz": lambda: pixels("RGBToXYZ_8u_C3R", i.bgr),
        "bgr to hsv": lambda: pixels("RGBToHSV_8u_C3R", i.bgr),
        "hsv to bgr": lambda: pixels("HSVToRGB_8u_C3R", i.hsv),
        "bgr to hls": lambda: pixels("RGBToHLS_8u_C3R", i.bgr),
        "hls to bgr": lambda: pixels("HLSToRGB_8u_C3R", i.hsv),
        "nv12 to bgr": from_nv12,
        "bgr to i420": to_i420,
        "sum": lambda: npp("Sum_8u_C1R", i.gray, full, work, numbers[0]),
        "sum of squares f32": lambda: npp("Norm_L2_32f_C1R", i.real, full, numbers[0], work),
        "count non-zero": lambda: npp(
            "CountInRange_8u_C1R", i.mask, full, numbers[0], 1, 255, work
        ),
        "min max": lambda: npp("MinMaxIndx_8u_C1R", i.gray, full, *numbers, work),
        "integral": lambda: pixels("Integral_8u32s_C1R", i.gray, then=(0,)),
        "gaussian 3 gray": lambda: window("FilterGaussBorder_8u_C1R", i.gray, MASK_3X3, REPLICATE),
        "gaussian 7 gray": lambda: gaussian("8u_C1", i.gray, 7),
        "gaussian 7 bgra": lambda: gaussian("8u_C4", i.bgra, 7),
        "gaussian 7 real": lambda: gaussian("32f_C1", i.real, 7),
        "gaussian 31 bgr": lambda: gaussian("8u_C3", i.bgr, 31),
        "box 5": lambda: box(5),
        "box 31": lambda: box(31),
        "sobel": lambda: window("FilterSobelVertBorder_8u16s_C1R", i.gray, MASK_3X3, REPLICATE),
        "canny": lambda: window(
            "FilterCannyBorder_8u_C1R", i.gray, 0, MASK_3X3, 50, 120, 2, REPLICATE, work
        ),
        "harris": lambda: harris(MASK_3X3),
        "min eigenvalue 7": lambda: harris(MASK_3X3 + 1),
        "resize nearest half bgr": lambda: resize(3, i.bgr, NEAREST),
        "resize linear half gray": lambda: resize(1, i.gray, LINEAR),
        "resize linear larger bgr": lambda: resize(3, i.bgr, LINEAR),
        "resize area half bgr": lambda: resize(3, i.bgr, SUPERSAMPLE),
        "remap": remap,
        "warp affine bgr": warp,
        "pad bgr": lambda: npp("CopyReplicateBorder_8u_C3R", i.bgr, full, out, size(out), 8, 8),
        "multiply spectra": lambda: pixels("Mul_32fc_C1R", i.pairs, i.pairs),
        "template ccorr t16": lambda: template("CrossCorrValid_8u32f_C1R", i.gray, i.t16),
        "template ccorr t64": lambda: template("CrossCorrValid_8u32f_C1R", i.gray, i.t64),
        "template ccoeff_normed t16": lambda: template(
            "CrossCorrValid_NormLevel_8u32f_C1R", i.gray, i.t16, work
        ),
    }
    return makers[name]() if name in makers else None


def array_peer(xp: Any, name: str, i: Any) -> Call | None:
    """`xp` is PyTorch or CuPy."""
    gray, other, mask, real, real2 = map(xp.asarray, (i.gray, i.other, i.mask, i.real, i.real2))
    pairs, tiles = xp.asarray(torch.view_as_complex(i.pairs)), xp.asarray(i.tiles[..., 0])
    calls: dict[str, Call] = {
        "add": lambda: gray + other,
        "divide f32": lambda: real / real2,
        "maximum": lambda: xp.maximum(gray, other),
        "to polar": lambda: (xp.hypot(real, real2), xp.arctan2(real2, real)),
        "sum": gray.sum,
        "count non-zero": lambda: xp.count_nonzero(mask),
        "min max": lambda: (gray.argmin(), gray.argmax()),
        "column sums": lambda: gray.sum(0),
        "dft real": lambda: xp.fft.rfft2(real),
        "dft complex": lambda: xp.fft.fft2(pairs),
        "dft batch of 64 x 64": lambda: xp.fft.rfft2(tiles),
        "multiply spectra": lambda: pairs * pairs,
    }
    return calls.get(name)


def peers(name: str, inputs: Any, out: Any) -> dict[str, Call]:
    found = {
        "NPP": npp_peer(name, inputs, out),
        "PyTorch": array_peer(torch, name, inputs),
        "CuPy": array_peer(cupy, name, inputs),
    }
    return {library: call for library, call in found.items() if call}
