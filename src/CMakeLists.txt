berth_layer(model PUBLIC fmt::fmt tl::expected PRIVATE PkgConfig::re2)
berth_layer(placement USES model PUBLIC Boost::headers PRIVATE hwy::hwy)
target_compile_options(berth_placement PRIVATE $<$<CONFIG:Release>:-O3>)
# The kernel includes itself once for each instruction set.
set_source_files_properties(placement/kernel_vector.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(BERTH_LIBRARY_ONLY)
  return()
endif()

berth_layer(os USES model)
berth_layer(calendar USES model PRIVATE PkgConfig::absl_time)
berth_layer(templates USES model PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::re2)
berth_layer(formats USES calendar templates PUBLIC Boost::headers nlohmann_json::nlohmann_json simdjson::simdjson
            PRIVATE OpenSSL::Crypto PkgConfig::fyaml PkgConfig::re2 ${CSV_LIBRARY})
berth_layer(control USES calendar placement PUBLIC PkgConfig::absl_btree)
berth_layer(lifecycle USES model)
berth_layer(net PUBLIC tl::expected PRIVATE Boost::url OpenSSL::SSL Threads::Threads)
berth_layer(store USES formats net os PRIVATE SQLiteCpp PkgConfig::zstd spdlog::spdlog)
berth_layer(server USES control store net PRIVATE spdlog::spdlog prometheus-cpp::core OpenSSL::Crypto PkgConfig::re2)
include(${PROJECT_SOURCE_DIR}/cmake/Dashboard.cmake)
berth_layer(agent USES formats os lifecycle net PRIVATE spdlog::spdlog OpenSSL::Crypto ${ARCHIVE_LIBRARIES} ${CMAKE_DL_LIBS})
add_executable(berth_pause pause/pause.cpp)
set_target_properties(berth_pause PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(berth_pause PRIVATE -fno-sanitize=all -fno-stack-protector)
target_link_options(berth_pause PRIVATE -fno-sanitize=all -static -nostartfiles -s LINKER:--entry=wait_for_ever)
add_dependencies(berth_agent berth_pause)
set_source_files_properties(
  agent/drivers/container/pause_program.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS "BERTH_PAUSE_PROGRAM=\"${CMAKE_CURRENT_BINARY_DIR}/berth_pause\""
             OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/berth_pause)
target_compile_definitions(berth_server PRIVATE BERTH_VERSION="${PROJECT_VERSION}")
berth_layer(sim USES control lifecycle)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(berth ${cli_sources})
target_link_libraries(berth PRIVATE berth::agent berth::server berth::sim CLI11::CLI11 spdlog::spdlog)
target_compile_definitions(berth PRIVATE BERTH_VERSION="${PROJECT_VERSION}")
if(BERTH_STATIC)
  target_link_options(berth PRIVATE -static-libstdc++ -static-libgcc)
endif()
target_link_options(berth PRIVATE LINKER:--wrap=arc4random) # See cli/older_glibc.cpp.

# The parser has CLI11 to itself.
set_source_files_properties(cli/parser.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
