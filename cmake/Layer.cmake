# Compiler settings for everything in this project, and the function that makes a folder of src/ a target.

if(PROJECT_IS_TOP_LEVEL)
  # Designated initialisers leave members at their defaults on purpose.
  add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers)
endif()
# A fused multiply-add rounds once where the plain path rounds twice, and placements must not depend on the processor.
# Users of the library compile its headers without this, so no header may add to a floating-point product.
add_compile_options(-ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ 12 reports these falsely inside std::string and std::optional (GCC bugs 105329 and 80635).
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
  # g++ 13 and later report this for any function that takes a temporary and returns a reference to something else.
  add_compile_options($<$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,13>:-Wno-dangling-reference>)
  # In a unity build it takes every source file for a header.
  add_compile_options(-Wno-subobject-linkage)
endif()

if(BERTH_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

if(BERTH_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

if(PROJECT_IS_TOP_LEVEL)
  find_program(BERTH_CCACHE ccache)
  if(BERTH_CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${BERTH_CCACHE})
  endif()
endif()

# berth_layer(NAME [USES layer...] [PUBLIC library...] [PRIVATE library...]) builds src/NAME as berth::NAME.
function(berth_layer name)
  cmake_parse_arguments(arg "" "" "USES;PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  list(TRANSFORM arg_USES PREPEND berth::)
  add_library(berth_${name} STATIC ${sources})
  add_library(berth::${name} ALIAS berth_${name})
  target_compile_features(berth_${name} PUBLIC cxx_std_20)
  target_include_directories(berth_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_link_libraries(berth_${name} PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
