# Declared in every build, so that the linter knows how they are compiled.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_targets PUBLIC smfsim_broker)
if(NOT SMFSIM_BUILD_FUZZERS)
  return()
endif()

# The parsers report coverage to libFuzzer. No target reaches sim/net, which has the sockets.
foreach(layer protocol semp router services replay broker)
  target_compile_options(smfsim_${layer} PRIVATE -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth,indirect-calls)
endforeach()
# Reporting each comparison helps to guess a parser's constants, and elsewhere only takes time.
foreach(layer router broker)
  target_compile_options(smfsim_${layer} PRIVATE -fno-sanitize-coverage=trace-cmp)
endforeach()

# One program holds every target, which saves a link for each. SMFSIM_FUZZ_TARGET picks one.
add_executable(fuzz)
set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(fuzz PRIVATE fuzz_targets)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
