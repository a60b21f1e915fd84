cmake_minimum_required(VERSION 3.22)
project(graphmill_examples LANGUAGES CXX)

find_package(graphmill REQUIRED)

foreach(program train serve)
  add_executable(${program} ${program}.cc)
  target_link_libraries(${program} PRIVATE graphmill::graphmill)
endforeach()
