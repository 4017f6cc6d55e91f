cmake_minimum_required(VERSION 3.18...3.30)
project(detecteval_kernels LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

nanobind_add_module(_native NOMINSIZE NB_STATIC bindings.cpp)
target_link_libraries(_native PRIVATE Threads::Threads)
# A fused multiply-add rounds differently, and results must equal the reference's bit for bit.
if(MSVC)
  # From Visual Studio 2022 on, /fp:precise fuses nothing. /permissive- brings the standard's rules for lambdas.
  target_compile_options(_native PRIVATE /fp:precise /permissive- /utf-8)
else()
  # Not trapping changes no result, and lets comparisons vectorise.
  target_compile_options(_native PRIVATE -ffp-contract=off -fno-trapping-math -Wall -Wextra)
endif()
if(MINGW)
  target_link_options(_native PRIVATE -static)
endif()

install(TARGETS _native LIBRARY DESTINATION detecteval/kernels)
