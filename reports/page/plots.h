// Plots as inline SVG. They hold numbers only, and take their colours from the style sheet.
#pragma once

#include <string>

#include "reports/results.h"

namespace opconform::reports {

// The worst error in each binade of the input, negative inputs to the left.
std::string ErrorPlot(const Accuracy& accuracy);

// The elements in each band of error, on a logarithmic scale so that a single one shows.
std::string HistogramPlot(const Accuracy& accuracy);

// The quantiles of the samples against those of the normal distribution.
std::string QuantilePlot(const Distribution& distribution);

// One measure of a campaign against time, on a logarithmic scale since most of it comes early. Empty if it stayed 0.
std::string CoveragePlot(const std::vector<Coverage>& curve, uint64_t Coverage::* measure);

// The x below which a standard normal variable falls with probability p.
double NormalQuantile(double p);

}  // namespace opconform::reports
