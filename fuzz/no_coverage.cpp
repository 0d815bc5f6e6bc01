// What a library built with -fsanitize-coverage refers to. In `opconform-fuzz` libFuzzer defines these. Elsewhere they
// do nothing, so that the same library loads. Their arguments are all passed in registers, and can be left out.
#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {
// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers choose these names
thread_local uintptr_t __sancov_lowest_stack = 0;
void __sanitizer_cov_8bit_counters_init() {}
void __sanitizer_cov_pcs_init() {}
void __sanitizer_cov_trace_pc() {}
void __sanitizer_cov_trace_pc_guard() {}
void __sanitizer_cov_trace_pc_guard_init() {}
void __sanitizer_cov_trace_pc_indir() {}
void __sanitizer_cov_trace_cmp1() {}
void __sanitizer_cov_trace_cmp2() {}
void __sanitizer_cov_trace_cmp4() {}
void __sanitizer_cov_trace_cmp8() {}
void __sanitizer_cov_trace_const_cmp1() {}
void __sanitizer_cov_trace_const_cmp2() {}
void __sanitizer_cov_trace_const_cmp4() {}
void __sanitizer_cov_trace_const_cmp8() {}
void __sanitizer_cov_trace_switch() {}
void __sanitizer_cov_trace_div4() {}
void __sanitizer_cov_trace_div8() {}
void __sanitizer_cov_trace_gep() {}
// NOLINTEND(bugprone-reserved-identifier)
}
#pragma GCC visibility pop
