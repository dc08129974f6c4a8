#pragma once

#include "lockon/output.h"

// A spectrum is an f32 image whose two channels are the real and imaginary parts. That of a real
// image keeps only its first `width / 2 + 1` columns, as in NumPy's `rfft2`; so functions that need
// the image's width take it. The channels of features are consecutive images of a batch. `add`, of
// lockon/pixel.h, adds spectra.

namespace lockon {

/// The 2D Fourier transform of a real image of one channel or a complex one of two, of any size and
/// depth. The image is first multiplied by `window`, which is f32 with one channel, if there is
/// one.
void dft(const ImageView& image, const Output& out, const ImageView& window = {},
         const Stream& stream = {});
/// Undoes `dft` of a complex image.
void inverse_dft(const ImageView& spectrum, const Output& out, const Stream& stream = {});
/// Undoes `dft` of a real image of `width`.
void inverse_real_dft(const ImageView& spectrum, const Output& out, int width,
                      const Stream& stream = {});
/// The smallest size from `size` that transforms quickly.
int fast_dft_size(int size);

/// `a * b * scale`, where `conjugate` applies to `b`. `b` may be one spectrum for a whole batch.
void multiply_spectra(const ImageView& a, const ImageView& b, const Output& out,
                      bool conjugate = false, double scale = 1, const Stream& stream = {});
/// `a / (b + offset)`, and 0 where that divisor is 0.
void divide_spectra(const ImageView& a, const ImageView& b, const Output& out, double offset = 0,
                    const Stream& stream = {});
/// `out` has one channel.
void squared_magnitude(const ImageView& spectrum, const Output& out, const Stream& stream = {});
/// The sum of the squares of each real image, as one f64 pixel, found from its spectrum.
void squared_norm(const ImageView& spectrum, const Output& out, int width,
                  const Stream& stream = {});
/// Adds up each `channels` consecutive images of an f32 batch. 0 means all.
void sum_channels(const ImageView& images, const Output& out, int channels = 0,
                  const Stream& stream = {});

/// The spectrum of exp(-|x - z|^2 / (sigma^2 n)) over all cyclic shifts of z, from the spectra of
/// real features x and z with n values in all (Henriques et al. 2015). Each `channels` consecutive
/// spectra make one result; 0 means all.
void gaussian_correlation(const ImageView& x, const ImageView& z, const Output& out, int width,
                          double sigma, int channels = 0, const Stream& stream = {});

/// Convolves one channel with a kernel, or with `correlate` does so without turning the kernel.
/// `out` is f32, and has the places where the whole kernel lies on the image.
void convolve(const ImageView& image, const ImageView& kernel, const Output& out,
              bool correlate = false, const Stream& stream = {});

}  // namespace lockon
