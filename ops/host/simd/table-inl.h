// Lookups in tables. AVX-512 shuffles a column of sixteen out of registers in one instruction. AVX2 needs one for each
// eight floats and has none for doubles, so it loads those from each lane's row, two columns at a time.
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

#if HWY_TARGET != HWY_SCALAR
// Each 128-bit block gets the pairs of half its lanes, from `lane` on: their first numbers, and then their second.
template <class D, typename PairAt>
HWY_INLINE hn::Vec<D> LoadPairs(D d, const PairAt& pair_at, size_t lane) {
  constexpr size_t kCount = hn::MaxLanes(D());
  if constexpr (kCount * sizeof(hn::TFromD<D>) > 16) {
    const hn::Half<D> half;
    return hn::Combine(d, LoadPairs(half, pair_at, lane + kCount / 2), LoadPairs(half, pair_at, lane));
  } else if constexpr (kCount == 2) {
    return hn::LoadU(d, pair_at(lane));
  } else {
    const auto load = [&](size_t i) HWY_ATTR { return hn::ZeroExtendVector(d, hn::LoadU(hn::Half<D>(), pair_at(i))); };
    return hn::InterleaveLower(d, load(lane), load(lane + 1));
  }
}
#endif

// The two numbers that start 8 * index bytes into a table of any length, for the index in each lane's low 16 bits.
template <typename T, typename Bits>
HWY_INLINE std::array<Vec<T>, 2> LookupPair(const Bits* table, const Vec<Bits>& index) {
  const auto pair_at = [&](size_t lane) HWY_ATTR {
    uint16_t low = 0;
    std::memcpy(&low, reinterpret_cast<const std::byte*>(&index) + lane * sizeof(T), sizeof low);
    return table + low * (8 / sizeof(T));
  };
#if HWY_TARGET == HWY_SCALAR
  return {As<T>(Splat(pair_at(0)[0])), As<T>(Splat(pair_at(0)[1]))};
#else
  const hn::ScalableTag<uint64_t> d;
  const auto a = As<uint64_t>(LoadPairs(hn::ScalableTag<Bits>(), pair_at, 0));
  const auto b = As<uint64_t>(LoadPairs(hn::ScalableTag<Bits>(), pair_at, 8 / sizeof(T)));
  return {As<T>(hn::InterleaveLower(d, a, b)), As<T>(hn::InterleaveUpper(d, a, b))};
#endif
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

// The row that each lane has chosen.
template <typename T, size_t kColumns>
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

 private:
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
