// Matrices of doubles with NumPy's broadcasting, in which a result is undefined if anything that it came from is.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

namespace opconform::ops::model {

struct Number {
  double value = 0;
  uint32_t undefined = 0;  // The bits of its lane that hold no value.
};

inline constexpr Number kNoValue = {0, UINT32_MAX};

// `result`, unless something that decided it is undefined.
inline Number Depending(Number result, Number a, Number b = {}) {
  return {result.value, (a.undefined | b.undefined) != 0 ? UINT32_MAX : result.undefined};
}

class Matrix {
 public:
  Matrix(double scalar = 0) : rows_(1), columns_(1), numbers_{{scalar}} {}
  // Calls at(row, column) in row-major order.
  template <typename At>
  Matrix(int64_t rows, int64_t columns, At at) : rows_(rows), columns_(columns) {
    numbers_.reserve(rows * columns);
    for (int64_t i = 0; i < rows; ++i) {
      for (int64_t j = 0; j < columns; ++j) numbers_.push_back(at(i, j));
    }
  }

  int64_t rows() const { return rows_; }
  int64_t columns() const { return columns_; }
  int64_t size() const { return rows_ * columns_; }
  Number& operator[](int64_t index) { return numbers_[index]; }
  Number operator[](int64_t index) const { return numbers_[index]; }
  // An axis of length 1 takes any index.
  Number operator()(int64_t row, int64_t column) const {
    return numbers_[(rows_ == 1 ? 0 : row) * columns_ + (columns_ == 1 ? 0 : column)];
  }

  // Each row cut short, or lengthened with undefined numbers.
  Matrix Resized(int64_t columns) const {
    return {rows_, columns, [&](int64_t i, int64_t j) { return j < columns_ ? (*this)(i, j) : kNoValue; }};
  }
  // Each row repeated to that length.
  Matrix Tiled(int64_t columns) const {
    return {rows_, columns, [&](int64_t i, int64_t j) { return (*this)(i, j % columns_); }};
  }
  Matrix Transposed() const {
    return {columns_, rows_, [&](int64_t i, int64_t j) { return (*this)(j, i); }};
  }
  Matrix Reshaped(int64_t rows, int64_t columns) const {
    return {rows, columns, [&](int64_t i, int64_t j) { return numbers_[i * columns + j]; }};
  }

 private:
  int64_t rows_;
  int64_t columns_;
  std::vector<Number> numbers_;
};

template <typename Function>
Matrix Zip(const Matrix& a, const Matrix& b, Function function) {
  return {a.rows() == 1 ? b.rows() : a.rows(), a.columns() == 1 ? b.columns() : a.columns(), [&](int64_t i, int64_t j) {
            return Depending({static_cast<double>(function(a(i, j).value, b(i, j).value))}, a(i, j), b(i, j));
          }};
}

// A column with the combination of each row.
template <typename Function>
Matrix Fold(const Matrix& a, Function function) {
  return {a.rows(), 1, [&](int64_t i, int64_t) {
            Number total = a.columns() > 0 ? a(i, 0) : kNoValue;
            for (int64_t j = 1; j < a.columns(); ++j)
              total = Depending({function(total.value, a(i, j).value)}, total, a(i, j));
            return Depending(total, total);
          }};
}

// NaN wins, as in Max and Min.
inline double Greater(double a, double b) { return std::isnan(a) || a > b ? a : b; }
inline double Lesser(double a, double b) { return std::isnan(a) || a < b ? a : b; }

inline Matrix operator+(const Matrix& a, const Matrix& b) { return Zip(a, b, std::plus()); }
inline Matrix operator-(const Matrix& a, const Matrix& b) { return Zip(a, b, std::minus()); }
inline Matrix operator*(const Matrix& a, const Matrix& b) { return Zip(a, b, std::multiplies()); }
inline Matrix operator/(const Matrix& a, const Matrix& b) { return Zip(a, b, std::divides()); }
inline Matrix Exponentials(const Matrix& a) {
  return Zip(a, 0, [](double x, double) { return std::exp(x); });
}
inline Matrix RowSums(const Matrix& a) { return Fold(a, std::plus()); }
inline Matrix RowMeans(const Matrix& a) { return RowSums(a) / static_cast<double>(a.columns()); }

}  // namespace opconform::ops::model
