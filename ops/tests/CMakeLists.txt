# These tests see the library only through its public ABI.
opconform_add_gtest(ops_api_tests SOURCES api_test.cpp LIBRARIES opconform_host)
opconform_add_gtest(ops_stream_tests SOURCES properties_test.cpp stream_test.cpp LIBRARIES opconform_host rapidcheck
                    LABEL threads)
# Highway and oneTBB are linked to choose the library's instruction set and thread count.
opconform_add_gtest(ops_kernel_tests SOURCES accuracy_test.cpp layout_test.cpp
                    LIBRARIES opconform_host hwy::hwy TBB::tbb OPTIMIZED)

opconform_add_gtest(ops_quota_tests SOURCES cpu_quota_test.cpp ../host/cpu_quota.cpp)
