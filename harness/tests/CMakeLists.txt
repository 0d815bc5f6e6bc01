add_subdirectory(specimen)
