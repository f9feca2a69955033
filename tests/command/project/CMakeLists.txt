cmake_minimum_required(VERSION 3.18)
project(project LANGUAGES CXX CUDA)
find_package(CUDAToolkit 11 REQUIRED)

set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(parts STATIC src/library.cu)
target_include_directories(parts PUBLIC include)
add_executable(program src/main.cpp src/kernels.cu)
target_link_libraries(program PRIVATE parts CUDA::cudart_static)
