// Which calls phase 1 accepts.

#include <set>

#include "harness/tests/specimen/specimen.h"

namespace opconform::specimen {
namespace {

constexpr int kMaxRank = 8;

// Collects the checks of one call.
class Checker {
 public:
  explicit Checker(Call& call) : call_(call) {}

  bool passed() const { return passed_; }

  void Require(bool holds) { passed_ = passed_ && holds; }

  // The fault lets the call through if `overlooked`; nothing is then computed.
  void Require(bool holds, FaultName fault, bool overlooked = true) {
    if (!holds && overlooked && call_.Has(fault)) {
      call_.idle = true;
    } else {
      Require(holds);
    }
  }

  void WronglyRefuse(FaultName fault, bool applies = true) { Require(!(call_.Has(fault) && applies)); }

  // The open and disputed rules.
  void OnlyContraryAccepts(bool applies) { Require(!applies || Chosen().contrary); }
  void OnlyContraryRefuses(bool applies) { Require(!applies || !Chosen().contrary); }

 private:
  Call& call_;
  bool passed_ = true;
};

bool IsFloating(aclDataType dtype) { return IsReal(dtype) || IsComplex(dtype); }

void CheckCelu(const Call& call, Checker& check) {
  const Tensor& self = call.self;
  check.Require(IsReal(self.dtype) && self.dtype != ACL_DOUBLE);
  check.Require(IsFloating(call.out.dtype));
  check.OnlyContraryAccepts(call.out.dtype == ACL_DOUBLE || IsComplex(call.out.dtype));
  check.Require(IsReal(call.alpha_dtype) || IsIntegral(call.alpha_dtype) || IsWideUnsigned(call.alpha_dtype),
                "celu-takes-complex-alpha", IsComplex(call.alpha_dtype));
  check.Require(self.shape == call.out.shape && self.rank() <= kMaxRank);
  check.Require(call.alpha != 0 || std::signbit(call.alpha), "celu-inplace-takes-alpha-0", call.inplace);
  check.Require(call.alpha != 0 || !std::signbit(call.alpha), "celu-takes-alpha-minus-0");
  check.OnlyContraryAccepts(std::isnan(call.alpha) || (call.alpha != 0 && ToFloat(call.alpha) == 0));
  check.OnlyContraryRefuses(std::isinf(ToFloat(call.alpha)));
  check.WronglyRefuse("celu-refuses-rank-8", self.rank() == kMaxRank);
  check.WronglyRefuse("celu-refuses-empty-inner-axis", self.count() == 0 && self.shape[0] != 0);
}

void CheckLog2(const Call& call, Checker& check) {
  const Tensor& self = call.self;
  check.Require(IsFloating(self.dtype) || IsIntegral(self.dtype));
  check.Require(IsFloating(call.out.dtype));
  check.Require(!IsComplex(self.dtype) || IsComplex(call.out.dtype), "log2-takes-complex-to-real");
  check.Require(self.shape == call.out.shape);
  check.Require(self.rank() <= kMaxRank, "log2-inplace-takes-rank-9", call.inplace);
  check.OnlyContraryRefuses(self.rank() == 0 || self.count() == 0 || (!call.inplace && !call.out.IsDense()));
  check.WronglyRefuse("log2-dtype-refused");
}

void CheckErfc(const Call& call, Checker& check) {
  const Tensor& self = call.self;
  check.Require(IsReal(self.dtype) || self.dtype == ACL_BOOL || self.dtype == ACL_INT64, "erfc-takes-int32",
                self.dtype == ACL_INT32);
  check.Require(IsFloating(call.out.dtype));
  check.OnlyContraryAccepts(IsComplex(call.out.dtype));
  check.Require(self.shape == call.out.shape, "erfc-compares-counts-not-shapes", self.count() == call.out.count());
  check.Require(self.rank() <= kMaxRank);
  check.OnlyContraryRefuses(self.count() == 0);
  check.WronglyRefuse("erfc-inplace-dtype-refused", call.inplace);
  check.WronglyRefuse("erfc-narrowing-refused", call.out.dtype == ACL_BF16);
}

void CheckPad(Call& call, Checker& check) {
  const Tensor& self = call.self;
  const Tensor& out = call.out;
  check.Require(IsFloating(self.dtype) || IsIntegral(self.dtype));
  check.Require(self.dtype == out.dtype, "pad-compares-sizes-not-dtypes", self.item_size() == out.item_size());
  check.Require(self.format == out.format, "pad-takes-mixed-formats");
  check.Require((self.rank() == 2 || self.rank() == 3) && out.rank() == self.rank());
  check.Require(call.padding.size() == 2, "pad-takes-three-amounts", call.padding.size() > 2);
  if (!check.passed()) return;

  const int64_t width = self.shape.back();
  const int64_t left = call.padding[0];
  const int64_t right = call.padding[1];
  check.Require(left < width, "pad-takes-left-equal-to-width", left == width);
  check.Require(right < width, "pad-takes-right-equal-to-width", right == width);
  if (!check.passed()) return;
  check.Require(!Forbidden(left < 0 || right < 0, "negative padding"));
  if (!check.passed()) return;

  const int64_t padded = width + left + right;
  check.Require(out.shape.back() == padded, "pad-takes-wider-output", out.shape.back() > padded);
  check.Require(self.shape[1] != 0, "pad-takes-empty-channels");
  const bool empty = self.count() == 0 || out.count() == 0;
  const bool rows_match = std::equal(self.shape.begin(), self.shape.end() - 1, out.shape.begin());
  check.Require(rows_match || empty);
  check.OnlyContraryAccepts(!rows_match);
  check.OnlyContraryRefuses(empty && self.rank() == 2);
  check.WronglyRefuse("pad-refuses-empty-batch", empty);
  check.WronglyRefuse("pad-refuses-widest-padding", right > 0 && right == width - 1);
  call.idle = call.idle || empty;
  Forbidden(check.passed() && self.rank() == 3 && self.shape[1] * width < 16 && self.shape[0] > 1 << 20,
            "padding a huge batch of tiny planes, which times out");
}

void CheckNormal(const Call& call, Checker& check) {
  const Tensor& mean = call.self;
  const Tensor& out = call.out;
  check.Require(IsReal(mean.dtype) && IsReal(out.dtype));
  check.Require(mean.rank() <= kMaxRank);
  check.Require(out.rank() <= kMaxRank, "normal-takes-rank-9-output");
  check.Require(mean.rank() <= out.rank(), "normal-takes-larger-mean");
  for (int back = 1; back <= std::min(mean.rank(), out.rank()); ++back) {
    const int64_t from = mean.shape[mean.rank() - back];
    const int64_t to = out.shape[out.rank() - back];
    check.Require(from == to || from == 1, "normal-takes-larger-mean", to == 1);
    check.WronglyRefuse("normal-refuses-size-1-axis", from != to && mean.count() > 1);
  }
  check.OnlyContraryAccepts(!(call.std >= 0));
  check.OnlyContraryRefuses(std::isinf(call.std) || call.offset % 4 != 0);
  check.OnlyContraryRefuses(mean.dtype != out.dtype || out.dtype == ACL_BF16);
  check.OnlyContraryRefuses(!mean.IsDense() || !out.IsDense());
  check.OnlyContraryRefuses(out.count() == 0 && (mean.rank() != out.rank() || mean.count() > 1));
  check.WronglyRefuse("normal-dtype-refused");
  check.WronglyRefuse("normal-refuses-rank-0", out.rank() == 0);
}

// Exact for the views that slicing and permuting make: each stride must clear all the smaller ones.
bool OverlapsItself(const Tensor& view) {
  std::multiset<std::pair<int64_t, int64_t>> axes;
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.shape[axis] > 1) axes.emplace(view.strides[axis], view.shape[axis]);
  }
  int64_t reach = 0;
  for (const auto& [stride, extent] : axes) {
    if (stride <= reach) return true;
    reach += stride * (extent - 1);
  }
  return false;
}

bool IsUnsafe(const Call& call) {
  return Forbidden(!call.self.FitsStorage() || !call.out.FitsStorage(), "a view outside its storage") ||
         Forbidden(OverlapsItself(call.out), "an output that overlaps itself");
}

}  // namespace

aclnnStatus Check(Call& call) {
  Checker check(call);
  if (call.op == kCelu) CheckCelu(call, check);
  if (call.op == kLog2) CheckLog2(call, check);
  if (call.op == kErfc) CheckErfc(call, check);
  if (call.op == kPad) CheckPad(call, check);
  if (call.op == kNormal) CheckNormal(call, check);
  if (call.self.format == call.out.format || !call.Has("pad-takes-mixed-formats")) {
    check.OnlyContraryAccepts(call.self.format != ACL_FORMAT_ND || call.out.format != ACL_FORMAT_ND);
  }

  if (call.Has("erfc-rank-9-is-inner-error") && call.self.rank() > kMaxRank) return ACLNN_ERR_INNER_NULLPTR;
  if (!check.passed()) return ACLNN_ERR_PARAM_INVALID;
  call.idle = call.idle || call.out.count() == 0;
  return !call.idle && IsUnsafe(call) ? ACLNN_ERR_PARAM_INVALID : ACLNN_SUCCESS;
}

}  // namespace opconform::specimen
