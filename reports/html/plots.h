// Plots as inline SVG. They hold numbers only, and take their colours from the style sheet.
#pragma once

#include <string>
#include <vector>

#include "reports/results.h"

namespace opconform::reports {

// The worst error in each binade of the input, negative inputs to the left.
std::string ErrorPlot(const Accuracy& accuracy);

// The elements in each band of error, on a logarithmic scale so that a single one shows.
std::string HistogramPlot(const Accuracy& accuracy);

// A finding's errors against their inputs, with the limit. Empty if it has none.
std::string RangePlot(const Explanation& explanation);

// A square for each element, of the class that MarkStyle gives.
std::string ElementsPlot(const ElementPicture& picture);
std::string_view MarkStyle(char mark);

// The quantiles of the samples against those of the normal distribution.
std::string QuantilePlot(const Distribution& distribution);

// One measure of a campaign against time, on a logarithmic scale since most of it comes early. Empty if it stayed 0.
std::string CoveragePlot(const std::vector<Coverage>& curve, uint64_t Coverage::* measure);

struct Series {
  struct Point {
    uint64_t size;  // both above 0
    uint64_t cost;
    bool is_marked = false;
  };
  std::string name;
  std::vector<Point> points;
  bool is_guide = false;
};

// The class in the style sheet of a plot's line of that number.
std::string SeriesStyle(const Series& series, size_t number);

// Nanoseconds, or else counts, against size. Both scales are logarithmic. Empty if there is no line.
std::string CostPlot(const std::vector<Series>& lines, bool is_time);

// The x below which a standard normal variable falls with probability p.
double NormalQuantile(double p);

}  // namespace opconform::reports
