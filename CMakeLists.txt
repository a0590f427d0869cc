cmake_minimum_required(VERSION 3.21)
project(cayleyd LANGUAGES CXX)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(Threads REQUIRED)
set(CMAKE_CXX_STANDARD 17)

# pip's isolated builds begin afresh, so without a cache an edit of one kernel compiles them all.
find_program(CCACHE ccache)
if(CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}")
endif()

option(CAYLEY_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
if(CAYLEY_SANITIZE)
  add_compile_options(-O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined)
  add_link_options(-fsanitize=address,undefined)
endif()

# Each cext/FOLDER/NAME.pyx becomes cayleyd.native.NAME. Cython looks for a .pxd under its
# package's path, which these links provide.
set(packages "${CMAKE_BINARY_DIR}/packages")
file(REMOVE_RECURSE "${packages}")
file(MAKE_DIRECTORY "${packages}/cayleyd/native")
file(GLOB interfaces CONFIGURE_DEPENDS cext/*/*.pxd)
foreach(interface IN LISTS interfaces)
  cmake_path(GET interface FILENAME name)
  file(CREATE_LINK "${interface}" "${packages}/cayleyd/native/${name}" SYMBOLIC)
endforeach()

set(directives boundscheck=False,wraparound=False,cdivision=True,initializedcheck=False,auto_pickle=False)

function(add_kernel name)
  Python_add_library(${name} MODULE WITH_SOABI "${CMAKE_BINARY_DIR}/${name}.cpp")
  target_link_libraries(${name} PRIVATE Threads::Threads)
  install(TARGETS ${name} DESTINATION cayleyd/native)
endfunction()

# Cython's memory views would be most of each module's code. They are compiled once, into this one.
add_custom_command(
  OUTPUT "${CMAKE_BINARY_DIR}/_cyutility.cpp"
  COMMAND Python::Interpreter -m cython -3 --cplus "--generate-shared=${CMAKE_BINARY_DIR}/_cyutility.cpp"
  VERBATIM)
add_kernel(_cyutility)

file(GLOB sources CONFIGURE_DEPENDS cext/*/*.pyx)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  cmake_path(GET source PARENT_PATH folder)
  set(generated "${CMAKE_BINARY_DIR}/${name}.cpp")
  add_custom_command(
    OUTPUT "${generated}"
    COMMAND Python::Interpreter -m cython -3 --cplus --depfile -X ${directives} -I "${packages}"
            --shared=cayleyd.native._cyutility
            --module-name cayleyd.native.${name} "${source}" -o "${generated}"
    DEPENDS "${source}"
    DEPFILE "${generated}.dep"
    VERBATIM)
  add_kernel(${name})
  target_include_directories(${name} PRIVATE cext/core "${folder}")
endforeach()

install(DIRECTORY shaders/ DESTINATION cayleyd/shaders FILES_MATCHING PATTERN "*.spv")
