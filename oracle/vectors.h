#pragma once

// Compiles a function for each width of vector, and picks one as the program loads. Its loops ask for vectors with
// `#pragma omp simd`, so its file must be listed in opconform_vectorize.
#if defined(__x86_64__) && !defined(__clang__)
#define OPCONFORM_WIDEST_VECTORS [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define OPCONFORM_WIDEST_VECTORS
#endif
