#include "reports/html/plots.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <vector>

#include "reports/text.h"

namespace opconform::reports {
namespace {

constexpr int kBinadeOfOne = 161;
constexpr int kMaxBinade = 2 * kBinadeOfOne - 1;

// Positions are shares of the plot's area, from its lower left corner.
class Canvas {
 public:
  Canvas(int width, int height, std::string_view description)
      : width_(width - kLeft - kRight),
        height_(height - kTop - kBottom),
        svg_(fmt::format(R"(<svg viewBox="0 0 {} {}"{} role="img" aria-label="{}">)", width, height,
                         width > 500 ? R"( class="wide")" : "", description)) {}

  std::string Point(double x, double y) const { return fmt::format("{:.1f} {:.1f}", X(x), Y(y)); }
  std::string Stem(double x, double y) const { return fmt::format("M{:.1f} {}V{:.0f}", X(x), kTop + height_, Y(y)); }

  void Path(std::string_view style, std::string_view steps) {
    if (!steps.empty()) svg_ += fmt::format(R"(<path class="{}" d="{}"/>)", style, steps);
  }
  void Stems(std::string_view style, std::string_view stems, double width) {
    if (stems.empty()) return;
    svg_ += fmt::format(R"(<path class="{}" stroke-width="{:.1f}" d="{}"/>)", style, width * width_, stems);
  }
  void Line(std::string_view style, double x0, double y0, double x1, double y1) {
    Path(style, "M" + Point(x0, y0) + "L" + Point(x1, y1));
  }
  void Level(double y, std::string_view label) {
    Line("grid", 0, y, 1, y);
    svg_ += fmt::format(R"(<text class="y" x="{}" y="{:.0f}">{}</text>)", kLeft - 6, Y(y) + 4, label);
  }
  void Label(double x, double y, int lower_by, std::string_view label) {
    svg_ += fmt::format(R"(<text x="{:.0f}" y="{:.0f}">{}</text>)", X(x), Y(y) + lower_by, label);
  }
  // A narrow screen leaves every other one out.
  void Tick(double x, std::string_view label) {
    svg_ += fmt::format(R"(<text{} x="{:.0f}" y="{:.0f}">{}</text>)", ticks_++ % 2 == 1 ? R"( class="minor")" : "",
                        X(x), Y(0) + 18, label);
  }
  // A column of the whole height, which shows the text when it is pointed at.
  void Hint(double x, double width, std::string_view text) {
    svg_ += fmt::format(R"(<rect class="hint" x="{:.1f}" y="{}" width="{:.1f}" height="{}"><title>{}</title></rect>)",
                        X(x - width / 2), kTop, width * width_, height_, text);
  }

  std::string Finish() && { return std::move(svg_) + "</svg>"; }

 private:
  static constexpr int kLeft = 46;
  static constexpr int kRight = 18;
  static constexpr int kTop = 16;
  static constexpr int kBottom = 26;

  double X(double x) const { return kLeft + x * width_; }
  double Y(double y) const { return kTop + (1 - y) * height_; }

  int width_;
  int height_;
  int ticks_ = 0;
  std::string svg_;
};

std::string Power(std::string_view base, int exponent) {
  return fmt::format(R"({}<tspan dy="-5">{}{}</tspan>)", base, exponent < 0 ? "\u2212" : "", std::abs(exponent));
}

// Linear for errors of a few ULP, and logarithmic above that.
class ErrorScale {
 public:
  explicit ErrorScale(double worst)
      : decades_(worst <= 4 ? 0 : static_cast<int>(std::min(std::ceil(std::log10(worst)), 12.0))),
        top_(decades_ > 0 ? std::pow(10, decades_) : std::exp2(std::ceil(std::log2(std::max(worst, 1.0))))) {}

  double Height(double ulps) const {
    const double bounded = ulps < top_ ? std::max(ulps, 0.0) : top_;
    return decades_ > 0 ? std::log1p(bounded) / std::log1p(top_) : bounded / top_;
  }

  void Draw(Canvas& canvas) const {
    canvas.Level(0, "0");
    for (int quarter = 1; decades_ == 0 && quarter <= 4; ++quarter) {
      canvas.Level(quarter / 4.0, fmt::format("{:g}", top_ * quarter / 4));
    }
    for (int decade = decades_; decades_ > 0 && decade >= (decades_ > 3 ? 1 : 0); decade -= (decades_ + 3) / 4) {
      const double level = std::pow(10, decade);
      canvas.Level(Height(level), decade < 3 ? fmt::format("{:g}", level) : Power("10", decade));
    }
  }

 private:
  int decades_;
  double top_;
};

// The keys of worst_by_binade from left to right: on each side of zero, every binade between the outermost seen.
std::vector<int> BinadeAxis(const std::map<int, double>& worst) {
  std::vector<int> axis;
  const auto span = [&](int lowest, int highest) {
    const auto first = worst.lower_bound(lowest);
    const auto end = worst.upper_bound(highest);
    for (int key = first == end ? 0 : first->first; first != end && key <= std::prev(end)->first; ++key) {
      axis.push_back(key);
    }
  };
  span(-kMaxBinade, -1);
  span(0, 0);
  span(1, kMaxBinade);
  return axis;
}

void DrawBinadeTicks(Canvas& canvas, const std::vector<int>& axis) {
  const auto slots = static_cast<double>(axis.size());
  const int step = static_cast<int>(std::exp2(std::ceil(std::log2(std::max(slots / 11, 1.0)))));
  const auto zero = std::ranges::find(axis, 0);
  double previous = -1;
  for (auto key = axis.begin(); key != axis.end(); ++key) {
    const double x = (static_cast<double>(key - axis.begin()) + 0.5) / slots;
    const int exponent = std::abs(*key) - kBinadeOfOne;
    const bool near_zero = zero != axis.end() && std::abs(static_cast<double>(key - zero)) < slots / 16;
    if (key != zero && (exponent % step != 0 || near_zero || x - previous < 1.0 / 16)) continue;
    const std::string sign = *key < 0 ? "\u2212" : "";
    canvas.Tick(x, key == zero ? "0" : exponent == 0 ? sign + "1" : Power(sign + "2", exponent));
    previous = x;
  }
}

// Whole decades, enough to hold every value.
class LogScale {
 public:
  void Include(uint64_t value) {
    const int decade = static_cast<int>(std::log10(static_cast<double>(value)));
    first_ = std::min(first_, decade);
    last_ = std::max(last_, decade + 1);
  }
  double Place(double value) const { return (std::log10(value) - first_) / (last_ - first_); }
  void ForEachDecade(auto use) const {
    for (int decade = first_; decade <= last_; ++decade) use(Place(std::pow(10, decade)), decade);
  }

 private:
  int first_ = std::numeric_limits<int>::max();
  int last_ = 0;
};

std::string DecadeOfTime(int decade) {
  constexpr std::string_view kUnits[] = {"ns", "\u00b5s", "ms", "s"};
  const int unit = std::min(decade / 3, 3);
  return fmt::format("{:g} {}", std::pow(10, decade - 3 * unit), kUnits[unit]);
}

std::string ShortCount(double count) {
  constexpr std::string_view kUnits[] = {"", "k", "M", "G", "T", "P", "E"};
  size_t unit = 0;
  while (count >= 999.5) count /= 1000, ++unit;
  return fmt::format("{:.{}f}{}", count, unit > 0 && count < 9.95 ? 1 : 0, kUnits[unit]);
}

}  // namespace

std::string ErrorPlot(const Accuracy& accuracy) {
  const std::vector<int> axis = BinadeAxis(accuracy.worst_by_binade);
  if (axis.empty()) return "";
  double worst = 0;
  for (const auto& [key, ulps] : accuracy.worst_by_binade) worst = std::isfinite(ulps) ? std::max(worst, ulps) : worst;
  const ErrorScale scale(worst);
  Canvas canvas(640, 190, "Worst error against the input");
  scale.Draw(canvas);
  DrawBinadeTicks(canvas, axis);

  const double slot = 1.0 / static_cast<double>(axis.size());
  std::string finite;
  std::string infinite;
  for (size_t i = 0; i < axis.size(); ++i) {
    const auto found = accuracy.worst_by_binade.find(axis[i]);
    if (found == accuracy.worst_by_binade.end()) continue;
    // An exact result still gets a sliver, to tell it from an input that was never tried.
    const std::string stem =
        canvas.Stem((static_cast<double>(i) + 0.5) * slot, std::max(scale.Height(found->second), 0.01));
    (std::isfinite(found->second) ? finite : infinite) += stem;
  }
  const double width = axis.size() > 120 ? slot * 1.15 : std::min(slot * 0.8, 0.05);
  canvas.Stems("bars", finite, width);
  canvas.Stems("bars wrong", infinite, width);
  canvas.Line("guide", 0, scale.Height(0.5), 1, scale.Height(0.5));
  return std::move(canvas).Finish();
}

std::string RangePlot(const Explanation& explanation) {
  const std::vector<ErrorAt>& errors = explanation.errors;
  if (errors.empty()) return "";
  const double limit = std::isfinite(explanation.limit_ulps) ? explanation.limit_ulps : 0;
  double worst = 1.25 * limit;
  for (const ErrorAt& error : errors) worst = std::isfinite(error.ulps) ? std::max(worst, error.ulps) : worst;
  const ErrorScale scale(worst);
  Canvas canvas(640, 190, "Error against the input, around the inputs that fail");
  scale.Draw(canvas);
  const double slot = 1.0 / static_cast<double>(errors.size());
  const auto place = [&](size_t i) { return (static_cast<double>(i) + 0.5) * slot; };
  constexpr size_t kTicks = 5;
  for (size_t tick = 0; tick < std::min(kTicks, errors.size()); ++tick) {
    const size_t i = errors.size() <= kTicks ? tick : (2 * tick + 1) * errors.size() / (2 * kTicks);
    canvas.Tick(place(i), fmt::format("{:.5g}", errors[i].input));
  }
  std::array<std::string, 2> stems;
  for (size_t i = 0; i < errors.size(); ++i)
    stems[errors[i].fails ? 1 : 0] += canvas.Stem(place(i), std::max(scale.Height(errors[i].ulps), 0.01));
  canvas.Stems("bars", stems[0], std::min(slot * 0.85, 0.05));
  canvas.Stems("bars wrong", stems[1], std::min(slot * 0.85, 0.05));
  if (limit > 0) {
    canvas.Line("guide", 0, scale.Height(limit), 1, scale.Height(limit));
    canvas.Label(0.12, scale.Height(limit), -5, fmt::format("limit {:g} ULP", limit));
  }
  for (size_t i = 0; i < errors.size(); ++i)
    canvas.Hint(place(i), slot, fmt::format("{:.9g}: {} ULP", errors[i].input, UlpText(errors[i].ulps)));
  return std::move(canvas).Finish();
}

std::string_view MarkStyle(char mark) {
  if (mark == ElementPicture::kUnwritten) return "mark unwritten";
  if (mark == ElementPicture::kMisplaced) return "mark misplaced";
  return mark == ElementPicture::kRight ? "mark right" : "mark incorrect";
}

// Each square also has its mark as a letter, for print and for readers who cannot tell the colours apart.
std::string ElementsPlot(const ElementPicture& picture) {
  constexpr size_t kPitch = 16;
  if (picture.marks.empty() || picture.columns == 0) return "";
  const size_t columns = std::min<size_t>(picture.columns, picture.marks.size());
  const size_t rows = (picture.marks.size() + columns - 1) / columns;
  std::string svg = fmt::format(
      R"(<svg class="elements" viewBox="0 0 {0} {1}" style="max-width:{0}px" role="img" aria-label="The output's elements">)",
      columns * kPitch, rows * kPitch);
  for (size_t i = 0; i < picture.marks.size(); ++i) {
    const char mark = picture.marks[i];
    const size_t x = i % columns * kPitch;
    const size_t y = i / columns * kPitch;
    svg += fmt::format(R"(<rect class="{}" x="{}" y="{}" width="14" height="14"/>)", MarkStyle(mark), x, y);
    if (mark != ElementPicture::kRight)
      svg += fmt::format(R"(<text x="{}" y="{}">{}</text>)", x + 7, y + 10, EscapeMarkup({&mark, 1}));
  }
  return svg + "</svg>";
}

std::string HistogramPlot(const Accuracy& accuracy) {
  const double most = std::max(static_cast<double>(std::ranges::max(accuracy.histogram)), 1.0);
  const double slot = 1.0 / static_cast<double>(accuracy.histogram.size());
  Canvas canvas(400, 190, "Number of elements in each band of error");
  canvas.Level(0, "");
  std::string stems;
  for (size_t bin = 0; bin < accuracy.histogram.size(); ++bin) {
    const double x = (static_cast<double>(bin) + 0.5) * slot;
    const double edge = bin < Accuracy::kBinEdges.size() ? Accuracy::kBinEdges[bin] : 0;
    canvas.Tick(x, edge == 0 ? "more" : edge < 1000 ? fmt::format("{:g}", edge) : Power("2", std::ilogb(edge)));
    if (accuracy.histogram[bin] == 0) continue;
    const auto count = static_cast<double>(accuracy.histogram[bin]);
    const double height = std::log1p(count) / std::log1p(most);
    stems += canvas.Stem(x, height);
    canvas.Label(x, height, -5, ShortCount(count));
  }
  canvas.Stems("bars", stems, slot * 0.7);
  return std::move(canvas).Finish();
}

std::string CoveragePlot(const std::vector<Coverage>& curve, uint64_t Coverage::* measure) {
  const auto count = [&](const Coverage& point) { return static_cast<double>(point.*measure); };
  const double most = curve.empty() ? 0 : count(std::ranges::max(curve, {}, count));
  if (most == 0) return "";
  const double decade = std::pow(10, std::floor(std::log10(most)));
  const double step = std::max(std::ceil(most / decade * 2.5) * decade / 10, 1.0);
  const double length = std::log1p(curve.back().seconds > 1 ? std::min(curve.back().seconds, 1e9) : 1);
  const auto place = [&](double seconds) { return seconds > 0 ? std::min(std::log1p(seconds) / length, 1.0) : 0; };

  Canvas canvas(560, 190, "Coverage against time");
  for (int quarter = 0; quarter <= 4; ++quarter) canvas.Level(quarter / 4.0, ShortCount(step * quarter));
  constexpr std::pair<double, const char*> kTicks[] = {{0, "0"},       {1, "1 s"},        {10, "10 s"},
                                                       {60, "1 min"},  {600, "10 min"},   {3600, "1 h"},
                                                       {28800, "8 h"}, {604800, "1 week"}};
  for (const auto& [seconds, label] : kTicks) {
    if (std::log1p(seconds) <= length) canvas.Tick(place(seconds), label);
  }
  std::string line = "M" + canvas.Point(0, 0);
  for (const Coverage& point : curve) line += "L" + canvas.Point(place(point.seconds), count(point) / (4 * step));
  canvas.Path("curve", line);
  return std::move(canvas).Finish();
}

std::string SeriesStyle(const Series& series, size_t number) {
  constexpr size_t kColours = 12;
  return series.is_guide ? "guide" : fmt::format("series s{}", number % kColours);
}

std::string CostPlot(const std::vector<Series>& lines, bool is_time) {
  if (lines.empty()) return "";
  LogScale sizes;
  LogScale costs;
  for (const Series& line : lines) {
    for (const Series::Point& point : line.points) sizes.Include(point.size), costs.Include(point.cost);
  }
  Canvas canvas(640, 280, "Cost against the number of elements");
  sizes.ForEachDecade([&](double x, int decade) { canvas.Tick(x, Power("10", decade)); });
  costs.ForEachDecade(
      [&](double y, int decade) { canvas.Level(y, is_time ? DecadeOfTime(decade) : Power("10", decade)); });
  std::string rings;
  for (size_t i = 0; i < lines.size(); ++i) {
    std::string line;
    std::string dots;
    for (const auto& [size, cost, is_marked] : lines[i].points) {
      const std::string at =
          canvas.Point(sizes.Place(static_cast<double>(size)), costs.Place(static_cast<double>(cost)));
      line += (line.empty() ? "M" : "L") + at;
      dots += "M" + at + "h0";
      if (is_marked) rings += "M" + at + "m-6 0a6 6 0 1 0 0-.1z";
    }
    canvas.Path(SeriesStyle(lines[i], i), line);
    if (!lines[i].is_guide) canvas.Path(SeriesStyle(lines[i], i) + " points", dots);
  }
  canvas.Path("curve wrong", rings);
  return std::move(canvas).Finish();
}

double NormalQuantile(double p) {
  double low = -10;
  double high = 10;
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = std::midpoint(low, high);
    (std::erfc(-middle / std::numbers::sqrt2) / 2 < p ? low : high) = middle;
  }
  return low;
}

std::string QuantilePlot(const Distribution& distribution) {
  constexpr int kSigmas = 6;
  if (distribution.histogram.empty()) return "";
  const auto place = [](double sigmas) { return std::clamp((sigmas + kSigmas) / (2 * kSigmas), 0.0, 1.0); };
  Canvas canvas(320, 300, "Quantiles of the samples against those of the normal distribution");
  for (int sigmas = -kSigmas; sigmas <= kSigmas; sigmas += 2) {
    const std::string label = fmt::format("{}{}", sigmas < 0 ? "\u2212" : "", std::abs(sigmas));
    canvas.Level(place(sigmas), label);
    canvas.Tick(place(sigmas), label);
  }
  double total = 0;
  for (const auto& [bin, count] : distribution.histogram) total += static_cast<double>(count);
  double below = 0;
  std::string dots;
  for (const auto& [bin, count] : distribution.histogram) {
    below += static_cast<double>(count);
    const double edge = (bin + 1.0) / Distribution::kBinsPerSigma;
    if (below == 0 || below >= total || std::abs(edge) > 2 * kSigmas) continue;
    dots += "M" + canvas.Point(place(NormalQuantile(below / total)), place(edge)) + "h0";
  }
  canvas.Path("dots", dots);
  canvas.Line("guide", 0, 0, 1, 1);
  return std::move(canvas).Finish();
}

}  // namespace opconform::reports
