// Tail probabilities and quantiles for the statistical checks, from Boost.Math.
#pragma once

namespace opconform::oracle {

double NormalCdf(double z);
double NormalQuantile(double probability);

// P(X <= successes) and P(X >= successes) for X binomial.
double BinomialAtMost(double successes, double trials, double probability);
double BinomialAtLeast(double successes, double trials, double probability);

// P(X <= x) and P(X >= x) for X chi-squared.
double ChiSquaredAtMost(double x, double degrees);
double ChiSquaredAtLeast(double x, double degrees);

// The chance of a Kolmogorov-Smirnov distance this large, for many samples.
double KolmogorovAtLeast(double distance, double samples);

}  // namespace opconform::oracle
