# Includes are written from the root ("sim/router/state/vpn.hpp"), but the root is on no include path. Each layer
# offers a folder with one link to itself, so only a layer that USES leads to can be included.
# Windows lets few users make links, and a project that embeds smfsim has no use for the check: both get the root.
function(smfsim_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "FOLDER" "USES")
  set(view ${PROJECT_SOURCE_DIR})
  if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_HOST_WIN32)
    set(view ${PROJECT_BINARY_DIR}/layers/${name})
    cmake_path(GET layer_FOLDER PARENT_PATH parent)
    file(MAKE_DIRECTORY ${view}/${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${layer_FOLDER} ${view}/${layer_FOLDER} SYMBOLIC)
  endif()

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${layer_FOLDER}/*.cpp)
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "_posix\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
  endif()
  add_library(smfsim_${name} STATIC ${sources})
  set_target_properties(smfsim_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  # Otherwise position-independent code cannot inline its own functions.
  target_compile_options(smfsim_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  smfsim_group_units(smfsim_${name})
  target_compile_features(smfsim_${name} PUBLIC cxx_std_20)
  target_include_directories(smfsim_${name} PUBLIC $<BUILD_INTERFACE:${view}>)
  target_link_libraries(smfsim_${name} PUBLIC ${layer_USES})
  set_property(GLOBAL APPEND PROPERTY SMFSIM_LAYERS smfsim_${name})
endfunction()
