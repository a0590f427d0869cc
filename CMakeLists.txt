cmake_minimum_required(VERSION 3.21)
project(cayleyd LANGUAGES CXX)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(Threads REQUIRED)
set(CMAKE_CXX_STANDARD 17)

# pip's isolated builds begin afresh, so without a cache an edit of one kernel compiles them all.
find_program(CCACHE ccache)
if(CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${CMAKE_BINARY_DIR}" "${CCACHE}")
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON) # with which it would cache nothing
endif()

option(CAYLEY_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
if(CAYLEY_SANITIZE)
  add_compile_options(-O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined)
  add_link_options(-fsanitize=address,undefined)
endif()

# Each cext/FOLDER/NAME.pyx becomes cayleyd.native.NAME. Cython takes a module's name, and looks for
# a .pxd, by its package's path, which these links provide.
set(packages "${CMAKE_BINARY_DIR}/packages")
set(native "${packages}/cayleyd/native")
file(REMOVE_RECURSE "${packages}")
file(WRITE "${packages}/cayleyd/__init__.py")
file(WRITE "${native}/__init__.py")
file(GLOB interfaces CONFIGURE_DEPENDS cext/*/*.pxd)
file(GLOB sources CONFIGURE_DEPENDS cext/*/*.pyx)
foreach(source IN LISTS interfaces sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK "${source}" "${native}/${name}" SYMBOLIC)
endforeach()

set(directives
    boundscheck=False wraparound=False cdivision=True initializedcheck=False auto_pickle=False
    binding=False emit_code_comments=False)
list(JOIN directives "," directives)

function(add_kernel name source)
  Python_add_library(${name} MODULE WITH_SOABI "${source}")
  target_link_libraries(${name} PRIVATE Threads::Threads)
  target_precompile_headers(${name} REUSE_FROM headers)
  set_target_properties(${name} PROPERTIES DEFINE_SYMBOL "")
  install(TARGETS ${name} DESTINATION cayleyd/native)
endfunction()

# Reading these headers would be a third of each kernel's compilation.
file(CONFIGURE OUTPUT headers.cpp CONTENT "")
add_library(headers OBJECT "${CMAKE_BINARY_DIR}/headers.cpp")
set_target_properties(headers PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(headers PRIVATE Python::Module Threads::Threads)
target_precompile_headers(headers PRIVATE cext/core/precompiled.h)

# Cython's memory views would be most of each module's code. They are compiled once, into this one.
set(shared "${CMAKE_BINARY_DIR}/_cyutility.cpp")
add_custom_command(
  OUTPUT "${shared}"
  COMMAND Python::Interpreter -m cython -3 --cplus "--generate-shared=${shared}"
  VERBATIM)
add_kernel(_cyutility "${shared}")

# One process translates a folder, since Cython takes as long to start as to translate a file.
foreach(folder core families group insertion search)
  file(GLOB names RELATIVE "${CMAKE_SOURCE_DIR}/cext/${folder}" cext/${folder}/*.pyx)
  list(TRANSFORM names PREPEND "${native}/" OUTPUT_VARIABLE linked)
  list(TRANSFORM linked REPLACE "pyx$" cpp OUTPUT_VARIABLE translated)
  list(TRANSFORM names REPLACE "pyx$" cpp OUTPUT_VARIABLE compiled)
  add_custom_command(
    OUTPUT ${folder}.translated
    BYPRODUCTS ${compiled}
    COMMAND Python::Interpreter -m cython -3 --cplus -X ${directives} -I "${packages}"
            --shared=cayleyd.native._cyutility ${linked}
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${translated} .
    COMMAND "${CMAKE_COMMAND}" -E touch ${folder}.translated
    DEPENDS ${linked} ${interfaces}
    VERBATIM)
  add_custom_target(translate_${folder} DEPENDS ${folder}.translated)
  foreach(source IN LISTS compiled)
    cmake_path(GET source STEM name)
    add_kernel(${name} "${CMAKE_BINARY_DIR}/${source}")
    add_dependencies(${name} translate_${folder})
    target_include_directories(${name} PRIVATE cext/core cext/${folder})
  endforeach()
endforeach()

install(DIRECTORY shaders/ DESTINATION cayleyd/shaders FILES_MATCHING PATTERN "*.spv")
