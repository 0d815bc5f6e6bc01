find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_library(opconform_reports STATIC
  comparison.cpp json.cpp junit.cpp merge.cpp output.cpp standing.cpp terminal.cpp text.cpp page/page.cpp)
target_link_libraries(opconform_reports PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
