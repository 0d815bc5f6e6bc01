add_library(forms STATIC forms.asc)
target_include_directories(forms PUBLIC .)
target_compile_definitions(forms PRIVATE STEP=${STEP})
target_compile_options(forms PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES} --cce-auto-sync=off>)
