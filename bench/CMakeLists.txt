find_package(benchmark REQUIRED)

add_executable(placement_bench placement_bench.cpp)
target_link_libraries(placement_bench PRIVATE berth::placement berth::formats benchmark::benchmark)

add_executable(fleet fleet.cpp)
target_link_libraries(fleet PRIVATE berth::formats berth::net)
target_link_options(fleet PRIVATE LINKER:--wrap=connect)

# The floor is the fastest that the arithmetic can go on this machine, so it may do what Berth may not.
add_executable(floor floor.cpp)
target_compile_options(floor PRIVATE -O3 -march=native -ffast-math -ffp-contract=fast)
