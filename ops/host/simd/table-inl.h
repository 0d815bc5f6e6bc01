// Lookups in tables of sixteen rows. AVX-512 shuffles a column out of registers in one instruction. AVX2 needs one for
// each eight floats and has none for doubles, so it loads those from each lane's row, two columns at a time.
#if defined(OPCONFORM_OPS_HOST_SIMD_TABLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OPCONFORM_OPS_HOST_SIMD_TABLE_INL_H
#undef OPCONFORM_OPS_HOST_SIMD_TABLE_INL_H
#else
#define OPCONFORM_OPS_HOST_SIMD_TABLE_INL_H
#endif

#include <array>
#include <bit>
#include <type_traits>
#include <utility>

#include "ops/host/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

// Loading lane by lane beats the gather instructions.
template <typename T, size_t... kLane>
HWY_INLINE Vec<T> LoadLanes(const T* column, Words<T> index, std::index_sequence<kLane...> /*lanes*/) {
  Word<T> indices[sizeof...(kLane)];
  hn::StoreU(hn::And(index, Splat<Word<T>>(15)), hn::ScalableTag<Word<T>>(), indices);
  return Vec<T>{decltype(Vec<T>::raw){column[indices[kLane]]...}};
}

// column[index % 16], for an aligned column.
template <typename T>
HWY_INLINE Vec<T> Lookup(const T* column, Words<T> index) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (sizeof(T) == 4) {
    return {_mm512_permutexvar_ps(index.raw, _mm512_load_ps(column))};
  } else {
    return {_mm512_permutex2var_pd(_mm512_load_pd(column), index.raw, _mm512_load_pd(column + 8))};
  }
#elif HWY_TARGET == HWY_AVX2
  if constexpr (sizeof(T) == 4) {
    return {_mm256_blendv_ps(_mm256_permutevar8x32_ps(_mm256_load_ps(column), index.raw),
                             _mm256_permutevar8x32_ps(_mm256_load_ps(column + 8), index.raw),
                             As<T>(hn::ShiftLeft<28>(index)).raw)};
  }
#endif
  return LoadLanes(column, index, std::make_index_sequence<kLanes<T>>());
}

template <typename T, size_t kColumns>
struct Table {
  // Each part is a column, or an array of columns.
  template <typename... Parts>
  constexpr explicit Table(const Parts&... parts) {
    size_t filled = 0;
    (Append(parts, filled), ...);
  }

  template <typename Part>
  constexpr void Append(const Part& part, size_t& filled) {
    if constexpr (std::rank_v<Part> == 2) {
      for (const auto& column : part) Append(column, filled);
    } else {
      for (size_t i = 0; i < 16; ++i) columns[filled][i] = rows[i][filled] = part[i];
      ++filled;
    }
  }

  alignas(64) T columns[kColumns][16] = {};
  alignas(64) T rows[16][std::bit_ceil(kColumns)] = {};
};

template <typename T, typename... Parts>
Table(const T (&)[16], const Parts&...) -> Table<T, 1 + (sizeof(Parts) + ... + 0) / sizeof(T[16])>;

// The row that each lane has chosen, among the first kRows.
template <typename T, size_t kColumns, size_t kRows = 16>
class Row {
 public:
  HWY_INLINE Row(const Table<T, kColumns>& table, Words<T> index) : table_(table), index_(index) {}

  HWY_INLINE Vec<T> operator[](size_t column) const {
#if HWY_TARGET == HWY_AVX2
    if constexpr (sizeof(T) == 8) {
      // Two neighbouring columns make the same loads, which the compiler merges.
      const size_t pair = column / 2 * 2;
      const __m256d even = _mm256_loadu2_m128d(Entry(2, pair), Entry(0, pair));
      const __m256d odd = _mm256_loadu2_m128d(Entry(3, pair), Entry(1, pair));
      return {column % 2 == 0 ? _mm256_unpacklo_pd(even, odd) : _mm256_unpackhi_pd(even, odd)};
    } else if constexpr (kRows <= 8) {
      return {_mm256_permutevar8x32_ps(_mm256_load_ps(table_.columns[column]), index_.raw)};
    }
#endif
    return Lookup(table_.columns[column], index_);
  }

  // The polynomial whose coefficients are the columns from `first` on, lowest power first.
  HWY_INLINE Vec<T> Horner(Vec<T> x, size_t first) const {
    Vec<T> sum = (*this)[kColumns - 1];
#pragma GCC unroll 16
    for (size_t column = kColumns - 1; column > first; --column) sum = Fma(sum, x, (*this)[column - 1]);
    return sum;
  }

  // The same as four polynomials in x^4, for a multiple of four columns. That is a shorter chain, and lets AVX2 take
  // four doubles from a row at once.
  HWY_INLINE Vec<T> HornerInFours(Vec<T> x, size_t first) const {
    const Vec<T> square = x * x;
    const auto [p0, p1, p2, p3] = FourSums(square * square, first);
    return Fma(Fma(p3, x, p2), square, Fma(p1, x, p0));
  }

 private:
  HWY_INLINE std::array<Vec<T>, 4> FourSums(Vec<T> y, size_t first) const {
    const auto horner = [&](Vec<T> at, auto coefficient) HWY_ATTR {
      Vec<T> sum = coefficient(kColumns - 4);
#pragma GCC unroll 4
      for (size_t column = kColumns - 4; column > first; column -= 4) sum = Fma(sum, at, coefficient(column - 4));
      return sum;
    };
#if HWY_TARGET == HWY_AVX2
    if constexpr (sizeof(T) == 8) {
      const auto of_lane = [&](int lane, __m256d at) HWY_ATTR {
        return horner({at}, [&](size_t column) HWY_ATTR { return Vec<T>{_mm256_load_pd(Entry(lane, column))}; }).raw;
      };
      const __m256d a = of_lane(0, _mm256_permute4x64_pd(y.raw, 0x00));
      const __m256d b = of_lane(1, _mm256_permute4x64_pd(y.raw, 0x55));
      const __m256d c = of_lane(2, _mm256_permute4x64_pd(y.raw, 0xAA));
      const __m256d d = of_lane(3, _mm256_permute4x64_pd(y.raw, 0xFF));
      const __m256d ac[] = {_mm256_permute2f128_pd(a, c, 0x20), _mm256_permute2f128_pd(a, c, 0x31)};
      const __m256d bd[] = {_mm256_permute2f128_pd(b, d, 0x20), _mm256_permute2f128_pd(b, d, 0x31)};
      return {{{_mm256_unpacklo_pd(ac[0], bd[0])},
               {_mm256_unpackhi_pd(ac[0], bd[0])},
               {_mm256_unpacklo_pd(ac[1], bd[1])},
               {_mm256_unpackhi_pd(ac[1], bd[1])}}};
    }
#endif
    const auto sum = [&](size_t i)
                         HWY_ATTR { return horner(y, [&](size_t column) HWY_ATTR { return (*this)[column + i]; }); };
    return {sum(0), sum(1), sum(2), sum(3)};
  }

#if HWY_TARGET == HWY_AVX2
  HWY_INLINE const T* Entry(int lane, size_t column) const {
    const Words<T> offsets =
        hn::ShiftLeft<std::countr_zero(sizeof table_.rows[0])>(hn::And(index_, Splat<Word<T>>(15)));
    return reinterpret_cast<const T*>(reinterpret_cast<const std::byte*>(&table_.rows[0][column]) + offsets.raw[lane]);
  }
#endif

  const Table<T, kColumns>& table_;
  Words<T> index_;
};

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
