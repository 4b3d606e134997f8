# How source files are compiled. Most of a file's cost is its headers, so the presets `release`, `asan` and `tsan` compile
# each folder as one unit. File-local names must then differ within a folder.

# These do no work for each message or each object. Small code is quicker to compile and to start, and takes less memory.
set(smfsim_folders_optimised_for_size sim/services/control sim/services/harness sim/router/admin
                                      sim/net sim/cli sim/cli/conform)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Otherwise g++ clears and copies small structs with `rep stos` and `rep movs`, which are slow to start.
  add_compile_options($<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-mstringop-strategy=libcall>)
endif()

# Inside another project, each of these is one unit. `scripts/lint units` checks that their names allow it.
set(smfsim_layers_of_one_unit smfsim_protocol smfsim_router)

function(smfsim_group_units target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} unit)
    if(smfsim_is_built_quickly AND target IN_LIST smfsim_layers_of_one_unit)
      set(unit ${target})
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})

    if(folder IN_LIST smfsim_folders_optimised_for_size AND NOT smfsim_is_built_quickly)
      # Options of its own would take a file out of its unit, so the unit gets them.
      if(CMAKE_UNITY_BUILD)
        set(source ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${unit}_cxx.cxx)
      endif()
      set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-Os>")
    endif()
  endforeach()
endfunction()
