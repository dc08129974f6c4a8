#pragma once

// The part of pixels.h that needs a CPU's shuffles. Include that file.

#include <utility>

#include "exec/values.h"

// NOLINTBEGIN(portability-simd-intrinsics)
namespace lockon::LOCKON_TARGET {
namespace detail {

// Three vectors hold triples in groups of `N` lanes. Since 3 does not divide `N`, each lane has a
// given channel in exactly one of them: two blends collect a channel, and one shuffle orders it.

/// Channel `C` of a group.
template <int N, int C>
struct Channel3 {
  /// Which of the group's `3 N` values it has in a lane.
  static constexpr int value(int lane) {
    for (lane %= N; lane % 3 != C;) lane += N;
    return lane;
  }
  static constexpr int choice(int lane) { return value(lane) / N; }

  struct Untangled {
    static constexpr int source(int lane) { return (lane / N * N) + (((3 * lane) + C) % N); }
  };
  struct Tangled {
    static constexpr int source(int lane) { return (lane / N * N) + (value(lane) / 3); }
  };
};

/// Vector `Part` of a group.
template <int N, int Part>
struct Part3 {
  static constexpr int choice(int lane) { return ((Part * N) + (lane % N)) % 3; }
};

template <class Chooser, int Wanted, int Length>
struct Blend {
  static constexpr int source(int lane) {
    return lane + (Chooser::choice(lane) == Wanted ? Length : 0);
  }
};

template <class Chooser, class V>
LOCKON_INLINE V blended(const Tuple<V, 3>& v) {
  const V first = settled(shuffled<Blend<Chooser, 1, length_of<V>>>(v[0], v[1]));
  return settled(shuffled<Blend<Chooser, 2, length_of<V>>>(first, v[2]));
}

template <int N, class V, int... C>
LOCKON_INLINE Tuple<V, 3> untangle_triples(const Tuple<V, 3>& mixed,
                                           std::integer_sequence<int, C...> /*three*/) {
  return {{shuffled<typename Channel3<N, C>::Untangled>(blended<Channel3<N, C>>(mixed))...}};
}

template <int N, class V, int... C>
LOCKON_INLINE Tuple<V, 3> tangle_triples(const Tuple<V, 3>& planes,
                                         std::integer_sequence<int, C...> /*three*/) {
  const Tuple<V, 3> placed{{settled(shuffled<typename Channel3<N, C>::Tangled>(planes[C]))...}};
  return {{blended<Part3<N, C>>(placed)...}};
}

inline constexpr std::make_integer_sequence<int, 3> three;

/// Three words of every four are used.
struct SpreadWords {
  static constexpr int source(int lane) { return lane - (lane / 4); }
};
struct CloseWords {
  static constexpr int source(int lane) { return (lane + (lane / 3)) % lanes; }
};

// Bytes are shuffled within each 16, which hold four pixels of bytes, or fewer of wider values.

/// Byte i of each 16 is the byte of that 16 which `source(i)` numbers, or 0 for a negative number.
/// With `skewed`, the pixels lie as `load_quads<3>` leaves them.
template <class Source>
LOCKON_INLINE Bytes pick_in_quads(Bytes bytes, bool skewed, const Source& source) {
  const auto index = make<Bytes>(
      [&](int i) {
        const int skew = skewed && lanes == 8 && i >= 16 ? 4 : 0;
        return static_cast<u8>(source(i % 16) < 0 ? 255 : source(i % 16) + skew);
      },
      std::make_integer_sequence<int, 4 * lanes>{});
  return pick_in_sixteens(bytes, index);
}

template <int C>
LOCKON_INLINE Bytes load_quads(const u8* from) {
  if constexpr (C == 4) return load_vector<Bytes>(from);
#if LOCKON_LANES == 16
  const auto words = Int(_mm512_maskz_loadu_epi32(0xfff, from));
  return Bytes(shuffled<SpreadWords>(words));
#elif LOCKON_LANES == 8
  return Bytes(_mm256_set_m128i(load_vector<__m128i>(from + 8), load_vector<__m128i>(from)));
#else
  return Bytes(Vector<u64>{load_vector<u64>(from), load_vector<u32>(from + 8)});
#endif
}

/// With `more`, it may spoil the pixels that follow.
template <int C>
LOCKON_INLINE void store_quads(u8* to, Bytes bytes, bool more = false) {
  if constexpr (C == 4) return store_vector(to, bytes);
  const Int words = shuffled<CloseWords>(Int(bytes));
  if (more) return store_vector(to, words);
#if LOCKON_LANES == 16
  _mm512_mask_storeu_epi32(to, 0xfff, __m512i(words));
#elif LOCKON_LANES == 8
  store_vector(to, _mm256_castsi256_si128(__m256i(words)));
  _mm_storeu_si64(to + 16, _mm256_extracti128_si256(__m256i(words), 1));
#else
  store_vector(to, Vector<u64>(words)[0]);
  store_vector(to + 8, words[2]);
#endif
}

}  // namespace detail

template <int C, class T>
LOCKON_INLINE Pixel<T, C> load_pixels(const T* from) {
  if constexpr (sizeof(T) == 1 && C >= 3) {
    Pixel<T, C> v;
    const detail::Bytes quads = detail::load_quads<C>(from);
    LOCKON_UNROLL
    for (int c = 0; c < C; ++c) {
      v[c] = Int(detail::pick_in_quads(quads, C == 3,
                                       [c](int i) { return i % 4 == 0 ? (i / 4 * C) + c : -1; }));
    }
    return v;
  } else if constexpr (sizeof(T) == 1 && C == 2) {
    const Int pairs = load_int(reinterpret_cast<const u16*>(from));
    return {{pairs & 255, pairs >> 8}};
  } else if constexpr (std::is_same_v<T, u16> && C == 4) {
    const auto low = load_vector<Float>(from);
    const auto high = load_vector<Float>(from + (2 * lanes));
    const auto first = Vector<u32>(detail::alternate<0>(low, high, detail::Lanes{}));
    const auto second = Vector<u32>(detail::alternate<1>(low, high, detail::Lanes{}));
    return {{Int(first & 0xffff), Int(first >> 16), Int(second & 0xffff), Int(second >> 16)}};
  } else {
    static_assert(C != 2);
    Pixel<T, C> v;
    LOCKON_UNROLL
    for (int c = 0; c < C; ++c) v[c] = LanesOf<T>(load_int(from + (c * lanes)));
    if constexpr (C == 3) return detail::untangle_triples<lanes>(v, detail::three);
    LOCKON_UNROLL
    for (int round = 0; round < C / 2; ++round) {
      const Pixel<T, C> mixed = v;
      LOCKON_UNROLL
      for (int i = 0; i < C / 2; ++i) {
        const auto a = Float(mixed[2 * i]);
        const auto b = Float(mixed[(2 * i) + 1]);
        v[i] = LanesOf<T>(detail::alternate<0>(a, b, detail::Lanes{}));
        v[i + 2] = LanesOf<T>(detail::alternate<1>(a, b, detail::Lanes{}));
      }
    }
    return v;
  }
}

template <bool Clamp, class T, int C>
LOCKON_INLINE void store_pixels(T* to, Pixel<T, C> v) {
  if constexpr (sizeof(T) == 1 && C >= 3) {
    const auto planar = pack_bytes(pack_halves(v[0], v[1]), pack_halves(v[2], v[C - 1]));
    detail::store_quads<C>(
        to, detail::pick_in_quads(planar, false, [](int i) { return (i % C * 4) + (i / C); }));
  } else if constexpr (sizeof(T) == 1 && C == 2) {
    static_assert(!Clamp);
    store_low(reinterpret_cast<u16*>(to), v[0] | (v[1] << 8));
  } else {
    if constexpr (C == 3) v = detail::tangle_triples<lanes>(v, detail::three);
    LOCKON_UNROLL
    for (int round = 0; round < (C == 3 ? 0 : C / 2); ++round) {
      const Pixel<T, C> planes = v;
      LOCKON_UNROLL
      for (int i = 0; i < C / 2; ++i) {
        const auto a = Float(planes[i]);
        const auto b = Float(planes[i + (C / 2)]);
        v[2 * i] = LanesOf<T>(detail::zip<0>(a, b, detail::Lanes{}));
        v[(2 * i) + 1] = LanesOf<T>(detail::zip<1>(a, b, detail::Lanes{}));
      }
    }
    LOCKON_UNROLL
    for (int c = 0; c < C; ++c) {
      if constexpr (Clamp || is_real<T>) {
        store_as(to + (c * lanes), v[c]);
      } else {
        store_low(to + (c * lanes), v[c]);
      }
    }
  }
}

template <int From, int To, class T>
LOCKON_INLINE void reorder_pixels(const T* from, T* to, bool swap, T fourth) {
  constexpr int size = sizeof(T);
  const auto added = detail::make<Vector<T>>([=](int i) { return i % 4 == From ? fourth : T{}; },
                                             std::make_integer_sequence<int, per_vector<T>>{});
  const auto with_first = [&](int first) {
    const auto source = [first](int i) {
      const int c = i / size % To;
      const int value = (i / size / To * From) + (c % 2 == 0 ? c ^ first : c);
      return c == From ? -1 : (value * size) + (i % size);
    };
    detail::Bytes moved[4];
    LOCKON_UNROLL
    for (int part = 0; part < 4; ++part) {
      const auto quads =
          detail::load_quads<From>(reinterpret_cast<const u8*>(from) + (part * lanes * From));
      moved[part] = detail::pick_in_quads(quads, From == 3, source);
      if constexpr (To > From) moved[part] |= detail::Bytes(added);
    }
    LOCKON_UNROLL
    for (int part = 0; part < 4; ++part)
      detail::store_quads<To>(reinterpret_cast<u8*>(to) + (part * lanes * To), moved[part],
                              part < 3);
  };
  swap ? with_first(2) : with_first(0);
}

// AVX2 shuffles bytes within half a vector, so there each half takes its own 48 bytes.

template <class T>
LOCKON_INLINE void split_triples(const T* whole, T* a, T* b, T* c) {
  constexpr int group = lanes == 8 ? per_vector<T> / 2 : per_vector<T>;
  Tuple<Vector<T>, 3> v;
  LOCKON_UNROLL
  for (int i = 0; i < 3; ++i) {
#if LOCKON_LANES == 8
    v[i] = Vector<T>(_mm256_set_m128i(load_vector<__m128i>(whole + ((i + 3) * group)),
                                      load_vector<__m128i>(whole + (i * group))));
#else
    v[i] = load_vector<Vector<T>>(whole + (i * group));
#endif
  }
  v = detail::untangle_triples<group>(v, detail::three);
  store_vector(a, v[0]);
  store_vector(b, v[1]);
  store_vector(c, v[2]);
}

template <class T>
LOCKON_INLINE void merge_triples(T* whole, const T* a, const T* b, const T* c) {
  using V = Vector<T>;
  constexpr int group = lanes == 8 ? per_vector<T> / 2 : per_vector<T>;
  const Tuple<V, 3> v = detail::tangle_triples<group>(
      Tuple<V, 3>{{load_vector<V>(a), load_vector<V>(b), load_vector<V>(c)}}, detail::three);
#if LOCKON_LANES == 8
  store_vector(whole, _mm256_permute2x128_si256(__m256i(v[0]), __m256i(v[1]), 0x20));
  store_vector(whole + (2 * group), _mm256_blend_epi32(__m256i(v[2]), __m256i(v[0]), 0xf0));
  store_vector(whole + (4 * group), _mm256_permute2x128_si256(__m256i(v[1]), __m256i(v[2]), 0x31));
#else
  LOCKON_UNROLL
  for (int i = 0; i < 3; ++i) store_vector(whole + (i * group), v[i]);
#endif
}

}  // namespace lockon::LOCKON_TARGET
// NOLINTEND(portability-simd-intrinsics)
